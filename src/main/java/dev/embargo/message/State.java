package dev.embargo.message;

import java.util.Arrays;
import java.util.Locale;

/** Where a message stands. Every message starts as {@code SCHEDULED} or {@code REJECTED}. */
public enum State {
  SCHEDULED,
  DELIVERED,
  EXPIRED,
  CANCELLED,
  REPLACED,
  FAILED,
  REJECTED;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** The spelling in the database, in JSON and in routing keys. */
  public String label() {
    return label;
  }

  public static State of(String label) {
    for (State state : values()) {
      if (state.label.equalsIgnoreCase(label)) {
        return state;
      }
    }
    throw Refusal.invalid(
        "state", label, "must be one of " + Arrays.stream(values()).map(State::label).toList());
  }

  /** Whether it is kept until someone retries or discards it. */
  public boolean needsAttention() {
    return this == FAILED || this == REJECTED;
  }

  public boolean canBeRetried() {
    return needsAttention() || this == EXPIRED;
  }
}
