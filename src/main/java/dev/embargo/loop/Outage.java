package dev.embargo.loop;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Says once that something has stopped working, and once that it works again. */
public final class Outage {
  private static final Logger LOG = Logger.getLogger(Outage.class);

  private static final Duration QUIET_TIME = Duration.ofSeconds(30);

  private final String subject;
  private final AtomicReference<@Nullable String> cause = new AtomicReference<>();
  private volatile boolean reported;
  private String lastReported = "";
  private long reportedAt;

  public Outage(String subject) {
    this.subject = subject;
  }

  public void begin(String why) {
    if (cause.getAndSet(why) == null) {
      report(why);
    }
  }

  /**
   * Something that comes and goes for the same reason, as a full disk does, is reported now and
   * then.
   */
  private synchronized void report(String why) {
    reported = !why.equals(lastReported) || System.nanoTime() - reportedAt > QUIET_TIME.toNanos();
    if (reported) {
      LOG.warnf("%s is unavailable: %s", subject, why);
      lastReported = why;
      reportedAt = System.nanoTime();
    }
  }

  public void end() {
    if (cause.get() != null && cause.getAndSet(null) != null && reported) {
      LOG.infof("%s is available again", subject);
    }
  }

  /** Why it is unavailable, or null if it is not. */
  public @Nullable String cause() {
    return cause.get();
  }

  /** The first line of the deepest message. Later lines of a database error can quote a row. */
  public static String describe(Throwable failure) {
    String message = failure.getClass().getSimpleName();
    for (Throwable link = failure; link != null; link = link.getCause()) {
      message =
          link.getMessage() == null
              ? message
              : link.getMessage().lines().findFirst().orElse(message);
    }
    return message;
  }
}
