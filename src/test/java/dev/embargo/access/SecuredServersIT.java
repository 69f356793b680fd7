package dev.embargo.access;

import static dev.embargo.access.SecuredServers.PASSWORD;
import static dev.embargo.access.SecuredServers.USER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** TLS to both servers, on a virtual host, with no more rights than docs/security.md gives. */
class SecuredServersIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  private static Certificates certificates;
  private static SecuredServers servers;

  @BeforeAll
  static void secure(@TempDir Path folder) throws Exception {
    certificates = Certificates.in(folder);
    servers = new SecuredServers(sandbox.database(), sandbox.broker().virtualHost(), certificates);
  }

  @AfterAll
  static void restore() {
    servers.close();
  }

  @Test
  void everythingWorksWithTheLeastRightsWhoeverDeclaresTheTopology() {
    servers.permit(0);
    Replica replica = replica("localhost", "localhost").start();
    useEveryPath(replica, "declaring");
    replica.kill();

    servers.permit(1);
    replica
        .env("EMBARGO_DECLARE_TOPOLOGY", "false")
        .env("RABBITMQ_TRUST_STORE_PATH", certificates.trustStore().toString())
        .env("RABBITMQ_TRUST_STORE_PASSWORD", Certificates.PASSWORD)
        .start();
    useEveryPath(replica, "declared");

    assertThat(
            sandbox
                .database()
                .column(
                    "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = ?",
                    USER))
        .containsOnly("t");
    assertThat(replica.log()).doesNotContain("WARN", "ERROR", PASSWORD, Certificates.PASSWORD);
  }

  private static void useEveryPath(Replica replica, String name) {
    Http http = new Http(replica.url());
    Inbox inbox = sandbox.broker().inbox(name + ".#");
    Inbox notices = sandbox.broker().inbox("embargo.events", "message.cancelled");
    String large = "x".repeat(300_000);

    sandbox
        .broker()
        .publish(
            AmqpMessage.to(name)
                .id(name)
                .body(large)
                .visibleTo(Wait.inSeconds(3600))
                .headers(Map.of("x-schedule-key", name, "x-schedule-on-close", name + ".closed")));
    assertThat(inbox.await(name).text()).isEqualTo(large);
    replica.api().awaitByMessageId(name, "delivered");
    http.delete("/keys/" + name).expect(200);
    inbox.await(name + ":close");
    http.delete("/messages/" + http.schedule(RestMessage.to(name).id(name).waiting())).expect(200);

    assertThat(notices.awaitOne().text()).contains(name);
    http.put("/destinations?routingKey=" + name, Map.of("perSecond", 5)).expect(200);
    http.get("/stats").expect(200);
    assertThat(replica.api().root().get("/q/health/ready").asString()).doesNotContain("down");
  }

  @Test
  void noConnectionTrustsABrokerWhoseCertificateIsForAnotherName() {
    servers.permit(0);
    Replica replica = replica("localhost", "127.0.0.1").launch().awaitReady();

    Http http = new Http(replica.url());

    http.delete("/messages/" + http.schedule(RestMessage.to("unseen").waiting())).expect(200);

    Wait.untilAsserted(() ->
        assertThat(replica.log())
            .containsPattern("RabbitMQ is unavailable: .*No subject alternative names"));
    assertThat(replica.api().root().get("/q/health/ready").asString())
        .containsPattern("\"topology\": ?\"down");
    assertThat(
            Servers.erlang(
                "length(rabbit_connection_tracking:list_of_user(<<\"%s\">>))".formatted(USER)))
        .matches("\\{ok, ?0}\\s*");
  }

  @Test
  void itDoesNotTrustADatabaseWhoseCertificateIsForAnotherName() {
    Replica replica =
        replica("127.0.0.1", "localhost").env("QUARKUS_FLYWAY_CONNECT_RETRIES", "0").launch();

    assertThat(replica.awaitExit()).isOne();
    assertThat(replica.log())
        .containsPattern("Embargo cannot start.*127.0.0.1 could not be verified")
        .doesNotContain(PASSWORD, "\tat ");
  }

  private static Replica replica(String databaseHost, String brokerHost) {
    return sandbox
        .newReplica()
        .env(
            "QUARKUS_DATASOURCE_JDBC_URL",
            "%s?sslmode=verify-full&sslrootcert=%s&password=%s"
                .formatted(
                    sandbox.database().url().replace("127.0.0.1", databaseHost),
                    certificates.authority(),
                    PASSWORD))
        .env("QUARKUS_DATASOURCE_USERNAME", USER)
        .without("QUARKUS_DATASOURCE_PASSWORD")
        .env("RABBITMQ_HOST", brokerHost)
        .env("RABBITMQ_PORT", Integer.toString(servers.brokerPort()))
        .env("RABBITMQ_USERNAME", USER)
        .env("RABBITMQ_PASSWORD", PASSWORD)
        .env("RABBITMQ_SSL", "true")
        .env("RABBITMQ_TRUST_STORE_PATH", certificates.authority().toString());
  }
}
