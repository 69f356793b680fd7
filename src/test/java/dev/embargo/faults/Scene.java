package dev.embargo.faults;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Replica;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** What the script of a fault has to work with. */
final class Scene {
  final Site site;
  final Load load;
  final Arrivals arrivals;
  final Random random;

  /** How often this fault has struck before, by which a script varies. */
  final int turn;

  private final boolean withoutTraffic;
  private boolean resumed;
  private Duration resumedAfter;

  Scene(Site site, Load load, Arrivals arrivals, Random random, int turn, boolean withoutTraffic) {
    this.site = site;
    this.load = load;
    this.arrivals = arrivals;
    this.random = random;
    this.turn = turn;
    this.withoutTraffic = withoutTraffic;
  }

  Replica anyReplica() {
    return site.replicas.get(random.nextInt(site.replicas.size()));
  }

  /** Lets the fault last for between so many milliseconds and half as many again. */
  void last(int millis) throws InterruptedException {
    Thread.sleep(millis + random.nextInt(millis / 2));
  }

  /** Lets a fault last during which nothing can be published. */
  void lastAsBlackout(int millis) throws InterruptedException {
    long since = System.currentTimeMillis();
    last(millis);
    arrivals.blackoutEnds(since);
  }

  /**
   * Waits until the service works again, and takes the time from now. A script calls this if the
   * service must recover before the fault is healed.
   */
  void awaitResumption() {
    if (resumed) {
      return;
    }
    long since = System.currentTimeMillis();
    if (withoutTraffic) {
      load.awaitArrivalOfAllSentBy(since);
    } else {
      Wait.until("messages to flow again", () -> arrivals.flowsSince(since));
      resumedAfter = Duration.ofMillis(System.currentTimeMillis() - since);
    }
    resumed = true;
  }

  Optional<Duration> resumedAfter() {
    return Optional.ofNullable(resumedAfter);
  }

  /** Holds the next publish at its proxy, while something is done to the replica that made it. */
  <T> T inMidRelease(Function<Replica, T> action) {
    return when(Direction.TO_SERVER, action, () -> {});
  }

  /** The same for the next delivery from the intake queue. */
  <T> T inMidIntake(Function<Replica, T> action) {
    return when(Direction.TO_CLIENT, action, () -> {});
  }

  /** Sets the trap first, and then does what makes a message pass. */
  <T> T when(Direction direction, Function<Replica, T> action, Runnable cause) {
    AtomicBoolean sprung = new AtomicBoolean();
    CompletableFuture<T> result = new CompletableFuture<>();
    Function<Replica, Fault> trap =
        replica ->
            site.brokerLink(replica)
                .tap(
                    direction,
                    bytes -> {
                      if (bytes.contains(Item.LABEL) && !sprung.getAndSet(true)) {
                        result.complete(action.apply(replica));
                      }
                      return Optional.of(bytes);
                    });
    try (Fault traps = site.onEveryReplica(trap)) {
      cause.run();
      return result.orTimeout(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }
  }
}
