package dev.embargo.start;

import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Lets a signal end a start that is waiting for the database. Quarkus would finish the start first,
 * which can take minutes, and before the loops run there is nothing in hand to finish.
 */
@Singleton
final class EarlyStop {
  private static final int ENDED_BY_SIGTERM = 143;

  private static volatile boolean starting = true;

  static void install() {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              if (starting) {
                Runtime.getRuntime().halt(ENDED_BY_SIGTERM);
              }
            }));
  }

  static void disarm() {
    starting = false;
  }

  void started(@Observes @Priority(0) StartupEvent event) {
    disarm();
  }
}
