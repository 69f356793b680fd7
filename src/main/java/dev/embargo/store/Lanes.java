package dev.embargo.store;

/**
 * The lanes of one broker host.
 *
 * @param hashed how many lanes its destinations are hashed into
 */
public record Lanes(int hashed) {
  static final int RETRYING = 100;
  static final int PARKED = 101;
  private static final int OF_RULES = 102;
  private static final int FIRST_OF_A_RULE = 1000;

  /** Where a destination's timers begin. */
  public int home(int destinationNumber) {
    return destinationNumber % hashed;
  }

  /** Where refused messages wait for their next attempt. */
  public int retrying() {
    return RETRYING;
  }

  /** Where the messages of refusing destinations wait. Nothing is published from there. */
  public int parked() {
    return PARKED;
  }

  /** Holds no timers, but stands for the lanes of all rules, which are released together. */
  public int ofRules() {
    return OF_RULES;
  }

  /** The lane whose lock and worker cover this one. */
  public int releasedWith(int lane) {
    return lane >= FIRST_OF_A_RULE ? OF_RULES : lane;
  }
}
