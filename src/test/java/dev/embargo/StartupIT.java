package dev.embargo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A wrong setting stops the packaged service with one sentence. */
class StartupIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  @Test
  void withoutALoginItRefusesToStartBeforeItLooksForTheDatabase() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(refusalOf(withDatabaseAt(silent).without("EMBARGO_AUTH")))
          .contains(
              "EMBARGO_TOKENS_<NAME>_SECRET", "QUARKUS_OIDC_AUTH_SERVER_URL", "EMBARGO_AUTH=none");
    }
  }

  @Test
  void aSignalEndsAStartThatWaitsForTheDatabase() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Replica replica = withDatabaseAt(silent).launch();
      silent.setSoTimeout((int) Wait.PATIENCE.toMillis());
      silent.accept().close();

      replica.stop();

      assertThat(replica.awaitExit()).isEqualTo(143);
    }
  }

  @Test
  void itRunsOnSettingsFromFilesAlone(@TempDir Path folder) throws IOException {
    // Nothing answers as an issuer there, and Embargo starts all the same.
    String nobody = sandbox.newReplica().url();
    Files.writeString(
        folder.resolve("embargo.properties"),
        """
        \uFEFFquarkus.datasource.jdbc.url=%s
        quarkus.oidc.auth-server-url=%s
        embargo.tokens.news-desk.role=viewer
        """
            .formatted(sandbox.database().url(), nobody));
    Files.writeString(folder.resolve("EMBARGO_TOKENS_NEWS_DESK_SECRET"), "canary-0123456789\n");
    Replica replica = sandbox.newReplica().env("QUARKUS_CONFIG_LOCATIONS", folder.toString());
    for (String secret : List.of("QUARKUS_DATASOURCE_PASSWORD", "RABBITMQ_PASSWORD")) {
      Files.writeString(folder.resolve(secret), System.getenv(secret) + "\n");
      replica.without(secret);
    }

    Http http =
        new Http(
            replica.without("EMBARGO_AUTH").without("QUARKUS_DATASOURCE_JDBC_URL").start().url());

    assertThat(http.get("/login").expect(200).get("mode").asText()).isEqualTo("oidc");
    assertThat(http.with("canary-0123456789").get("/me").expect(200).get("name").asText())
        .isEqualTo("news-desk");
  }

  private static Replica withDatabaseAt(ServerSocket server) {
    String url = "jdbc:postgresql://127.0.0.1:" + server.getLocalPort() + "/embargo";
    return sandbox.newReplica().env("QUARKUS_DATASOURCE_JDBC_URL", url);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          EMBARGO_RETENSION           | 1d                    | the nearest is EMBARGO_RETENTION
          EMBARGO_RETENTION           | a week                | (EMBARGO_RETENTION) cannot be read: write a duration
          EMBARGO_TOKENS_CI_SECRET    | canary-0123456789     | (EMBARGO_TOKENS_CI_ROLE) must be set
          RABBITMQ_SSL                | ture                  | (RABBITMQ_SSL) cannot be read: write true or false
          QUARKUS_HTTP_PORT           | eighty                | (QUARKUS_HTTP_PORT) cannot be read
          QUARKUS_DATASOURCE_JDBC_URL | postgres://u:canary@h | (QUARKUS_DATASOURCE_JDBC_URL) must look like
          QUARKUS_DATASOURCE_PASSWORD | canary                | password is refused by PostgreSQL
          """)
  void aWrongSettingIsNamed(String variable, String value, String cause) {
    assertThat(refusalOf(sandbox.newReplica().env(variable, value))).contains(cause);
  }

  private static String refusalOf(Replica replica) {
    assertThat(replica.launch().awaitExit()).isOne();
    assertThat(replica.log())
        .startsWith("Embargo cannot start. ")
        .hasLineCount(1)
        .doesNotContain("canary", "Exception", "SRCFG");
    return replica.log();
  }
}
