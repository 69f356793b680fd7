package dev.embargo.start;

import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Outage;
import io.quarkus.runtime.QuarkusBindException;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigValidationException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.jspecify.annotations.Nullable;

/** Finds the setting behind a failed start. Any other failure is a bug, and keeps its trace. */
final class StartFailures {
  // SmallRye Config gives the name of a setting only within its message.
  private static final Pattern UNREADABLE =
      Pattern.compile(
          "(?s)SRCFG00039: The config property (\\S+) with the config value .* converted\\W*(?:SRCFG\\d+: )?(.*)");
  private static final Pattern MISSING =
      Pattern.compile("SRCFG000(?:14|40|41): The config property (\\S+)");
  private static final Pattern UNKNOWN = Pattern.compile("SRCFG00050: (\\S+)");
  private static final Pattern UNEXPANDED =
      Pattern.compile("SRCFG00011: Could not expand value .* in property (\\S+)");

  private StartFailures() {}

  static Optional<String> sentence(Throwable failure) {
    for (Throwable link = failure; link != null; link = link.getCause()) {
      WrongSetting wrong = wrongSetting(link);
      if (wrong != null) {
        return Optional.ofNullable(wrong.getMessage());
      }
    }
    return Optional.empty();
  }

  private static @Nullable WrongSetting wrongSetting(Throwable failure) {
    if (failure instanceof WrongSetting wrong) {
      return wrong;
    }
    if (failure instanceof QuarkusBindException taken) {
      return new WrongSetting(
          "quarkus.http.port",
          "or its host is not free to listen on: " + taken.getHost() + ":" + taken.getPort());
    }
    if (failure instanceof SQLException || failure instanceof FlywayValidateException) {
      return new WrongSetting(
          "quarkus.datasource.jdbc.url",
          "names a database that cannot be used: " + Outage.describe(failure));
    }
    String message =
        failure instanceof ConfigValidationException invalid
            ? invalid.getProblem(0).getMessage()
            : Objects.toString(failure.getMessage(), "");
    if (message.startsWith("SRCFG00034")) {
      return new WrongSetting(
          "quarkus.config.locations", "is read as a URI, so write a space as %20 and a \\ as /");
    }
    WrongSetting named = namedIn(message);
    if (named != null) {
      return named;
    }
    if (failure instanceof ConfigurationException || failure instanceof ConfigValidationException) {
      return new WrongSetting(message);
    }
    if (failure instanceof NoSuchFileException) {
      return new WrongSetting("A setting names a file that does not exist: " + message);
    }
    return failure instanceof IllegalArgumentException && isFromQuarkusAlone(failure)
        ? new WrongSetting("Quarkus refuses one of its settings: " + message)
        : null;
  }

  private static boolean isFromQuarkusAlone(Throwable failure) {
    return Arrays.stream(failure.getStackTrace())
        .map(StackTraceElement::getClassName)
        .takeWhile(name -> !name.startsWith("io.quarkus."))
        .noneMatch(name -> name.startsWith("dev.embargo."));
  }

  private static @Nullable WrongSetting namedIn(String message) {
    Matcher found = UNREADABLE.matcher(message);
    if (found.find()) {
      return new WrongSetting(found.group(1), "cannot be read: " + expected(found.group(2)));
    }
    if (found.usePattern(MISSING).find(0)) {
      return new WrongSetting(found.group(1), "must be set");
    }
    if (found.usePattern(UNEXPANDED).find(0)) {
      return new WrongSetting(
          found.group(1), "has a ${...} that names nothing; write \\$ for a dollar sign");
    }
    return found.usePattern(UNKNOWN).find(0) ? SettingNames.unknown(found.group(1)) : null;
  }

  private static String expected(String complaint) {
    return complaint.contains("duration")
        ? "write a duration such as 500ms, 90s, 15m, 2h or 7d"
        : complaint.replaceAll("(\\w+\\.)+\\w+Exception: ", "");
  }
}
