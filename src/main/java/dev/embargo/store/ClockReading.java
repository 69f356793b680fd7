package dev.embargo.store;

/**
 * PostgreSQL's clock, read at some point between two readings of this process's monotonic one. From
 * that follow bounds on its time now, whatever this machine's wall clock says.
 */
public record ClockReading(double millis, long askedNanos, long answeredNanos) {
  public static final String SQL = "date_part('epoch', clock_timestamp()) * 1000";

  public static long now(Tx tx) {
    return tx.one("select embargo_now()", row -> row.getLong(1));
  }

  /** The millisecond in which the clock was read. */
  public long whole() {
    return (long) millis;
  }

  public double earliestAt(long nanos) {
    return millis + (nanos - answeredNanos) / 1e6;
  }

  public double latestAt(long nanos) {
    return millis + (nanos - askedNanos) / 1e6;
  }
}
