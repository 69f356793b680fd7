package dev.embargo.access;

import static dev.embargo.access.Issuer.ABSENT;
import static dev.embargo.access.Issuer.roles;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OidcIT {
  private static final Issuer issuer = new Issuer();

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica.withToken("ci", Role.PRODUCER).env("QUARKUS_OIDC_AUTH_SERVER_URL", issuer.url()));

  @AfterAll
  static void stopTheIssuer() {
    issuer.close();
  }

  @Test
  void anyoneLearnsWhereToLogInAndConfiguredTokensWorkToo() {
    JsonNode login = sandbox.http().get("/login").expect(200);

    assertThat(login.valueStream().map(JsonNode::asText))
        .containsExactly("oidc", issuer.url(), "embargo", "openid profile");
    sandbox.http().get("/me").expect(401);
    sandbox.http().with(Replica.secretOf("ci")).schedule(RestMessage.to("oidc").waiting());
  }

  @Test
  void theClaimsGiveTheNameTheRolesAndTheTenant() {
    Http operator = claiming(Map.of());
    Http viewer = claiming(Map.of("resource_access", roles("staff", "viewer"), "tenant", "acme"));
    RestMessage message = RestMessage.to("oidc").waiting();
    String own = operator.schedule(message.with("tenant", "acme"));
    String foreign = operator.schedule(message);

    assertThat(viewer.get("/me").expect(200))
        .hasToString(
            "{\"name\":\"ada\",\"roles\":[\"viewer\"],\"tenant\":\"acme\",\"vhosts\":[\"%s\"]}",
            sandbox.broker().virtualHost());
    assertThat(viewer.get("/messages/" + own).expect(200).at("/history/0/by").asText())
        .isEqualTo("REST (ada)");
    viewer.get("/messages/" + foreign).expect(404);
    viewer.get("/messages/" + own + "/payload").expect(403);
  }

  @Test
  void aGroupOrRealmRoleMakesNoOperator() {
    List<String> operator = List.of("operator");

    claiming(Map.of("resource_access", ABSENT, "groups", operator)).get("/stats").expect(403);
    claiming(Map.of("resource_access", ABSENT, "realm_access", Map.of("roles", operator)))
        .get("/stats")
        .expect(403);
    claiming(Map.of("groups", List.of("staff"))).get("/stats").expect(200);
  }

  @Test
  void aTokenWithoutATenantSeesOnlyMessagesWithoutOne() {
    Http all = claiming(Map.of());
    Http plain = claiming(Map.of("tenant", ABSENT));
    RestMessage message = RestMessage.to("untenanted").waiting();
    String foreign = all.schedule(message.with("tenant", "acme"));
    String own = plain.schedule(message);

    assertThat(plain.get("/me").expect(200).path("tenant").textValue()).isEmpty();
    assertThat(plain.get("/messages?routingKey=untenanted").expect(200).findValuesAsText("id"))
        .containsExactly(own);
    plain.get("/messages/" + foreign).expect(404);
    plain.delete("/messages/" + foreign).expect(404);
    plain.get("/messages?tenant=acme").expect(403);
    plain.post("/messages", message.with("tenant", "acme")).expect(403);
    plain.get("/destinations").expect(403);
    all.get("/destinations").expect(200);
  }

  @Test
  void aRoleCanNameTheTenantWhereAClaimIsHardToAdd() {
    Map<String, Object> entra =
        new HashMap<>(Map.of("typ", ABSENT, "resource_access", ABSENT, "tenant", ABSENT));
    entra.putAll(Map.of("ver", "2.0", "tid", "t", "scp", "console"));
    entra.put("roles", List.of("viewer", "tenant:acme"));

    assertThat(claiming(entra).get("/me").expect(200))
        .hasToString(
            "{\"name\":\"ada\",\"roles\":[\"viewer\"],\"tenant\":\"acme\",\"vhosts\":[\"%s\"]}",
            sandbox.broker().virtualHost());
    entra.put("roles", List.of("viewer", "tenant:*"));
    claiming(entra).get("/destinations").expect(200);
    entra.put("tenant", "acme");
    claiming(entra).get("/me").expect(401);
  }

  @Test
  void aTokenCanBeTiedToAVirtualHostThatIsServed() {
    Http tied = claiming(Map.of("vhost", sandbox.broker().virtualHost()));

    tied.get("/messages").expect(200);
    tied.get("/messages?vhost=another").expect(403);
    claiming(Map.of("vhost", "another")).get("/me").expect(401);
  }

  @Test
  void aTenantThatCannotBeReadDoesNotMeanAll() {
    for (Object tenant : List.of("", 7, List.of("acme"), Map.of("name", "acme"))) {
      assertThat(claiming(Map.of("tenant", tenant)).get("/messages").expect(401).toString())
          .contains("claim tenant");
    }
  }

  @Test
  void aMessageIsItsSubjectsAndNotThatOfWhoeverTakesTheName() {
    Map<String, ?> producer = roles("producer");
    String path =
        "/messages/"
            + claiming(Map.of("resource_access", producer))
                .schedule(RestMessage.to("own").waiting());
    Map<String, String> redirect = Map.of("routingKey", "elsewhere");

    claiming(Map.of("resource_access", producer, "sub", "18")).patch(path, redirect).expect(403);
    claiming(Map.of("resource_access", producer, "preferred_username", "renamed"))
        .patch(path, redirect)
        .expect(200);
  }

  @Test
  void theCallerAndTheLogAreToldWhyATokenIsRefused() {
    Map.of(
            "claim aud", Map.of("aud", "another-application"),
            "claim iss", Map.of("iss", issuer.url() + "/another"),
            "has expired", Map.of("exp", Instant.now().getEpochSecond() - 600),
            "an ID token", Map.of("typ", "ID"),
            "claim sub", Map.of("sub", ABSENT))
        .forEach((reason, claims) -> {
          assertThat(claiming(claims).get("/me").expect(401).toString()).contains(reason);
          assertThat(sandbox.service().log()).contains(reason);
        });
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
  void itStartsWhileTheIssuerIsDownAndCanReadOtherClaims() {
    try (Issuer late = new Issuer()) {
      late.setDown(true);
      Replica replica =
          sandbox
              .newReplica()
              .without("EMBARGO_AUTH")
              .env("QUARKUS_OIDC_AUTH_SERVER_URL", late.url())
              .env("EMBARGO_OIDC_TENANT_CLAIM", "org")
              .env("EMBARGO_OIDC_REQUIRE_TENANT", "true")
              .env("QUARKUS_OIDC_ROLES_ROLE_CLAIM_PATH", "groups")
              .start();
      Http http = new Http(replica.url());
      Http acme = http.with(late.token(Map.of("org", "acme")));

      acme.get("/me").expect(503);
      late.setDown(false);

      assertThat(acme.get("/me").expect(200).path("tenant").asText()).isEqualTo("acme");
      acme.get("/messages").expect(403);
      http.with(late.token(Map.of("groups", List.of("viewer")))).get("/messages").expect(401);
      http.with(late.token(Map.of("org", "*", "groups", List.of("viewer"))))
          .get("/destinations")
          .expect(200);
      assertThat(replica.log()).contains(late.url()).doesNotContain(acme.token());
    }
  }

  private static Http claiming(Map<String, ?> claims) {
    return sandbox.http().with(issuer.token(claims));
  }
}
