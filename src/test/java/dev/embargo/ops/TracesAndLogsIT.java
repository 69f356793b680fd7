package dev.embargo.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Unchecked;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TracesAndLogsIT {
  private static final String SECRET = "hunter2";
  private static final String PARENT = "00f067aa0ba902b7";
  private static final Collector collector = new Collector();

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT", collector.endpoint())
              .env("QUARKUS_OTEL_BSP_SCHEDULE_DELAY", "50ms")
              .env("QUARKUS_LOG_CONSOLE_JSON_ENABLED", "true")
              .env("EMBARGO_LOG_MESSAGES", "scheduled,delivered,rejected"));

  private final String trace = UUID.randomUUID().toString().replace("-", "");
  private final String traceparent = "00-" + trace + "-" + PARENT + "-01";

  @AfterEach
  void noContentIsReported() {
    assertThat(collector.spans())
        .allSatisfy(span -> assertThat(span.name()).startsWith("embargo "))
        .allSatisfy(span -> assertThat(span.raw()).doesNotContain(SECRET));
    assertThat(sandbox.service().log()).doesNotContain(SECRET);
    assertThat(Scrape.of(sandbox.api()).toString()).doesNotContain(SECRET);
  }

  @AfterAll
  static void closeCollector() {
    collector.close();
  }

  private List<Collector.Span> spans() {
    return collector.spans().stream()
        .filter(span -> span.traceId().equals(trace))
        .sorted(Comparator.comparing(Collector.Span::name))
        .toList();
  }

  private List<Collector.Span> awaitSpans(String... names) {
    Wait.untilAsserted(() -> assertThat(spans()).map(Collector.Span::name).containsExactly(names));
    assertThat(spans()).map(Collector.Span::parentId).containsOnly(PARENT);
    return spans();
  }

  @Test
  void acceptAndReleaseJoinTheProducersTraceAndItsHeadersCrossUntouched() {
    Inbox inbox = sandbox.broker().inbox("traced");
    Instant start = Wait.inSeconds(0.5);
    Map<String, String> headers =
        Map.of("traceparent", traceparent, "tracestate", "shop=1", "baggage", "pin=" + SECRET);

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("traced")
                .id("story-81")
                .visibleFrom(start)
                .headers(headers)
                .header("x-schedule-key", SECRET)
                .body(SECRET));

    Arrival arrival = inbox.awaitOne();
    headers.forEach((name, value) -> assertThat(arrival.header(name)).isEqualTo(value));
    List<Collector.Span> spans = awaitSpans("embargo accept", "embargo release");
    assertThat(spans.get(1).start()).isBetween(start, arrival.at());
    assertThat(spans).allSatisfy(span -> assertThat(span.raw()).contains("story-81"));
  }

  @Test
  void overRestAMessageJoinsTheRequestsTraceUnlessItNamesItsOwn() {
    Inbox inbox = sandbox.broker().inbox("rest");
    RestMessage message = RestMessage.to("rest");
    String own = "00-" + "a".repeat(32) + "-" + PARENT + "-00";
    String[] context = {"traceparent", traceparent, "tracestate", "shop=1"};

    sandbox.http().send("POST", "/messages", message.id("single"), context).expect(201);
    sandbox
        .http()
        .send("POST", "/messages", message.id("malformed"), "traceparent", "00-x")
        .expect(201);
    List<RestMessage> batch =
        List.of(
            message.id("batched"), message.id("own").with("headers", Map.of("traceparent", own)));
    sandbox.http().send("POST", "/messages/batch", batch, context).expect(200);

    for (String id : List.of("single", "batched")) {
      assertThat(inbox.await(id).header("traceparent")).isEqualTo(traceparent);
      assertThat(inbox.await(id).header("tracestate")).isEqualTo("shop=1");
    }
    assertThat(inbox.await("own").header("traceparent")).isEqualTo(own);
    assertThat(inbox.await("own").headers()).doesNotContainKey("tracestate");
    assertThat(inbox.await("malformed").headers()).doesNotContainKey("traceparent");
    awaitSpans("embargo accept", "embargo accept", "embargo release", "embargo release");
  }

  @Test
  void aRejectionShowsInTheTraceWithItsReasonButNotTheValue() {
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("wrong").header("traceparent", traceparent).header("x-delay", SECRET));

    assertThat(awaitSpans("embargo accept", "embargo rejected").get(1).raw()).contains("x-delay");
  }

  @Test
  void aMessageWithNoTraceOrAnUnsampledOrUnreadableOneLeavesAsEverAndMakesNoSpan() {
    Inbox inbox = sandbox.broker().inbox("untraced");
    AmqpMessage message = AmqpMessage.to("untraced");
    int before = collector.spans().size();

    sandbox
        .broker()
        .publish(
            message,
            message.header("traceparent", traceparent.replaceFirst("01$", "00")),
            message.header("traceparent", "00-nonsense"),
            message.header("traceparent", Map.of("nested", 1)),
            message.header("traceparent", traceparent));

    inbox.await(5);
    awaitSpans("embargo accept", "embargo release");
    assertThat(collector.spans()).hasSize(before + 2);
  }

  @Test
  void everyLogLineIsJsonAndAMessagesLinesHaveItsIdsAsFields() {
    sandbox.broker().inbox("logged");
    String id =
        sandbox
            .http()
            .schedule(
                RestMessage.to("logged")
                    .id("say \"81\"")
                    .with("correlationId", "order-7")
                    .with("headers", Map.of("pin", SECRET))
                    .body(SECRET));

    ObjectMapper json = new ObjectMapper();
    Wait.untilAsserted(() -> {
      List<JsonNode> fields =
          sandbox
              .service()
              .log()
              .lines()
              .map(line -> Unchecked.get(() -> json.readTree(line)).path("mdc"))
              .filter(mdc -> mdc.path("id").asText().equals(id))
              .toList();
      assertThat(fields)
          .map(mdc -> mdc.path("event").asText())
          .containsExactlyInAnyOrder("accepted", "delivered");
      assertThat(fields).map(mdc -> mdc.path("messageId").asText()).containsOnly("say \"81\"");
      assertThat(fields).map(mdc -> mdc.path("correlationId").asText()).containsOnly("order-7");
    });
  }
}
