package dev.embargo.bench.scenario;

import static dev.embargo.bench.scenario.Scenario.BULK;
import static dev.embargo.bench.scenario.Scenario.BURST;
import static dev.embargo.bench.scenario.Scenario.EXPIRY;
import static dev.embargo.bench.scenario.Scenario.FAIRNESS;
import static dev.embargo.bench.scenario.Scenario.IDLE;
import static dev.embargo.bench.scenario.Scenario.KEYED;
import static dev.embargo.bench.scenario.Scenario.LOOKUPS;
import static dev.embargo.bench.scenario.Scenario.OUTBOX;
import static dev.embargo.bench.scenario.Scenario.REST;
import static dev.embargo.bench.scenario.Scenario.RETENTION;
import static dev.embargo.bench.scenario.Scenario.RETRY;
import static dev.embargo.bench.scenario.Scenario.SHAPES;
import static dev.embargo.bench.scenario.Scenario.SNAPSHOT;
import static dev.embargo.bench.scenario.Scenario.SOURCE;
import static dev.embargo.bench.scenario.Scenario.STARTUP;
import static dev.embargo.bench.scenario.Scenario.STEADY;

import dev.embargo.bench.report.Results;
import dev.embargo.bench.rig.Relay;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Contender;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import dev.embargo.bench.system.Plugin;
import dev.embargo.bench.system.Rival;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the chosen scenarios with as few starts, warm-ups and fills as they allow. Only one system
 * runs at a time. A failure is recorded, and the run goes on with what does not depend on it.
 *
 * @param stores the numbers of waiting messages at which Embargo is measured, ascending
 */
public record Plan(
    Set<Scenario> scenarios,
    List<Integer> stores,
    Effort effort,
    Results results,
    Path project,
    Path logs) {

  public void measure(Kind kind, @Nullable URI plugin) {
    if (kind != Kind.EMBARGO) {
      if (wants(BURST, STEADY)) {
        attempt(kind.toString(), () -> rival(kind, plugin));
      }
      return;
    }
    onEmbargo(
        "stores",
        Map::of,
        this::stores,
        BURST,
        STEADY,
        REST,
        LOOKUPS,
        STARTUP,
        Scenario.CONSOLE,
        IDLE,
        KEYED,
        BULK,
        RETRY);
    onEmbargo("strain", Map::of, this::strain, SNAPSHOT, SHAPES, FAIRNESS, EXPIRY);
    onEmbargo(
        "source",
        Intakes::prepareSource,
        (embargo, trials) -> new Intakes(embargo, trials).source(),
        SOURCE);
    onEmbargo(
        "outbox",
        () -> Intakes.prepareOutbox(project),
        (embargo, trials) -> new Intakes(embargo, trials).outbox(),
        OUTBOX);
    onEmbargo(
        "schedules",
        Map::of,
        (embargo, trials) -> new Recurring(embargo, trials).schedules(),
        Scenario.SCHEDULES);
    onEmbargo(
        "limit", Map::of, (embargo, trials) -> new Pacing(embargo, trials).limit(), Scenario.LIMIT);
    onEmbargo(
        "retention",
        Strain::shortRetention,
        (embargo, trials) -> new Strain(embargo, trials).retention(),
        RETENTION);
    onEmbargo(
        "destinations",
        Variety::settings,
        this::destinations,
        Scenario.STUCK,
        Scenario.REFUSED,
        Scenario.CROWD,
        Scenario.UNROUTABLE,
        Scenario.LIMITS,
        Scenario.HOURS,
        Scenario.EXCHANGES,
        Scenario.CLOSING);
    onEmbargo(
        "gateway",
        GatewayCosts::settings,
        (embargo, trials) -> new GatewayCosts(embargo, trials).measure(),
        Scenario.GATEWAY);
    RoundTrip trip = new RoundTrip(project, logs);
    onEmbargo("export", Map::of, trip::export, Scenario.EXPORT);
    onEmbargo("import", Map::of, trip::importAndCompare, Scenario.EXPORT);
    Sealing sealing = new Sealing();
    onEmbargo("unsealed", Map::of, sealing::without, Scenario.SEALED);
    onEmbargo("sealed", Sealing::settings, sealing::with, Scenario.SEALED);
    onEmbargo(
        "backoff",
        BackOffs::settings,
        (embargo, trials) -> new BackOffs(embargo, trials).measure(),
        Scenario.BACKOFF);
    if (wants(Scenario.DISTANCE)) {
      attempt("a relay to PostgreSQL", this::distance);
    }
    onEmbargo(
        "http",
        Map::of,
        this::http,
        Scenario.TRANSFERS,
        Scenario.CONTENTION,
        Scenario.LISTING,
        Scenario.FLOOD);
  }

  /** Each leaves its messages waiting, so those that store the most come last. */
  private void http(Embargo embargo, Trials trials) throws Exception {
    Stalls stalls = new Stalls(embargo, trials);
    Overloads overloads = new Overloads(embargo, trials, new Bystanders(embargo, trials));
    trials.warmUp(embargo.batches(), Kind.EMBARGO.burst() / 2);
    run(Scenario.TRANSFERS, stalls::transfers);
    run(Scenario.CONTENTION, stalls::lockedMessage);
    run(Scenario.CONTENTION, overloads::keyedBatches);
    run(Scenario.LISTING, overloads::listing);
    run(Scenario.FLOOD, overloads::flood);
  }

  private void destinations(Embargo embargo, Trials trials) throws Exception {
    Bystanders bystanders = new Bystanders(embargo, trials);
    Blockages blockages = new Blockages(embargo, trials, bystanders);
    Crowds crowds = new Crowds(embargo, trials, bystanders);
    Variety variety = new Variety(embargo, trials);
    trials.warmUp(embargo.batches(), Kind.EMBARGO.burst());
    run(Scenario.CROWD, crowds::crowd);
    run(Scenario.EXCHANGES, variety::exchanges);
    run(Scenario.STUCK, blockages::stuck);
    run(Scenario.REFUSED, blockages::refused);
    run(Scenario.UNROUTABLE, crowds::unroutable);
    run(Scenario.LIMITS, crowds::limits);
    run(Scenario.HOURS, new Pacing(embargo, trials)::hours);
    // Last, because its closing events stay.
    run(Scenario.CLOSING, variety::closing);
  }

  private void distance() throws Exception {
    try (Relay relay = new Relay(Servers.databasePort())) {
      onEmbargo(
          "distance",
          () -> Distance.settings(relay),
          (embargo, trials) -> new Distance(embargo, trials, relay).measure(),
          Scenario.DISTANCE);
    }
  }

  private void rival(Kind kind, @Nullable URI plugin) throws Exception {
    try (Contender system =
        kind == Kind.PLUGIN ? new Plugin(Objects.requireNonNull(plugin)) : new Rival(kind, logs)) {
      Trials trials = new Trials(system, kind.isSlow() ? effort.once() : effort, results);
      trials.warmUp(system.amqp(), kind.burst());
      run(BURST, trials::burst);
      run(STEADY, trials::steady);
    }
  }

  private void stores(Embargo embargo, Trials trials) throws Exception {
    Intakes intakes = new Intakes(embargo, trials);
    Control control = new Control(embargo, trials);
    Strain strain = new Strain(embargo, trials);
    if (wants(BURST, STEADY, KEYED, BULK)) {
      trials.warmUp(embargo.amqp(), Kind.EMBARGO.burst());
    }
    int firstLarge = stores.stream().filter(size -> size > 0).findFirst().orElse(0);
    for (int size : stores) {
      boolean first = size == stores.get(0);
      if (size > 0) {
        results.say("embargo: filling the store");
        embargo.fillTo(effort.of(size));
        trials.nowWaiting(effort.of(size));
      }
      run(BURST, trials::burst);
      run(STEADY, trials::steady);
      run(REST, first, intakes::warmUpRest, intakes::rest);
      run(LOOKUPS, first, control::warmUpLookups, control::lookups);
      run(STARTUP, strain::startUp);
      if (size == firstLarge) {
        run(Scenario.CONSOLE, new Onlooker(embargo, trials)::watch);
        run(IDLE, strain::idle);
        run(KEYED, intakes::keyed);
        run(BULK, control::bulk);
      }
    }
    // Last, because it leaves the service cold and off its defaults.
    run(RETRY, control::retry);
  }

  private void strain(Embargo embargo, Trials trials) throws Exception {
    Strain strain = new Strain(embargo, trials);
    trials.warmUp(embargo.amqp(), Kind.EMBARGO.burst());
    run(SNAPSHOT, strain::snapshot);
    run(SHAPES, new Intakes(embargo, trials)::shapes);
    if (wants(FAIRNESS, EXPIRY)) {
      trials.warmUp(embargo.batches(), Kind.EMBARGO.burst());
    }
    run(FAIRNESS, strain::fairness);
    run(EXPIRY, strain::expiry);
  }

  private void onEmbargo(
      String name, Callable<Map<String, String>> settings, Session session, Scenario... served) {
    if (wants(served)) {
      Path jar = project.resolve("target/quarkus-app/quarkus-run.jar");
      attempt(
          "embargo, " + name,
          () -> {
            try (Embargo embargo = new Embargo(jar, settings.call(), logs, name)) {
              session.run(embargo, new Trials(embargo, effort, results));
            }
          });
    }
  }

  private void run(Scenario scenario, boolean cold, Step warmUp, Step step) throws Exception {
    if (cold && wants(scenario)) {
      warmUp.take();
    }
    run(scenario, step);
  }

  /** A failure ends the system's turn: what it left behind would spoil the next measurement. */
  private void run(Scenario scenario, Step step) throws Exception {
    if (wants(scenario)) {
      results.say("-- " + scenario);
      step.take();
    }
  }

  private void attempt(String what, Step step) {
    results.say("== " + what);
    try {
      step.take();
    } catch (Exception e) {
      results.fail(what, e);
    }
  }

  private boolean wants(Scenario... any) {
    return Stream.of(any).anyMatch(scenarios::contains);
  }

  private interface Step {
    void take() throws Exception;
  }

  private interface Session {
    void run(Embargo embargo, Trials trials) throws Exception;
  }
}
