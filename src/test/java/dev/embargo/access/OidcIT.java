package dev.embargo.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OidcIT {
  private static final Issuer issuer = new Issuer();

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(
          replica ->
              replica
                  .withToken("ci", Role.PRODUCER)
                  .env("QUARKUS_OIDC_AUTH_SERVER_URL", issuer.url()));

  @AfterAll
  static void stopTheIssuer() {
    issuer.close();
  }

  @Test
  void anyoneLearnsWhereToLogInAndConfiguredTokensWorkToo() {
    JsonNode login = sandbox.http().get("/login").expect(200);

    assertThat(login.valueStream().map(JsonNode::asText))
        .containsExactly("oidc", issuer.url(), "embargo");
    sandbox.http().get("/me").expect(401);
    sandbox.http().with(Replica.secretOf("ci")).schedule(RestMessage.to("oidc").waiting());
  }

  @Test
  void theClaimsGiveTheNameTheRolesAndTheTenant() {
    Http operator = claiming(Map.of());
    Http viewer = claiming(Map.of("groups", List.of("staff", "viewer"), "tenant", "acme"));
    RestMessage message = RestMessage.to("oidc").waiting();
    String own = operator.schedule(message.with("tenant", "acme"));
    String foreign = operator.schedule(message);

    assertThat(viewer.get("/me").expect(200))
        .hasToString("{\"name\":\"ada\",\"roles\":[\"viewer\"],\"tenant\":\"acme\"}");
    assertThat(viewer.get("/messages/" + own).expect(200).at("/history/0/by").asText())
        .isEqualTo("REST (ada)");
    viewer.get("/messages/" + foreign).expect(404);
    viewer.get("/messages/" + own + "/payload").expect(403);
    claiming(Map.of("groups", List.of("staff"))).get("/stats").expect(403);
    claiming(Map.of("groups", List.of(), "realm_access", Map.of("roles", List.of("viewer"))))
        .get("/stats")
        .expect(200);
  }

  @Test
  void aTenantThatCannotBeReadDoesNotMeanAll() {
    for (Object tenant : List.of("", 7, List.of("acme"), Map.of("name", "acme"))) {
      assertThat(claiming(Map.of("tenant", tenant)).get("/messages").expect(403).toString())
          .contains("claim tenant");
    }
  }

  @Test
  void aTokenThatIsNotValidHereIsRefusedAndNeitherLoggedNorPassedOn() {
    String[] valid = issuer.token(Map.of()).split("\\.", -1);
    String[] other = issuer.token(Map.of("tenant", "acme")).split("\\.", -1);
    List<String> tokens =
        List.of(
            issuer.token(Map.of("aud", "another-application")),
            issuer.token(Map.of("iss", issuer.url() + "/another")),
            issuer.token(Map.of("exp", Instant.now().getEpochSecond() - 600)),
            valid[0] + "." + valid[1] + "." + other[2],
            Issuer.encode("{\"alg\":\"none\"}".getBytes(UTF_8)) + "." + valid[1] + ".",
            "not.a.token",
            Replica.secretOf("mistyped"));

    for (String token : tokens) {
      assertThat(sandbox.http().with(token).get("/stats").expect(401).path("type").asText())
          .endsWith(":unauthorized");
    }
    assertThat(sandbox.service().log()).doesNotContain(valid[0], Replica.secretOf(""), "\tat ");
    assertThat(issuer.askedFor()).containsOnly(Issuer.DISCOVERY, Issuer.KEYS);
  }

  @Test
  void itStartsWhileTheIssuerIsDownAndCanRequireATenant() {
    try (Issuer late = new Issuer()) {
      late.setDown(true);
      Replica replica =
          sandbox
              .newReplica()
              .without("EMBARGO_AUTH")
              .env("QUARKUS_OIDC_AUTH_SERVER_URL", late.url())
              .env("EMBARGO_OIDC_TENANT_CLAIM", "org")
              .env("EMBARGO_OIDC_REQUIRE_TENANT", "true")
              .start();
      Http http = new Http(replica.url());
      Http acme = http.with(late.token(Map.of("org", "acme")));

      acme.get("/me").expect(503);
      late.setDown(false);

      assertThat(acme.get("/me").expect(200).path("tenant").asText()).isEqualTo("acme");
      http.with(late.token(Map.of())).get("/messages").expect(403);
      http.with(late.token(Map.of("org", "*"))).get("/destinations").expect(200);
      assertThat(replica.log()).contains(late.url()).doesNotContain(acme.token());
    }
  }

  private static Http claiming(Map<String, ?> claims) {
    return sandbox.http().with(issuer.token(claims));
  }
}
