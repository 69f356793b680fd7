package dev.embargo.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** EMBARGO_AUTH=none, as scripts/run sets it. Host names here are only the text of a header. */
class LoginFreeIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica
              .without("QUARKUS_HTTP_HOST")
              // What Kubernetes adds for a Service named embargo is no misspelt setting.
              .env("EMBARGO_SERVICE_HOST", "127.0.0.1")
              .env("EMBARGO_PORT_8080_TCP_PROTO", "tcp"));

  @Test
  void itListensOnLoopbackAndEveryoneThereIsAnOperator() {
    assertThat(sandbox.service().log()).contains("Listening on: " + sandbox.service().url());
    assertThat(sandbox.http().get("/login").expect(200).path("mode").asText()).isEqualTo("none");
    assertThat(sandbox.http().get("/me").expect(200).path("roles")).hasToString("[\"operator\"]");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:8080, 200",
    "LOCALHOST, 200",
    "[::1]:8080, 200",
    "news.example:8080, 403",
    "localhost.news.example, 403"
  })
  void itAnswersOnlyToItsOwnName(String host, int status) {
    for (String path : new String[] {"/api/v1/messages", "/q/health", "/q/openapi"}) {
      sandbox.api().root().header("Host", host).get(path).then().statusCode(status);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Origin, http://localhost:8080, 201",
    "Sec-Fetch-Site, same-origin, 201",
    "Origin, https://news.example, 403",
    "Origin, http://localhost:3000, 403",
    "Origin, null, 403",
    "Sec-Fetch-Site, cross-site, 403",
    "Sec-Fetch-Site, same-site, 403"
  })
  void onlyItsOwnPagesMayWrite(String header, String value, int status) {
    String id = UUID.randomUUID().toString();

    sandbox
        .api()
        .request(RestMessage.to("local").id(id).waiting())
        .contentType("text/plain")
        .headers("Host", "localhost:8080", header, value)
        .post("/messages")
        .then()
        .statusCode(status);

    assertThat(sandbox.api().list(Map.of("messageId", id))).hasSize(status == 201 ? 1 : 0);
  }
}
