package dev.embargo.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.control.Model.Message;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** -Dmodel.seeds=50 runs more sequences. */
class ModelIT {
  private static final int STEPS = 140;

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s")
              .env("EMBARGO_SOURCES_RETRIES_EXCHANGE", "amq.fanout")
              .env("EMBARGO_SOURCES_RETRIES_BACKOFF", "1ms")
              .env("EMBARGO_SOURCES_RETRIES_QUEUES", "inbox-*")
              .env("EMBARGO_ALLOWED_QUEUES", "inbox-*"));

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("model.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void afterEveryRandomOperationTheServiceAgreesWithTheModel(long seed) {
    RandomUser user = new RandomUser(seed, sandbox);
    Inbox inbox = user.inbox;

    Inbox closings = sandbox.broker().inbox("closed." + user.name);

    for (int step = 0; step < STEPS; step++) {
      if (step == STEPS / 2) {
        rotateKey(seed);
      }
      user.act();
      Wait.untilAsserted(() -> compareRecords(user));
      user.tenants.forEach(tenant -> compareCounts(user, tenant));
    }

    List<Message> delivered = user.model.where(message -> message.is("delivered"));
    assertThat(inbox.await(delivered.size()))
        .isNotEmpty()
        .extracting(arrival ->
            List.of(
                arrival.header("x-embargo-id"),
                arrival.routingKey(),
                arrival.text(),
                arrival.headers().getOrDefault("x-embargo-attempt", 1)))
        .containsExactlyInAnyOrderElementsOf(
            delivered.stream()
                .map(m -> List.<Object>of(m.id, m.route, m.body, m.attempt))
                .toList());
    List<Message> closed = user.model.where(message -> "delivered".equals(message.closingEvent));
    assertThat(closings.await(closed.size()))
        .extracting(arrival -> arrival.header("x-embargo-closes"))
        .containsExactlyInAnyOrderElementsOf(closed.stream().map(m -> m.id).toList());
  }

  /** The first sequence turns encryption on, and each later one changes the key. */
  private static void rotateKey(long seed) {
    Wait.until(
        "the last rotation",
        () -> sandbox.http().get("/encryption").expect(200).required("remaining").asLong() == 0);
    sandbox.service().stop();
    sandbox
        .service()
        .env("EMBARGO_ENCRYPTION_KEYS", "%064x,%064x".formatted(seed, seed - 1))
        .start();
  }

  private static void compareRecords(RandomUser user) {
    List<JsonNode> records = new ArrayList<>();
    sandbox
        .http()
        .get("/messages?limit=1000&correlationId=" + user.name)
        .expect(200)
        .required("items")
        .forEach(records::add);
    records.removeIf(record -> record.has("closes"));
    Collections.reverse(records);
    List<Message> expected = user.model.messages;
    assertThat(records.stream().map(record -> view(user, record)).toList())
        .as(() -> String.join("\n", user.diary))
        .containsExactlyElementsOf(expected.stream().map(Message::view).toList());
    for (int i = 0; i < records.size(); i++) {
      expected.get(i).id = records.get(i).required("id").asText();
    }
  }

  private static Model.View view(RandomUser user, JsonNode record) {
    return new Model.View(
        record.required("messageId").asText(),
        record.required("state").asText(),
        record.required("routingKey").asText(),
        user.translator.hour(record.get("visibleFrom"), null),
        user.translator.hour(record.get("visibleTo"), Model.NEVER),
        record.required("repeats").asInt(),
        record.has("onClose"),
        record.path("closingEventState").textValue());
  }

  private static void compareCounts(RandomUser user, String tenant) {
    JsonNode stats = sandbox.http().get("/stats?tenant=" + tenant).expect(200);
    List<Message> own = user.model.where(message -> message.sent.tenant().equals(tenant));
    for (String state :
        List.of(
            "scheduled", "delivered", "expired", "cancelled", "replaced", "failed", "rejected")) {
      assertThat(stats.required("counts").required(state).asLong())
          .as(() -> state + " after\n" + String.join("\n", user.diary))
          .isEqualTo(
              own.stream().filter(message -> message.is(state)).count()
                  + own.stream().filter(message -> state.equals(message.closingEvent)).count());
    }
    assertThat(stats.requiredAt("/overdue/count").asLong())
        .isEqualTo(own.stream().filter(m -> m.is("scheduled") && m.start <= Model.NOW).count());
  }
}
