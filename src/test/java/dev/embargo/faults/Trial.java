package dev.embargo.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Load on a site, faults one after another, and the checker's verdict. */
final class Trial implements AutoCloseable {
  /** Of so many injections of a fault, one strikes while no message is being sent. */
  private static final int WITHOUT_TRAFFIC_EVERY = 4;

  final Ledger ledger;
  final Load load;
  final List<Episode> episodes = new ArrayList<>();

  private final Site site;
  private final Random random;
  private final Findings findings = new Findings();
  private final Arrivals arrivals;
  private final Sink sink;
  private final Occurrences occurrences;
  private final Returns returns;

  /** Returns once messages flow. */
  Trial(Site site, String name, long seed, int perSecond) {
    this.site = site;
    this.random = new Random(seed);
    this.ledger = new Ledger(name);
    this.arrivals = new Arrivals(ledger, findings);
    this.sink = new Sink(site, arrivals);
    new Http(site.replicas.get(0).url())
        .put(
            "/destinations?routingKey=" + Item.LIMITED_DESTINATION,
            Map.of("perSecond", Audit.RATE_LIMIT))
        .expect(200);
    this.occurrences = new Occurrences(site, name);
    this.returns = new Returns(site, name, findings);
    long began = System.currentTimeMillis();
    this.load = new Load(site, ledger, findings, seed);
    load.setRate(perSecond);
    Scene scene = new Scene(site, load, arrivals, random, 0, false);
    scene.awaitResumption();
    episodes.add(new Episode(ServiceFaults.COLD_START, began, scene.resumedAfter()));
  }

  /** Injects a fault, heals it, and waits until nothing of it is left over. */
  Episode suffer(Mishap mishap) throws Exception {
    Episode episode = inject(mishap);
    long healed = System.currentTimeMillis();
    // So that the copies which a fault causes are not counted against the next one.
    awaitNoTimer("attempts > 0 or due_at < " + healed);
    awaitFlow();
    return episode;
  }

  Episode inject(Mishap mishap) throws Exception {
    int turn = (int) episodes.stream().filter(past -> past.mishap().equals(mishap)).count();
    boolean withoutTraffic = !mishap.needsTraffic() && turn % WITHOUT_TRAFFIC_EVERY == 1;
    Scene scene = new Scene(site, load, arrivals, random, turn, withoutTraffic);
    Thread.sleep(random.nextInt(100));
    long began = System.currentTimeMillis();
    try (Fault pause = withoutTraffic ? load.pause() : () -> {}) {
      mishap.script().play(scene);
      scene.awaitResumption();
    } catch (Exception | AssertionError failure) {
      throw new AssertionError(
          mishap.name() + " at " + Instant.ofEpochMilli(began) + "\n" + findings, failure);
    }
    site.replicas.forEach(Replica::awaitReady);
    Episode episode = new Episode(mishap, began, scene.resumedAfter());
    episodes.add(episode);
    return episode;
  }

  private void awaitFlow() {
    long now = System.currentTimeMillis();
    Wait.until("messages to flow", () -> arrivals.flowsSince(now));
  }

  private void awaitNoTimer(String condition) throws Exception {
    long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
    while (site.number("select count(*) from timer where " + condition) > 0) {
      assertThat(deadline - System.nanoTime()).as("time left to release " + condition).isPositive();
      Thread.sleep(150);
    }
  }

  /**
   * Ends the load, lets the store drain, and compares.
   *
   * @param forStragglers how long messages that are still on their way may take
   */
  Audit finish(Duration forStragglers) throws Exception {
    returns.end();
    load.setRate(0);
    awaitFlow();
    var _ = load.pause();
    occurrences.end();
    // All but the messages that were set an hour ahead.
    awaitNoTimer("attempts > 0 or due_at < " + (System.currentTimeMillis() + 3_000));
    for (Replica replica : site.replicas) {
      replica
          .log()
          .lines()
          .filter(line -> line.contains(" ERROR "))
          .forEach(line -> findings.add(Breach.SURPRISE, line));
    }
    long deadline = System.nanoTime() + forStragglers.toNanos();
    while (true) {
      Audit audit = new Audit(ledger, arrivals, findings).run(site, episodes, occurrences);
      returns.check(audit, arrivals);
      boolean mayMend =
          !Collections.disjoint(
              audit.findings.breaches(),
              Set.of(Breach.LOST, Breach.UNDELIVERED, Breach.WRONG_END, Breach.NOT_RETURNED));
      if (!mayMend || System.nanoTime() - deadline > 0) {
        return audit;
      }
      Thread.sleep(500);
    }
  }

  @Override
  public void close() {
    load.close();
    sink.close();
    returns.close();
  }
}
