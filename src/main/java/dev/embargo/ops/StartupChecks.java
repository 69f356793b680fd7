package dev.embargo.ops;

import dev.embargo.config.Settings;
import dev.embargo.config.VirtualHosts;
import dev.embargo.config.WrongSetting;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.Counts;
import dev.embargo.store.sealing.Keyring;
import dev.embargo.store.sealing.Resealing;
import dev.embargo.store.transfer.IdRanges;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import org.jboss.logging.Logger;

/** Stops a start that would be unsafe, before any loop runs. */
@Singleton
final class StartupChecks {
  void check(@Observes @Priority(1) StartupEvent event, Database database) {
    if (!database.isUnicode()) {
      throw new WrongSetting(
          "quarkus.datasource.jdbc.url", "must name a database whose encoding is UTF8");
    }
    List<String> missing = database.statements(Resealing::missingKeys);
    if (!missing.isEmpty()) {
      throw new WrongSetting(
          Keyring.SETTING,
          "lacks the key with id "
              + String.join(" and that with id ", missing)
              + ", which stored content is sealed with; add it to the list");
    }
  }

  /** They may be another deployment's, or a setting may have been changed under them. */
  void warnOfOtherHosts(@Observes StartupEvent event, Database database, VirtualHosts hosts) {
    database
        .statements(Counts::scheduledByHost)
        .forEach((host, count) -> {
          if (!hosts.all().contains(host)) {
            Logger.getLogger(StartupChecks.class)
                .warnf(
                    "%d messages wait for virtual host %s with prefix %s, which this deployment does not serve",
                    count, host.name(), host.prefix());
          }
        });
  }

  void enterCell(@Observes @Priority(2) StartupEvent event, Database database, Settings settings) {
    int cell = settings.cell();
    if (cell < 0 || cell > IdRanges.LARGEST_CELL) {
      throw new WrongSetting("embargo.cell", "must be from 0 to " + IdRanges.LARGEST_CELL);
    }
    if (cell > 0 && !database.transaction(tx -> IdRanges.enter(tx, cell))) {
      throw new WrongSetting(
          "embargo.cell", "is lower than that of the cell whose database this is");
    }
  }
}
