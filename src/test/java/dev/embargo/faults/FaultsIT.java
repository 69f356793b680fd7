package dev.embargo.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Fault;
import dev.embargo.harness.TcpProxy;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A seeded selection from the fault suite, and the proof that its checker can fail. */
@Isolated("It kills the servers")
class FaultsIT {
  private static final long SEED = Long.getLong("faults.seed", 1);
  private static final int PER_SECOND = 500;

  /** The flags of a basic.publish follow its exchange and its routing key. */
  private static final Pattern MANDATORY =
      Pattern.compile("(\0<\0\\(\0\0\020embargo\\.outbound\007plain\\.\\d)\001");

  private static Site site;

  @BeforeAll
  static void startThreeReplicasAtOnceOnAnEmptyDatabase() throws Exception {
    site = new Site(Layout.PLAIN);
    site.start();
  }

  @AfterAll
  static void removeThem() throws SQLException {
    site.close();
  }

  @Test
  void noFaultOfTheSelectionBreaksAPromise() throws Exception {
    try (Trial trial = new Trial(site, "selection", SEED, PER_SECOND)) {
      for (Mishap mishap :
          List.of(
              ClosedHours.KILL,
              GatewayFaults.KILL,
              DatabaseFaults.CUT_AT_COMMIT,
              BrokerFaults.CUT,
              BrokerFaults.OUTBOUND_DELETED,
              DatabaseFaults.FULL,
              BrokerFaults.CONSUMER_CANCELLED,
              DatabaseFaults.CRASH,
              BrokerFaults.CUT,
              DatabaseFaults.READ_ONLY)) {
        trial.suffer(mishap);
      }
      Audit audit = trial.finish(Wait.PATIENCE);

      assertThat(audit.findings.toString()).isEmpty();
      assertThat(audit.states)
          .containsKeys("delivered", "cancelled", "replaced", "rejected", "returns", "replays");
    }
  }

  @Test
  void theCheckerCatchesAServiceThatAcknowledgesWhatItHasNotCommitted() throws Exception {
    assertThat(breachesOf("uncommitted", FaultsIT::turnCommitsIntoRollbacks)).contains(Breach.LOST);
  }

  @Test
  void theCheckerCatchesAServiceThatIgnoresReturns() throws Exception {
    assertThat(breachesOf("deaf", FaultsIT::hideReturns)).contains(Breach.UNDELIVERED);
  }

  private static Set<Breach> breachesOf(String name, Mishap.Script misbehaviour) throws Exception {
    try (Trial trial = new Trial(site, name, SEED, PER_SECOND)) {
      trial.inject(Mishap.inTraffic(name, 0, misbehaviour));
      return trial.finish(Duration.ofSeconds(1)).findings.breaches();
    }
  }

  /** The driver prepares its COMMIT once per connection, hence the cuts. */
  private static void turnCommitsIntoRollbacks(Scene scene) {
    TcpProxy.Tap rollBack = bytes -> Optional.of(bytes.replace("COMMIT\0", "ABORT \0"));
    Runnable cut = () -> site.replicas.forEach(replica -> site.databaseLink(replica).cut());
    try (Fault taps =
        site.onEveryReplica(r -> site.databaseLink(r).tap(Direction.TO_SERVER, rollBack))) {
      cut.run();
      scene.load.send(1, Kind.PLAIN, Way.REST);
      scene.load.send(1, Kind.PLAIN, Way.REST);
    }
    cut.run();
  }

  /** Without the mandatory flag the broker confirms what it cannot route, and returns nothing. */
  private static void hideReturns(Scene scene) throws Exception {
    TcpProxy.Tap clearFlag = bytes -> Optional.of(MANDATORY.matcher(bytes).replaceAll("$1\0"));
    try (Fault taps =
        site.onEveryReplica(r -> site.brokerLink(r).tap(Direction.TO_SERVER, clearFlag))) {
      BrokerFaults.OUTBOUND_DELETED.script().play(scene);
    }
  }
}
