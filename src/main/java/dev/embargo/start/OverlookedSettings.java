package dev.embargo.start;

import dev.embargo.config.WrongSetting;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * Makes a setting mean the same in every source. Quarkus reads a variable's name only in the
 * environment, and keeps a byte-order mark, quotes and trailing spaces as part of a line.
 */
final class OverlookedSettings {
  /** Where Quarkus puts the properties files of the same locations. */
  private static final int ABOVE_THE_ENVIRONMENT = EnvConfigSource.ORDINAL + 1;

  private final Set<String> settled = new HashSet<>();
  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, String> variables = new HashMap<>();

  private OverlookedSettings() {}

  /** The settings that Quarkus would pass over or misread, in the form that it does read. */
  static List<ConfigSource> in(SmallRyeConfig config) {
    List<ConfigSource> sources = new ArrayList<>();
    config.getConfigSources().forEach(sources::add);
    sources.add(
        new PropertiesConfigSource(
            SettingFiles.read(config), "files of one value each", ABOVE_THE_ENVIRONMENT));
    sources.sort(Comparator.comparingInt(ConfigSource::getOrdinal).reversed());

    OverlookedSettings found = new OverlookedSettings();
    for (ConfigSource source : sources) {
      new TreeMap<>(source.getProperties())
          .forEach(
              source instanceof EnvConfigSource
                  ? found::readFromEnvironment
                  : (name, value) -> found.readLine(source, name, value));
    }
    return List.of(
        new PropertiesConfigSource(found.properties, "respelt", AddedSettings.ORDINAL),
        new EnvConfigSource(found.variables, AddedSettings.ORDINAL));
  }

  private void readFromEnvironment(String name, String value) {
    if (settle(WrongSetting.variable(name), value)) {
      SettingNames.overlooked(name).ifPresent(setting -> properties.put(setting, value));
    }
  }

  private void readLine(ConfigSource source, String writtenName, String writtenValue) {
    String name = writtenName.replace("\uFEFF", "");
    String variable = WrongSetting.variable(name);
    boolean ours = SettingNames.isVariable(variable);
    if (name.contains("\0") || (ours && (name + writtenValue).contains("\uFFFD"))) {
      throw new WrongSetting("Save the settings in " + fileOf(source) + " as UTF-8");
    }
    if (name.equals("export")) {
      throw new WrongSetting("Write the settings in " + fileOf(source) + " without export");
    }
    // Only a password can be meant to have quotes around it or a space at its end.
    String value =
        variable.endsWith("_PASSWORD")
            ? writtenValue
            : writtenValue.strip().replaceAll("^([\"'])(.*)\\1$", "$2");
    if (!ours || !settle(variable, value)) {
      return;
    }
    if (!name.matches("(embargo\\.|quarkus\\.|rabbitmq-).*")) {
      SettingNames.overlooked(variable)
          .ifPresentOrElse(
              setting -> properties.put(setting, value), () -> variables.put(variable, value));
    } else if (!name.equals(writtenName) || !value.equals(writtenValue)) {
      properties.put(name, value);
    }
  }

  /** Whether this value holds, since no higher source has given one. */
  private boolean settle(String variable, String value) {
    boolean holds = settled.add(variable);
    // As a template leaves it when its own variable is missing.
    if (holds && value.isBlank() && variable.matches("EMBARGO_TOKENS_.+_(TENANT|VHOST)")) {
      throw new WrongSetting(variable + " is empty; remove it if the token is for all");
    }
    return holds;
  }

  private static String fileOf(ConfigSource source) {
    return source.getName().replaceAll("^\\w+\\[source=(file:)?|]$", "");
  }
}
