package dev.embargo.store.release;

import dev.embargo.message.VirtualHost;

/**
 * The lanes of one virtual host.
 *
 * @param first the number of the first of them; a multiple of 256
 * @param hashed how many lanes its destinations are hashed into
 */
public record Lanes(VirtualHost vhost, int first, int hashed) {
  public static final int RETRYING = 100;
  public static final int PARKED = 101;
  private static final int OF_RULES = 102;
  private static final int FIRST_OF_A_RULE = 1000;

  /** Where a destination's timers begin. */
  public int home(int destinationNumber) {
    return first + destinationNumber % hashed;
  }

  /** Where refused messages wait for their next attempt. */
  public int retrying() {
    return first + RETRYING;
  }

  /** Where the messages of refusing destinations wait. Nothing is published from there. */
  public int parked() {
    return first + PARKED;
  }

  /** Holds no timers, but stands for the lanes of all rules, which are released together. */
  public int ofRules() {
    return first + OF_RULES;
  }

  /** The lane whose lock and worker cover this one. */
  public int releasedWith(int lane) {
    return lane >= FIRST_OF_A_RULE ? ofRules() : lane;
  }
}
