package dev.embargo.loop;

import io.quarkus.runtime.ShutdownEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs the service's long-lived threads. Each repeats one bounded step and outlives any failure.
 */
@Singleton
public final class Loops {
  /** One turn of a loop. It must return now and then, also when there is nothing to do. */
  @FunctionalInterface
  public interface Step {
    void run() throws InterruptedException;
  }

  private static final Logger LOG = Logger.getLogger(Loops.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(250);
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(20);

  /** Far longer than all the time-outs within one step together. */
  private static final Duration STUCK_AFTER = Duration.ofMinutes(3);

  private final List<Loop> loops = new CopyOnWriteArrayList<>();
  private volatile boolean stopping;

  public void start(String name, Step step) {
    start(name, step, () -> {});
  }

  /** Starts a loop that runs {@code last} on its own thread when the service stops. */
  public void start(String name, Step step, Runnable last) {
    Loop loop = new Loop(name, step, last);
    loops.add(loop);
    loop.thread.start();
  }

  public boolean isStopping() {
    return stopping;
  }

  /** The names of the loops that have died or have not finished a step for minutes. */
  public List<String> stuck() {
    return loops.stream()
        .filter(loop ->
            !stopping
                && (!loop.thread.isAlive()
                    || System.nanoTime() - loop.stepBegan > STUCK_AFTER.toNanos()))
        .map(loop -> loop.thread.getName())
        .toList();
  }

  /** Lets every loop finish the batch in hand, so that an orderly stop makes no copies. */
  void stop(@Observes @Priority(1) ShutdownEvent event) throws InterruptedException {
    stopping = true;
    long deadline = System.nanoTime() + TIME_TO_FINISH.toNanos();
    loops.forEach(loop -> LockSupport.unpark(loop.thread));
    for (Loop loop : loops) {
      TimeUnit.NANOSECONDS.timedJoin(loop.thread, deadline - System.nanoTime());
    }
  }

  /** Waits in a loop's thread, but not past the start of a shutdown. */
  public void pause(Duration time) {
    long deadline = System.nanoTime() + time.toNanos();
    while (!stopping && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
  }

  private final class Loop {
    final Thread thread;
    volatile long stepBegan = System.nanoTime();
    private @Nullable Class<?> lastSurprise;

    Loop(String name, Step step, Runnable last) {
      thread =
          new Thread(
              () -> {
                while (!stopping) {
                  turn(step);
                }
                last.run();
              },
              name);
      thread.setDaemon(true);
    }

    private void turn(Step step) {
      stepBegan = System.nanoTime();
      try {
        step.run();
        lastSurprise = null;
      } catch (Unavailable alreadyLogged) {
        pause(PAUSE_AFTER_FAILURE);
      } catch (InterruptedException | RuntimeException | OutOfMemoryError surprise) {
        if (!surprise.getClass().equals(lastSurprise)) {
          LOG.errorf(surprise, "%s failed and goes on", thread.getName());
        }
        lastSurprise = surprise.getClass();
        pause(PAUSE_AFTER_FAILURE);
      }
    }
  }
}
