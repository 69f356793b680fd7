package dev.embargo.api;

import dev.embargo.message.Refusal;

/** Reads a query parameter that is true or false. Java's own reading takes a typo for false. */
final class Flags {
  private Flags() {}

  static boolean isOn(String parameter, String value) {
    if (!value.matches("(?i)true|false")) {
      throw Refusal.invalid(parameter, value, "must be true or false");
    }
    return Boolean.parseBoolean(value);
  }
}
