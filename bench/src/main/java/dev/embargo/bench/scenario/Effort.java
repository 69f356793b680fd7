package dev.embargo.bench.scenario;

/**
 * How thoroughly to measure.
 *
 * @param scale multiplies every number of messages, and so the length of every steady load
 * @param snapshotMinutes how long the old snapshot is held
 */
public record Effort(int repeats, double scale, boolean warmUp, int snapshotMinutes) {
  Effort once() {
    return new Effort(1, scale, warmUp, snapshotMinutes);
  }

  /**
   * A length of time that shrinks with the scale, but stays long enough for something to happen.
   */
  long millis(long atFullScale) {
    return Math.max(250, Math.round(atFullScale * Math.min(scale, 1)));
  }

  public int of(int messages) {
    return (int) Math.max(Math.min(messages, 20), Math.round(messages * scale));
  }
}
