package dev.embargo.ops;

import dev.embargo.config.WrongSetting;
import dev.embargo.store.Database;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Stops a start that would be unsafe, before any loop runs. */
@Singleton
final class StartupChecks {
  void check(@Observes @Priority(1) StartupEvent event, Database database) {
    if (!database.isUnicode()) {
      throw new WrongSetting(
          "quarkus.datasource.jdbc.url", "must name a database whose encoding is UTF8");
    }
  }
}
