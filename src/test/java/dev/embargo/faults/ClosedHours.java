package dev.embargo.faults;

import dev.embargo.harness.Hours;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** Faults that strike while the ordered streams are held by hours and by an overlapping pattern. */
final class ClosedHours {
  static final Mishap KILL = during(ServiceFaults.KILL);
  static final Mishap DATABASE_CRASH = during(DatabaseFaults.CRASH);

  private static final String WITH_HOURS = "/destinations?routingKey=ordered.*";
  private static final String OVERLAPPING = "/destinations?routingKey=%23.ordered.%23";

  private ClosedHours() {}

  private static Mishap during(Mishap fault) {
    return Mishap.inTraffic(
        fault.name() + "-while-closed",
        fault.copiesEach(),
        scene -> {
          Http http = new Http(scene.site.replicas.get(0).url());
          Instant opens = Wait.inSeconds(4).truncatedTo(ChronoUnit.SECONDS);
          http.put(WITH_HOURS, Hours.between(opens, opens.minusSeconds(60))).expect(200);
          scene.arrivals.orderedAreClosedUntil(opens.toEpochMilli());
          scene.last(500);
          http.put(OVERLAPPING, Map.of("perSecond", 100_000)).expect(200);
          fault.script().play(scene);
          scene.awaitResumption();
          scene.site.replicas.forEach(Replica::awaitReady);
          Wait.untilPast(opens);
          Wait.untilAsserted(() -> http.delete(WITH_HOURS).expect(200));
          Wait.untilAsserted(() -> http.delete(OVERLAPPING).expect(200));
        });
  }
}
