package dev.embargo.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.WrongSetting;
import io.smallrye.config.SmallRyeConfig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks what {@code quarkus.config.locations} names, and reads the files that hold one setting
 * each. SmallRye's own source for those ranks below the defaults, finds no token or source among
 * them, and drops a whole folder over one file that is not text.
 */
final class SettingFiles {
  private static final String LOCATIONS = "quarkus.config.locations";
  private static final Pattern LONE_CR = Pattern.compile("\r[^\n\0]");

  private SettingFiles() {}

  /** The content of each file that is named like a variable, by that variable. */
  static Map<String, String> read(SmallRyeConfig config) {
    Map<String, String> variables = new HashMap<>();
    for (String location : config.getOptionalValues(LOCATIONS, String.class).orElse(List.of())) {
      URI uri = URI.create(location);
      if (uri.getScheme() == null || uri.getScheme().equals("file")) {
        read(Path.of(uri.getSchemeSpecificPart()), variables);
      }
    }
    return variables;
  }

  /** Quarkus passes over what it cannot use, and so over every setting that was meant. */
  private static void read(Path location, Map<String, String> variables) {
    if (!Files.exists(location)) {
      throw new WrongSetting(LOCATIONS, "names a file that does not exist: " + location);
    }
    if (Files.isDirectory(location)) {
      try (Stream<Path> files = Files.list(location)) {
        files
            .filter(file -> holdsOneSetting(file) || holdsProperties(file))
            .forEach(file -> read(file, variables));
      } catch (IOException failure) {
        throw new WrongSetting(LOCATIONS, "names a folder that cannot be read: " + location);
      }
    } else if (holdsOneSetting(location)) {
      variables.put(variableOf(location), valueOf(location));
    } else if (holdsProperties(location)) {
      // SmallRye Config would lose the first letter of every further line.
      if (LONE_CR.matcher(textOf(location)).find()) {
        throw new WrongSetting("Save the settings in " + location + " with LF or CRLF line breaks");
      }
    } else {
      throw new WrongSetting(
          LOCATIONS,
          "names a file that neither ends in .properties nor has a variable's name: " + location);
    }
  }

  private static boolean holdsOneSetting(Path file) {
    return Files.isRegularFile(file) && SettingNames.isVariable(variableOf(file));
  }

  private static boolean holdsProperties(Path file) {
    return Files.isRegularFile(file) && file.toString().endsWith("properties");
  }

  private static String variableOf(Path file) {
    return file.getFileName().toString().toUpperCase(Locale.ROOT);
  }

  /** Without what an editor adds at either end, and with no $ left to begin an expression. */
  private static String valueOf(Path file) {
    return textOf(file).replaceAll("^\\uFEFF|[\r\n]+\\z", "").replace("$", "\\$");
  }

  /** {@link OverlookedSettings} refuses a setting in which bytes were not UTF-8. */
  private static String textOf(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException failure) {
      throw new WrongSetting(LOCATIONS, "leads to a file that cannot be read: " + file);
    }
  }
}
