package dev.embargo.bench.scenario;

/**
 * How thoroughly to measure.
 *
 * @param scale multiplies every number of messages, and so the length of every steady load
 */
public record Effort(int repeats, double scale, boolean warmUp) {
  Effort once() {
    return new Effort(1, scale, warmUp);
  }

  public int of(int messages) {
    return (int) Math.max(Math.min(messages, 20), Math.round(messages * scale));
  }
}
