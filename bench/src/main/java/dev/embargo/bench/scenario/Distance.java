package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Relay;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import java.time.Duration;
import java.util.Map;

/** What a PostgreSQL that is not on loopback adds to the median lateness. */
record Distance(Embargo embargo, Trials trials, Relay relay) {
  private static final Duration FAR = Duration.ofMillis(2);
  private static final long MILLIS = 2_500;

  static Map<String, String> settings(Relay relay) {
    String url = Servers.jdbcUrl(Servers.DATABASE);
    return Map.of(
        "QUARKUS_DATASOURCE_JDBC_URL",
        url.replace(":" + Servers.databasePort(), ":" + relay.port()));
  }

  void measure() throws Exception {
    if (trials.effort().warmUp()) {
      flow(Shape.KEYED.withClosingEvents(), 1_000, Duration.ZERO);
      flow(Shape.PLAIN, 1_000, Duration.ZERO);
    }
    double near = near(Shape.PLAIN, 40);
    far("40 a second", Shape.PLAIN, 40, near, 2.5);
    far("40 keyed a second", Shape.KEYED, 40, near, 2.5);
    far("40 a second with closing events", Shape.PLAIN.withClosingEvents(), 40, near, 5);
    Shape dense = Shape.routed("dense", 90).withKeys().withBytes(4 << 10);
    far("350 keyed of 4 KiB a second", dense, 350, near(dense, 350), 2.5);
  }

  private double near(Shape shape, int perSecond) throws Exception {
    Others.Seen seen = flow(shape, perSecond, Duration.ZERO);
    trials.report(
        Figure.millis("Median lateness with PostgreSQL near, " + perSecond + " a second"),
        seen.lateness(50),
        seen.detail());
    return seen.lateness(50);
  }

  private void far(String name, Shape shape, int perSecond, double near, double mostMillisLater)
      throws Exception {
    Others.Seen seen = flow(shape, perSecond, FAR);
    trials.report(
        Figure.millis("PostgreSQL 2 ms away, " + name + ": median above near")
            .atMost(mostMillisLater),
        seen.lateness(50) - near,
        seen.detail());
  }

  private Others.Seen flow(Shape shape, int perSecond, Duration roundTrip) throws Exception {
    relay.addToRoundTrips(roundTrip);
    long from = trials.soon();
    try (Others flow = new Others(embargo, shape, perSecond, from)) {
      return flow.until(from + trials.effort().millis(MILLIS));
    }
  }
}
