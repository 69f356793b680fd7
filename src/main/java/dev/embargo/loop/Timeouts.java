package dev.embargo.loop;

import java.time.Duration;

/** The time-outs that depend on each other. Within each group, each must be below the next. */
public final class Timeouts {
  // Who holds a lane.

  /** A round that is this old commits, whatever is still unconfirmed. */
  public static final Duration LONGEST_ROUND = Duration.ofSeconds(3);

  /** No publish begins this long after the database last showed that the lane is ours. */
  public static final Duration LAST_PUBLISH = Duration.ofSeconds(5);

  /** How long the broker has to answer a request. A round can wait this long between statements. */
  public static final Duration BROKER_ANSWER = Duration.ofSeconds(8);

  /** The driver's socketTimeout, in application.properties, lies between this and the next. */
  public static final Duration STATEMENT = Duration.ofSeconds(15);

  /** PostgreSQL then ends the transaction, which frees the locks of a frozen replica. */
  public static final Duration IDLE_IN_TRANSACTION = Duration.ofSeconds(20);

  /** Another replica then ends it, for one that froze in the middle of a statement. */
  public static final Duration LONGEST_TRANSACTION = Duration.ofSeconds(22);

  // Who answers for a publish that is not confirmed.

  /** Its round then commits without it, and its destination is parked. */
  public static final Duration CONFIRM_IN_ROUND = Duration.ofSeconds(1);

  /** It then counts as refused. */
  public static final Duration CONFIRM = Duration.ofSeconds(30);

  /** Any replica may then publish it again, since the one that waited for it must be gone. */
  public static final Duration CONFIRM_ABANDONED = Duration.ofSeconds(40);

  // How a lane learns of timers.

  /** A lane looks at its timers at least this often. */
  public static final Duration LONGEST_SLEEP = Duration.ofSeconds(40);

  /**
   * The trigger on {@code timer} records a change only for what is due within this. A lane that has
   * not looked for so long starts from its beginning.
   */
  public static final Duration CHANGE_HORIZON = Duration.ofMinutes(1);

  public static final Duration CHANGES_KEPT = Duration.ofMinutes(2);

  private Timeouts() {}
}
