package dev.embargo.loop;

/** A server could not do its part. The outage is already in the log, and trying again may work. */
public final class Unavailable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unavailable(String server, Throwable cause) {
    super(server + " is unavailable", cause, false, false);
  }

  public Unavailable(String message) {
    super(message, null, false, false);
  }
}
