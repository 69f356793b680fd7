package dev.embargo.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.broker.BrokerSettings;
import dev.embargo.harness.Unchecked;
import dev.embargo.message.Names;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the settings in the docs against the code. */
class ReferenceTest {
  /** Each setting with its default, which is empty where the cell names no value. */
  private final Map<String, String> documented = new TreeMap<>();

  ReferenceTest() {
    Stream.of("configuration.md", "sources.md", "outbox.md").forEach(this::readTables);
  }

  /** A table's first heading is "Setting", or the prefix of the names below it. */
  private void readTables(String page) {
    String prefix = null;
    for (String line : Unchecked.get(() -> Files.readAllLines(Path.of("docs", page)))) {
      String[] cells = line.split("\\|", -1);
      if (!line.startsWith("|")) {
        prefix = null;
      } else if (cells[2].strip().equals("Default")) {
        prefix = String.join("", found("`([^`]*)`", cells[1]));
      } else if (prefix != null) {
        List<String> names = found("`([^`]*)`", cells[1]);
        List<String> defaults = found("`([^`]*)`", cells[2]);
        for (int i = 0; i < names.size(); i++) {
          documented.put(prefix + names.get(i), i < defaults.size() ? defaults.get(i) : "");
        }
      }
    }
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private List<String> documentedUnder(String prefix) {
    return documented.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
  }

  @Test
  void embargosOwnSettingsAreAllThereWithTheirDefaultsAndNoOthers() {
    Map<String, String> defaults = new TreeMap<>();
    ConfigMappings.ConfigClass.configClass(Settings.class)
        .getProperties()
        .forEach((name, value) ->
            defaults.merge(
                name.replace("[*]", "").replace("*", "<name>"),
                value == null ? "" : value,
                (one, other) -> one.isEmpty() ? other : one));
    // Derived from embargo.prefix, so the mapping has no default for it.
    defaults.replace("embargo.sources.<name>.target-exchange", new Names("embargo").outbound());

    assertThat(documentedUnder("embargo.")).containsExactlyElementsOf(defaults.keySet());
    assertThat(documented).containsAllEntriesOf(defaults);
  }

  @Test
  void theBrokersSettingsAreThoseThatAreRead() {
    Set<String> read = new TreeSet<>();
    ConfigSourceInterceptor recorder =
        (context, name) -> {
          read.add(name);
          return context.proceed(name);
        };
    SmallRyeConfig config =
        new SmallRyeConfigBuilder()
            .withInterceptors(recorder)
            .withDefaultValue("rabbitmq-ssl", "true")
            .build();
    read.clear();

    BrokerSettings.from(config);
    VirtualHosts.defaultName(config);
    BrokerSettings broker = BrokerSettings.from(new SmallRyeConfigBuilder().build());

    assertThat(documentedUnder("rabbitmq-")).containsExactlyElementsOf(read);
    assertThat(documented)
        .containsEntry("rabbitmq-host", broker.addresses().get(0).getHost())
        .containsEntry("rabbitmq-port", Integer.toString(broker.addresses().get(0).getPort()))
        .containsEntry("rabbitmq-username", broker.username())
        .containsEntry("rabbitmq-password", broker.password())
        .containsEntry(
            "rabbitmq-virtual-host", VirtualHosts.defaultName(new SmallRyeConfigBuilder().build()));
  }

  @Test
  void aDefaultOfQuarkusThatEmbargoChangesIsGivenAsChanged() throws IOException {
    Properties shipped = new Properties();
    shipped.load(Files.newBufferedReader(Path.of("src/main/resources/application.properties")));

    assertThat(documentedUnder("quarkus."))
        .filteredOn(name -> shipped.containsKey(name) && !shipped.getProperty(name).contains("${"))
        .isNotEmpty()
        .allSatisfy(name -> assertThat(documented).containsEntry(name, shipped.getProperty(name)));
  }

  @Test
  void everyVariableInTheDocsAndManifestsIsInTheReference() throws IOException {
    List<String> variables = new ArrayList<>();
    for (String place : List.of("README.md", "docs", "k8s")) {
      try (Stream<Path> files = Files.walk(Path.of(place))) {
        for (Path file : files.filter(path -> path.toString().matches(".*\\.(md|env)")).toList()) {
          variables.addAll(
              found(
                  "\\b((?:EMBARGO|QUARKUS|RABBITMQ)_[A-Z0-9_<>]*[A-Z0-9])\\b(?!_?<)",
                  Files.readString(file)));
        }
      }
    }
    String known =
        String.join(
            "|",
            documented.keySet().stream()
                .map(name -> WrongSetting.variable(name).replace("_NAME_", ".+"))
                .toList());

    variables.removeAll(
        found("\\| `(EMBARGO_\\w+)` \\|", Files.readString(Path.of("docs/command-line.md"))));
    assertThat(variables).isNotEmpty().allMatch(variable -> variable.matches(known));
  }
}
