package dev.embargo.ops;

import static io.quarkus.scheduler.Scheduled.ConcurrentExecution.SKIP;

import dev.embargo.loop.Unavailable;
import dev.embargo.message.Zones;
import dev.embargo.store.Database;
import dev.embargo.store.DatabaseZones;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Instant;
import org.jboss.logging.Logger;

/** Keeps the zone rules from being older than the database's, and says where the two differ. */
@Singleton
final class ZoneCheck {
  private static final Logger LOG = Logger.getLogger(ZoneCheck.class);

  private final Database database;
  private volatile String finding = Zones.version();

  ZoneCheck(Database database) {
    this.database = database.forChores();
  }

  /** Before any loop reads a local time. */
  void start(@Observes @Priority(2) StartupEvent event) {
    check();
  }

  /** The database may be updated, or fail over, under a running service. */
  @Scheduled(every = "1h", delayed = "1h", concurrentExecution = SKIP)
  void check() {
    try {
      ZoneComparison.Result result =
          database.statements(tx ->
              new ZoneComparison(
                      (zones, seconds) -> DatabaseZones.offsets(tx, zones, seconds), Instant.now())
                  .compare(DatabaseZones.names(tx)));
      Zones.prefer(result.newer());
      if (!result.describe().equals(finding)) {
        finding = result.describe();
        LOG.infof("The time zone rules are those of %s", finding);
      }
    } catch (Unavailable outage) {
      LOG.debug("The zone rules stay as they are until the next check", outage);
    }
  }

  /** The release of the rules, and the zones in which the database differs. */
  String finding() {
    return finding;
  }
}
