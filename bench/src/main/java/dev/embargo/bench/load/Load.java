package dev.embargo.bench.load;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The messages of one run. Everything about a message follows from its index, so sender and checker
 * share no state, even across processes. Times are epoch milliseconds.
 *
 * @param perSecond the rate at which they are sent, or 0 for as fast as possible
 * @param spread how many milliseconds their starts are scattered over
 * @param end when their windows close, or 0 for never
 */
public record Load(
    int run, Shape shape, int count, long start, int perSecond, long spread, long end) {

  private static final long STEADY_AHEAD = 1_100;
  private static final long STEADY_SPREAD = 1_900;
  private static final long DAY = Duration.ofDays(1).toMillis();

  public static Load burst(Shape shape, int count, long instant) {
    return new Load(newRun(), shape, count, instant, 0, 0, 0);
  }

  /** Sent evenly from the given time on, each due between 1.1 and 3 seconds later. */
  public static Load steady(Shape shape, int count, int perSecond, long from) {
    return new Load(newRun(), shape, count, from + STEADY_AHEAD, perSecond, STEADY_SPREAD, 0);
  }

  /** Falls due at this rate from the given time on, each at a random moment of its share. */
  public static Load flow(Shape shape, int count, int perSecond, long from) {
    return new Load(newRun(), shape, count, from, perSecond, 1_000 / perSecond, 0);
  }

  /** Due over a month that begins tomorrow, so none leaves during the benchmark. */
  public static Load waiting(Shape shape, int count) {
    return new Load(newRun(), shape, count, Time.millis() + DAY, 0, 30 * DAY, 0);
  }

  public Load closingAt(long time) {
    return new Load(run, shape, count, start, perSecond, spread, time);
  }

  /** When a paced message is sent. */
  public long sendAt(int index) {
    return start - STEADY_AHEAD + offset(index);
  }

  public long dueAt(int index) {
    return start + offset(index) + (spread == 0 ? 0 : random(index).nextLong(spread));
  }

  /** When its window closes, or 0 for never. */
  public long endAt(int index) {
    long window = shape.extras().windowMillis();
    return window == 0 ? end : dueAt(index) + window;
  }

  public String messageId(int index) {
    SplittableRandom random = random(index).split();
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  public String key(int index) {
    return "key-" + messageId(index);
  }

  public String correlationId(int index) {
    return "for-" + messageId(index);
  }

  private long offset(int index) {
    return perSecond == 0 ? 0 : index * 1_000L / perSecond;
  }

  private SplittableRandom random(int index) {
    return new SplittableRandom(((long) run << 32) | index);
  }

  private static int newRun() {
    return ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
  }
}
