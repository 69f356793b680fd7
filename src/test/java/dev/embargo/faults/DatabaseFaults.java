package dev.embargo.faults;

import static dev.embargo.harness.Servers.services;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.matchesPattern;

import dev.embargo.harness.Broker;
import dev.embargo.harness.Database;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Servers;
import dev.embargo.harness.TcpProxy;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** What can happen to PostgreSQL, and on the way to it. */
final class DatabaseFaults {
  static final Mishap CRASH = Mishap.anyTime("database-crashed", 1, DatabaseFaults::crash);
  static final Mishap AWAY = Mishap.inTraffic("database-away", 1, DatabaseFaults::stayAway);
  static final Mishap CUT = Mishap.inTraffic("database-link-cut", 1, DatabaseFaults::cut);
  static final Mishap CUT_AT_COMMIT =
      Mishap.inTraffic("cut-at-commit", 1, DatabaseFaults::cutAtCommit);
  static final Mishap SILENCE =
      Mishap.inTraffic("database-link-silent", 1, DatabaseFaults::silence);
  static final Mishap PROMOTION =
      Mishap.anyTime("standby-promoted", 1, scene -> Standby.failOver(scene::awaitResumption));
  static final Mishap READ_ONLY = Mishap.anyTime("database-read-only", 1, DatabaseFaults::readOnly);

  /** Each replica learns of it by one round that it cannot record. */
  static final Mishap FULL = Mishap.anyTime("database-full", Site.REPLICAS, DatabaseFaults::fill);

  static final Mishap POOLER_KILLED =
      Mishap.anyTime("pgbouncer-killed", 1, DatabaseFaults::killPooler);

  private static final int LARGE_MESSAGES = 1_500;
  private static final long MOST_HEAP_GROWTH = 16 << 20;
  private static final int MOST_LOG_LINES = 6;

  /** Far more than one time-out of the driver, and less than two. */
  private static final int LONGEST_SILENCE_SECONDS = 34;

  private DatabaseFaults() {}

  private static void crash(Scene scene) throws InterruptedException {
    services("kill", "postgres");
    scene.last(500);
    services("start", "postgres");
  }

  private static void killPooler(Scene scene) throws InterruptedException {
    services("kill", "pgbouncer");
    scene.last(500);
    services("start", "pgbouncer");
  }

  /** For long enough to see how the service waits, while 94 MiB more arrive at the broker. */
  private static void stayAway(Scene scene) throws InterruptedException {
    Site site = scene.site;
    Replica reader = scene.inMidIntake(replica -> replica);
    long heap = liveHeap(reader);
    int logged = reader.log().length();
    try (Fault away = cutOffAtOnce(site)) {
      scene.load.send(LARGE_MESSAGES, Kind.LARGE, Way.AMQP);
      scene.lastAsBlackout(5_000);

      reader
          .api()
          .request(RestMessage.to("refused"))
          .post("/messages")
          .then()
          .statusCode(503)
          .header("Retry-After", matchesPattern("\\d+"));
      Wait.until(
          "the messages to wait in the broker",
          () -> site.broker.queue(Broker.INTAKE).orElseThrow().getMessageCount() >= LARGE_MESSAGES);
      assertThat(liveHeap(reader) - heap).as("growth of the heap").isLessThan(MOST_HEAP_GROWTH);
      assertThat(reader.log().substring(logged).lines())
          .filteredOn(line -> !line.contains(" INFO "))
          .hasSizeLessThanOrEqualTo(MOST_LOG_LINES)
          .filteredOn(line -> line.contains(" PostgreSQL is unavailable"))
          .hasSizeLessThanOrEqualTo(1);
    }
  }

  /** They are stopped meanwhile, so that none takes over from another and this is one fault. */
  private static Fault cutOffAtOnce(Site site) {
    try (Fault frozen = site.onEveryReplica(Replica::freeze)) {
      return site.onEveryReplica(replica -> site.databaseLink(replica).refuse());
    }
  }

  private static long liveHeap(Replica replica) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String histogram =
        Servers.run(List.of(jcmd, Long.toString(replica.pid()), "GC.class_histogram")).strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  private static void cut(Scene scene) {
    Function<Replica, Boolean> cut =
        replica -> {
          scene.site.databaseLink(replica).cut();
          return true;
        };
    var _ = scene.turn % 2 == 0 ? scene.inMidRelease(cut) : scene.inMidIntake(cut);
  }

  /** The server commits, and the connection is lost in place of its answer. */
  private static void cutAtCommit(Scene scene) throws InterruptedException {
    Site site = scene.site;
    AtomicInteger cuts = new AtomicInteger();
    TcpProxy.Tap loseAnswer =
        bytes -> {
          if (!bytes.contains("COMMIT\0")) {
            return Optional.of(bytes);
          }
          cuts.incrementAndGet();
          return Optional.empty();
        };
    try (Fault taps =
        site.onEveryReplica(r -> site.databaseLink(r).tap(Direction.TO_CLIENT, loseAnswer))) {
      Wait.until("a commit", () -> cuts.get() > 0);
      scene.last(300);
    }
  }

  private static void silence(Scene scene) {
    Function<Replica, Map.Entry<Replica, Fault>> silence =
        replica -> Map.entry(replica, scene.site.databaseLink(replica).silence());
    Map.Entry<Replica, Fault> victim =
        scene.turn % 2 == 0 ? scene.inMidIntake(silence) : scene.inMidRelease(silence);
    try (Fault silent = victim.getValue()) {
      Http http = new Http(victim.getKey().url());
      CompletableFuture<Integer> status =
          CompletableFuture.supplyAsync(
                  () -> http.post("/messages/batch", List.of(RestMessage.to("refused"))).status())
              .orTimeout(LONGEST_SILENCE_SECONDS, TimeUnit.SECONDS);
      scene.awaitResumption();
      assertThat(status.join()).as("the answer of the replica that is cut off").isEqualTo(503);
    }
  }

  /** Sessions that began meanwhile stay read-only, as those on a demoted primary do. */
  private static void readOnly(Scene scene) throws Exception {
    String store = scene.site.name;
    Site.onServer(
        "postgres", "alter database " + store + " set default_transaction_read_only = on");
    Site.onServer(
        "postgres",
        "select count(pg_terminate_backend(pid)) from pg_stat_activity where datname = '%s'"
            .formatted(store));
    scene.last(1_500);
    Site.onServer("postgres", "alter database " + store + " reset default_transaction_read_only");
  }

  /** As on a full disk: the tables that grow refuse rows, while small writes still find room. */
  private static void fill(Scene scene) throws InterruptedException {
    Database store = scene.site.store;
    String onInsert =
        "create or replace function on_insert() returns trigger language plpgsql as $$ begin %s; end $$";
    store.execute(onInsert.formatted("raise disk_full using message = 'No space left on device'"));
    for (String table : List.of("outcome", "scheduled_message")) {
      store.execute(
          "create or replace trigger disk before insert on %s for each row execute function on_insert()"
              .formatted(table));
    }
    scene.last(2_000);
    store.execute(onInsert.formatted("return new"));
  }
}
