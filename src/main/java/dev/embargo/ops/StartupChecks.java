package dev.embargo.ops;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.store.Database;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Stops a start that would be unsafe, before any loop runs. */
@Singleton
final class StartupChecks {
  void check(@Observes @Priority(1) StartupEvent event, Settings settings, Database database) {
    if (settings.auth().filter("none"::equals).isEmpty()) {
      throw new WrongSetting(
          "embargo.auth",
          "is not set; Embargo has no login yet, so it starts only with EMBARGO_AUTH=none");
    }
    if (settings.retention().isNegative()) {
      throw new WrongSetting("embargo.retention", "must not be negative");
    }
    if (!database.isUnicode()) {
      throw new WrongSetting(
          "quarkus.datasource.jdbc.url", "must name a database whose encoding is UTF8");
    }
  }
}
