package dev.embargo.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.TcpProxy;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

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
  static final Mishap KEY_ROTATION = Mishap.inTraffic("key-rotation", 1, ServiceFaults::rotateKey);
  static final Mishap SKEWED_CLOCK = Mishap.anyTime("skewed-clock", 0, ServiceFaults::skew);
  static final Mishap CANCEL_WHILE_DOWN =
      Mishap.inTraffic("cancel-while-down", 1, ServiceFaults::cancelWhileDown);
  static final Mishap CANCEL_BEHIND_BACKLOG =
      Mishap.inTraffic("cancel-behind-backlog", 1, ServiceFaults::cancelBehindBacklog);
  static final Mishap CANCEL_BEHIND_FROZEN_READER =
      Mishap.inTraffic("cancel-behind-frozen-reader", 1, ServiceFaults::cancelBehindFrozenReader);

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

  /** Turns encryption on, or changes the key. One replica is killed while the rows are moved. */
  private static void rotateKey(Scene scene) {
    String old = scene.site.encryptionKey;
    String next = "%064x".formatted(scene.random.nextLong());
    for (String keys : List.of(old + "," + next, next + "," + old)) {
      scene.site.replicas.forEach(replica -> replica.env("EMBARGO_ENCRYPTION_KEYS", keys));
      roll(scene);
    }
    Replica survivor = killed(scene.anyReplica()).launch().awaitReady();
    // However slow the machine, it must never stand still.
    for (long left = remaining(survivor); left > 0; left = remaining(survivor)) {
      long before = left;
      // To count them is a scan, which would slow what it waits for.
      Wait.untilPast(Wait.inSeconds(2));
      Wait.until("the rotation to go on", () -> remaining(survivor) <= Math.max(0, before - 5_000));
    }
    scene.site.encryptionKey = next;
    // Whichever replica a later fault restarts does without the old key.
    scene.site.replicas.forEach(replica -> replica.env("EMBARGO_ENCRYPTION_KEYS", next));
  }

  private static long remaining(Replica replica) {
    return new Http(replica.url())
        .get("/encryption")
        .body()
        .path("remaining")
        .asLong(Long.MAX_VALUE);
  }

  /** The replica keeps its wrong clock through all the faults that follow. */
  private static void skew(Scene scene) {
    Replica replica = scene.site.replicas.get(scene.turn % Site.REPLICAS);
    replica.stop();
    replica.withClockOff(Duration.ofMinutes(scene.turn % 2 == 0 ? 5 : -5)).launch().awaitReady();
  }

  private static void cancelWhileDown(Scene scene) throws Exception {
    Site site = scene.site;
    List<Item> doomed = storeDoomed(scene, Kind.DOOMED, Way.AMQP, Way.OUTBOX);
    // Stopped first, so that none takes over from another and this is one fault, not three.
    site.replicas.forEach(Replica::freeze);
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

  /** The deliveries only trickle, so the cancels are read over a minute after they were sent. */
  private static void cancelBehindBacklog(Scene scene) throws InterruptedException {
    Site site = scene.site;
    List<Item> doomed = storeDoomed(scene, Kind.DOOMED_LATER, Way.AMQP);
    TcpProxy.Tap trickle =
        bytes -> {
          if (bytes.contains(Item.LABEL)) {
            LockSupport.parkNanos(Duration.ofMillis(bytes.length() / 40).toNanos());
          }
          return Optional.of(bytes);
        };
    try (Fault slow =
        site.onEveryReplica(
            replica -> site.brokerLink(replica).tap(Direction.TO_CLIENT, trickle))) {
      scene.load.send(8_000, Kind.PLAIN, Way.AMQP);
      cancelInTime(scene, doomed);
      Wait.untilPast(Wait.inSeconds(70));
    }
  }

  /** The broker takes ten seconds to give the queue to another replica. */
  private static void cancelBehindFrozenReader(Scene scene) {
    List<Item> doomed = storeDoomed(scene, Kind.DOOMED, Way.AMQP);
    long since = System.currentTimeMillis();
    try (Fault frozen = scene.inMidIntake(Replica::freeze)) {
      cancelInTime(scene, doomed);
      scene.awaitResumption();
      scene.arrivals.standstillEnds(since);
    }
  }

  private static List<Item> storeDoomed(Scene scene, Kind kind, Way... ways) {
    List<Item> doomed =
        Stream.of(ways).flatMap(way -> scene.load.send(20, kind, way).stream()).toList();
    long sent = System.currentTimeMillis();
    Wait.until("the messages to be stored", () -> scene.arrivals.flowsSince(sent));
    return doomed;
  }

  private static void cancelInTime(Scene scene, List<Item> doomed) {
    scene.load.cancel(doomed);
    long confirmed = System.currentTimeMillis();
    doomed.forEach(item -> item.forbidden = confirmed <= item.start - 2_000);
    assertThat(doomed).as("cancels that were confirmed in time").anyMatch(item -> item.forbidden);
  }
}
