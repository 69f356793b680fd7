package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class EditRightsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .withToken("author", "producer")
              .withToken("rival", "producer")
              .withToken("desk", "operator"));

  static Stream<Map<String, Object>> editsThatWouldLeakASecret() {
    return Stream.of(
        Map.of("routingKey", "mine"),
        Map.of("headers", Map.of("CC", List.of("mine"))),
        Map.of("delay", "1m"),
        Map.of("visibleFrom", inSeconds(600)),
        Map.of("payload", Map.of("visibility", Map.of("from", inSeconds(600)))));
  }

  @ParameterizedTest
  @MethodSource("editsThatWouldLeakASecret")
  void onlyItsSenderAndAnOperatorMayRedirectAMessageOrBringItForward(Map<String, Object> edit) {
    String own = secret();
    JsonNode before = as("desk").get(own).expect(200);

    as("rival").patch(own, edit).expect(403);

    assertThat(as("desk").get(own).expect(200)).isEqualTo(before);
    as("author").patch(own, edit).expect(200);
    as("desk").patch(secret(), edit).expect(200);
  }

  @Test
  void anotherProducerMayPostponeItAndGainsNoRightByThat() {
    String path = secret();

    as("rival").patch(path, Map.of("delay", "2h", "payloadText", "mended")).expect(200);

    as("rival").patch(path, Map.of("delay", 0)).expect(403);
  }

  @Test
  void aProducerCannotPrepareARejectedMessageForAnOperatorsRetry() {
    sandbox.broker().publish(AmqpMessage.to("secret").id("bad").header("x-delay", "soon"));
    Supplier<JsonNode> found =
        () -> as("desk").get("/messages?messageId=bad").expect(200).at("/items/0/id");
    Wait.until("its record", () -> found.get().isTextual());

    as("rival")
        .patch("/messages/" + found.get().asText(), Map.of("headers", Map.of("x-delay", 0)))
        .expect(403);
  }

  private static String secret() {
    return "/messages/" + as("author").schedule(RestMessage.to("secret").waiting());
  }

  private static Http as(String token) {
    return sandbox.http().with(Replica.secretOf(token));
  }
}
