package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Ledger;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Producer;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.system.Embargo;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Healthy messages that flow in the background, to show what some trouble does to the rest. */
final class Others implements AutoCloseable {
  static final Shape SHAPE = Shape.routed("others", 20);
  static final int PER_SECOND = 20;

  /** The lateness of those that fell due in the time measured. A lost one counts as its window. */
  record Seen(Ledger ledger, IntPredicate measured, long due, long lost, long windowMillis) {
    double lateness(double percentile) {
      return lost * 100.0 > due * (100 - percentile)
          ? (double) windowMillis
          : ledger.lateness(percentile, measured);
    }

    String detail() {
      return "of %,d: p50 %.1f, p90 %.1f, p99 %.1f, max %.1f"
          .formatted(due, lateness(50), lateness(90), lateness(99), lateness(100));
    }
  }

  private final Load load;
  private final Receiver receiver;
  private final Future<Integer> sent;
  private volatile long until = Long.MAX_VALUE;

  Others(Embargo embargo, Shape shape, long from) throws Exception {
    this(embargo, shape, PER_SECOND, from);
  }

  /** The first falls due at {@code from}. */
  Others(Embargo embargo, Shape shape, int perSecond, long from) throws Exception {
    load = Load.flow(shape, perSecond * 600, perSecond, from);
    receiver = embargo.receiver(load);
    sent =
        Background.start(() -> {
          try (Producer producer = new Producer(embargo.broker(), "embargo.intake", false)) {
            return producer.pace(load, index -> index > 0 && load.dueAt(index) > until);
          }
        });
  }

  /** Makes the flow end with those that fall due by then. */
  void endAt(long time) {
    until = time;
  }

  /** Ends the flow at that time, waits for all of it, and checks what came. */
  Seen until(long time) throws Exception {
    endAt(time);
    int count = sent.get();
    long window = load.shape().extras().windowMillis();
    Ledger ledger = receiver.ledger();
    long lastEnd = window == 0 ? Long.MAX_VALUE : load.endAt(count - 1) + 500;
    Time.awaitCount("others", count, () -> Time.millis() > lastEnd ? count : ledger.arrived());
    receiver.verifyWhatCame();
    IntPredicate measured = index -> index == 0 || load.dueAt(index) <= time;
    long due = IntStream.range(0, count).filter(measured).count();
    long lost = IntStream.range(0, count).filter(measured.and(i -> !ledger.has(i))).count();
    return new Seen(ledger, measured, due, lost, window);
  }

  @Override
  public void close() throws IOException {
    until = 0;
    receiver.close();
  }
}
