package dev.embargo.config;

import java.util.Locale;

/** Stops the start with one sentence that names the setting. */
public final class WrongSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** {@code predicate} completes a sentence that begins with the setting's name. */
  public WrongSetting(String setting, String predicate) {
    super(
        setting
            + " ("
            + setting.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_")
            + ") "
            + predicate
            + ".",
        null,
        false,
        false);
  }
}
