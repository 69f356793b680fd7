package dev.embargo.faults;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Replica;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What can happen to the replicas. */
final class ServiceFaults {
  private static final int CRASHES_IN_A_ROW = 30;

  /** Every site begins with this one, which has no script of its own. */
  static final Mishap COLD_START = Mishap.anyTime("cold-start", 0, scene -> {});

  static final Mishap KILL = Mishap.inTraffic("replica-killed", 1, ServiceFaults::kill);
  static final Mishap CRASH_LOOP =
      Mishap.inTraffic(
          "thirty-crashes", CRASHES_IN_A_ROW + Site.REPLICAS, ServiceFaults::crashLoop);
  static final Mishap FREEZE = Mishap.inTraffic("replica-frozen", 1, ServiceFaults::freeze);
  static final Mishap ROLLING_RESTART = Mishap.anyTime("rolling-restart", 0, ServiceFaults::roll);
  static final Mishap SKEWED_CLOCK = Mishap.anyTime("skewed-clock", 0, ServiceFaults::skew);
  static final Mishap CANCEL_WHILE_DOWN =
      Mishap.inTraffic("cancel-while-down", 1, ServiceFaults::cancelWhileDown);

  private ServiceFaults() {}

  /** In turn: in mid-release, the intake's reader within a few milliseconds of a batch, and any. */
  private static void kill(Scene scene) throws InterruptedException {
    Replica victim =
        switch (scene.turn % 3) {
          case 0 -> scene.inMidRelease(ServiceFaults::killed);
          case 1 -> scene.inMidIntake(reader -> reader);
          default -> scene.anyReplica();
        };
    Thread.sleep(scene.random.nextInt(20));
    victim.kill();
    scene.awaitResumption();
    victim.launch().awaitReady();
  }

  private static Replica killed(Replica replica) {
    replica.kill();
    return replica;
  }

  /** Nothing can be committed, so each reader in turn dies with the same deliveries in hand. */
  private static void crashLoop(Scene scene) throws InterruptedException {
    Site site = scene.site;
    try (Fault noIntake = site.store.blockWrites("scheduled_message, outcome")) {
      Replica reader = scene.inMidIntake(replica -> replica);
      scene.last(500);
      try (Fault noMore = scene.load.holdBack()) {
        for (int crash = 0; crash < CRASHES_IN_A_ROW; crash++) {
          Replica victim = reader;
          reader = scene.when(Direction.TO_CLIENT, next -> next, () -> killed(victim).launch());
        }
        site.replicas.forEach(Replica::awaitReady);
      }
    }
  }

  private static void freeze(Scene scene) {
    long since = System.currentTimeMillis();
    try (Fault frozen =
        scene.turn % 2 == 0
            ? scene.inMidRelease(Replica::freeze)
            : scene.inMidIntake(Replica::freeze)) {
      scene.awaitResumption();
      scene.arrivals.standstillEnds(since);
    }
  }

  private static void roll(Scene scene) {
    for (Replica replica : scene.site.replicas) {
      replica.stop();
      replica.launch().awaitReady();
    }
  }

  /** The replica keeps its wrong clock through all the faults that follow. */
  private static void skew(Scene scene) {
    Replica replica = scene.site.replicas.get(scene.turn % Site.REPLICAS);
    replica.stop();
    replica.withClockOff(Duration.ofMinutes(scene.turn % 2 == 0 ? 5 : -5)).launch().awaitReady();
  }

  private static void cancelWhileDown(Scene scene) throws Exception {
    Site site = scene.site;
    List<Item> doomed = new ArrayList<>(scene.load.send(20, Kind.DOOMED, Way.AMQP));
    doomed.addAll(scene.load.send(20, Kind.DOOMED, Way.OUTBOX));
    long sent = System.currentTimeMillis();
    Wait.until("the messages to be stored", () -> scene.arrivals.flowsSince(sent));
    site.replicas.forEach(Replica::kill);
    long down = System.currentTimeMillis();
    // The cancels then lie behind a backlog.
    scene.last(2_000);
    scene.load.cancel(doomed);
    doomed.forEach(item -> item.forbidden = item.start > down);
    doomed.forEach(item -> Wait.untilPast(Instant.ofEpochMilli(item.start)));
    scene.arrivals.blackoutEnds(down);
    site.start();
  }
}
