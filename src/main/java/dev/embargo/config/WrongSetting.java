package dev.embargo.config;

import java.util.Locale;

/** Stops the start with one sentence that names the setting. */
public final class WrongSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** {@code predicate} completes a sentence that begins with the setting's name. */
  public WrongSetting(String setting, String predicate) {
    this(setting + " (" + variable(setting) + ") " + predicate);
  }

  public WrongSetting(String sentence) {
    super(
        sentence.strip().replaceAll("\\s+", " ").replaceAll("\\.$", "") + ".", null, false, false);
  }

  /** The environment variable for a setting. */
  public static String variable(String setting) {
    return setting.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }
}
