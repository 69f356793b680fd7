package dev.embargo.start;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import io.quarkus.runtime.configuration.ConfigUtils;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A setting means the same in the environment, in a properties file and in a file of its own. */
class SettingSourcesTest {
  private static final String PROPERTIES =
      """
      embargo.prefix=news
      embargo.tokens.news-desk.secret=canary-0123456789
      embargo.tokens.news-desk.role=producer
      embargo.sources.story-feed.exchange=stories
      embargo.sources.story-feed.routing-keys[0]=story.*
      embargo.sources.shop.exchange=shop
      embargo.sources.shop.target-exchange=offers
      quarkus.datasource.jdbc.url=jdbc:postgresql:embargo
      quarkus.oidc.auth-server-url=https://localhost/realms/news
      quarkus.oidc.client-id=desk
      rabbitmq-virtual-host=news
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s=%s\n", "%s = %s  \r\n", "%s: \"%s\"\n", "\uFEFF%s=%s\n"})
  void aPropertiesFileIsReadAsPeopleSaveIt(String line) throws IOException {
    for (Map<String, String> settings : List.of(properties(), variables())) {
      StringBuilder text = new StringBuilder();
      settings.forEach((name, value) -> text.append(line.formatted(name, value)));

      assertAllRead(settings(at(Files.writeString(folder.resolve("a.properties"), text))));
    }
  }

  @Test
  void theEnvironmentTakesNamesOfSeveralWords() {
    assertAllRead(settings(variables()));
  }

  @Test
  void aMountedFolderHasAFileForEachSetting() throws IOException {
    Path data = Files.createDirectory(folder.resolve("..data"));
    for (var setting : variables().entrySet()) {
      Path file = Files.writeString(data.resolve(setting.getKey()), setting.getValue() + "\n");
      Files.createSymbolicLink(folder.resolve(setting.getKey()), file);
    }
    Files.write(folder.resolve("rabbitmq-ca.p12"), new byte[] {-1, 0, -2});
    String password = " a$$b${c}\\$d\\n\"";
    Files.writeString(folder.resolve("rabbitmq_password"), password + "\r\n");

    SmallRyeConfig config = settings(at(folder));

    assertAllRead(config);
    assertThat(config.getValue("rabbitmq-password", String.class)).isEqualTo(password);
  }

  @Test
  void aFileOutranksTheEnvironmentHoweverEitherIsSpelt() throws IOException {
    Files.writeString(folder.resolve("a.properties"), PROPERTIES.replace("=news\n", "=news \n"));
    Files.writeString(folder.resolve("RABBITMQ_USERNAME"), "file");
    Map<String, String> environment = new HashMap<>(at(folder));
    environment.put("EMBARGO_PREFIX", "other");
    environment.put("EMBARGO_TOKENS_NEWS_DESK_SECRET", "other-0123456789");
    environment.put("RABBITMQ_USERNAME", "other");
    environment.put("QUARKUS_OIDC_CLIENT_ID", "other");

    SmallRyeConfig config = settings(environment);

    assertAllRead(config);
    assertThat(config.getValue("rabbitmq-username", String.class)).isEqualTo("file");
  }

  @Test
  void whatAFileWouldLoseSilentlyIsRefused() throws IOException {
    assertThat(refusalOf("embargo.prefx=a".getBytes(ISO_8859_1)))
        .isEqualTo("embargo.prefx is not a setting; the nearest is EMBARGO_PREFIX.");
    assertThat(refusalOf("EMBARGO_PREFX=a".getBytes(ISO_8859_1))).contains("is EMBARGO_PREFIX");
    assertThat(refusalOf("export EMBARGO_PREFIX=a".getBytes(ISO_8859_1))).contains("export");
    assertThat(refusalOf("embargo.tokens.a.tenant=".getBytes(ISO_8859_1))).contains("is empty");
    assertThat(refusalOf("embargo.prefix=bücher".getBytes(ISO_8859_1))).contains("as UTF-8");
    assertThat(refusalOf(PROPERTIES.replace('\n', '\r').getBytes(ISO_8859_1))).contains("CRLF");
    assertThat(refusalOf(PROPERTIES.getBytes(UTF_16))).contains("a.properties as UTF-8");
  }

  @Test
  void aSpaceInAPathIsRefusedWithHowToWriteIt() throws IOException {
    Path file = Files.writeString(folder.resolve("a b.properties"), PROPERTIES);

    assertThat(StartFailures.sentence(catchThrowable(() -> settings(at(file)))).orElseThrow())
        .contains("%20");
    assertAllRead(settings(at(folder.resolve("a%20b.properties"))));
  }

  private String refusalOf(byte[] content) throws IOException {
    Path file = Files.write(folder.resolve("a.properties"), content);
    return StartFailures.sentence(catchThrowable(() -> settings(at(file)))).orElseThrow();
  }

  private static void assertAllRead(SmallRyeConfig config) {
    Settings settings = config.getConfigMapping(Settings.class);
    assertThat(settings.prefix()).isEqualTo("news");
    assertThat(settings.tokens()).containsOnlyKeys("news-desk");
    assertThat(settings.tokens().get("news-desk").secret()).isEqualTo("canary-0123456789");
    assertThat(settings.sources().get("story-feed").routingKeys()).containsExactly("story.*");
    assertThat(settings.sources().get("shop").targetExchange()).hasValue("offers");
    assertThat(config.getValue("rabbitmq-virtual-host", String.class)).isEqualTo("news");
    assertThat(config.getValue("quarkus.oidc.token.audience", String.class)).isEqualTo("desk");
    assertThat(config.getOptionalValue("quarkus.oidc.tenant-enabled", String.class)).isEmpty();
  }

  private static Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    PROPERTIES
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(two -> properties.put(two[0], two[1]));
    return properties;
  }

  private static Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>();
    properties().forEach((name, value) -> variables.put(WrongSetting.variable(name), value));
    return variables;
  }

  private static Map<String, String> at(Path location) {
    return Map.of("QUARKUS_CONFIG_LOCATIONS", location.toString());
  }

  /** What Quarkus reads after the checks, in a process with this environment alone. */
  static SmallRyeConfig settings(Map<String, String> environment) {
    Supplier<SmallRyeConfigBuilder> sources =
        () ->
            ConfigUtils.emptyConfigBuilder()
                .setAddDefaultSources(false)
                .addPropertiesSources()
                .addDiscoveredSources()
                .withSources(new EnvConfigSource(environment, EnvConfigSource.ORDINAL));
    return sources
        .get()
        .withSources(Preflight.check(sources).added())
        .withMapping(Settings.class)
        .build();
  }
}
