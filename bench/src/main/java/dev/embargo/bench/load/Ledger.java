package dev.embargo.bench.load;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** When each message of a load arrived, and whether any was missing, early, doubled or altered. */
public final class Ledger {
  private final Load load;
  private final Messages messages;
  private final long[] arrivedAt;
  private int arrived;
  private int early;
  private int doubled;
  private int foreign;
  private long lastAt;

  public Ledger(Load load) {
    this.load = load;
    messages = new Messages(load);
    arrivedAt = new long[load.count()];
  }

  public synchronized void record(byte[] body, long micros) {
    int index = messages.indexOf(body);
    if (index < 0 || index >= arrivedAt.length) {
      foreign++;
    } else if (arrivedAt[index] != 0) {
      doubled++;
    } else {
      arrivedAt[index] = micros;
      lastAt = Math.max(lastAt, micros);
      arrived++;
      if (micros < load.dueAt(index) * 1_000) {
        early++;
      }
    }
  }

  public synchronized long arrived() {
    return arrived;
  }

  public synchronized boolean has(int index) {
    return arrivedAt[index] != 0;
  }

  /** How many arrivals were copies of earlier ones. */
  public synchronized int doubled() {
    return doubled;
  }

  /** Fails unless exactly this many arrived, each once and none before its start. */
  public synchronized void verify(int expected) {
    if (arrived != expected || early + doubled + foreign > 0) {
      throw new IllegalStateException(
          "%,d arrived of %,d expected: %,d early, %,d doubled, %,d altered or unknown"
              .formatted(arrived, expected, early, doubled, foreign));
    }
  }

  public synchronized double secondsFromStartToLast() {
    return (lastAt - load.start() * 1_000) / 1e6;
  }

  /** A percentile of lateness, in milliseconds. */
  public double lateness(double percentile) {
    return lateness(percentile, index -> true);
  }

  public synchronized double lateness(double percentile, IntPredicate among) {
    long[] micros =
        IntStream.range(0, arrivedAt.length)
            .filter(index -> arrivedAt[index] != 0 && among.test(index))
            .mapToLong(index -> arrivedAt[index] - load.dueAt(index) * 1_000)
            .sorted()
            .toArray();
    if (micros.length == 0) {
      throw new IllegalStateException("No message fell due in the time measured");
    }
    return micros[(int) Math.ceil(micros.length * percentile / 100) - 1] / 1e3;
  }
}
