package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A .NET producer's message, whose window is in its JSON body and nowhere else. */
class StoryIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private static final String START = "2030-01-03T09:00:00Z";
  private static final String END = "2030-01-10T09:00:00Z";

  @Test
  void arrivesInsideItsWindowByteForByteWithItsIds() throws IOException {
    Inbox inbox = sandbox.broker().inbox("story_sent");
    Instant start = inSeconds(3);
    Instant end = start.plusSeconds(120);
    String story = story().replace(START, start.toString()).replace(END, end.toString());
    String messageId = "0f8fad5bd9cb469fa16570867728950e";
    String correlationId = "7c9e6679742540de944be07fc1f90ae7";

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("story_sent")
                .body(story)
                .id(messageId)
                .properties(p -> p.correlationId(correlationId)));

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.at()).isAfterOrEqualTo(start).isBefore(end);
    assertThat(arrival.exchange()).isEqualTo("embargo.outbound");
    assertThat(arrival.body()).isEqualTo(story.getBytes(UTF_8));
    assertThat(arrival.messageId()).isEqualTo(messageId);
    assertThat(arrival.properties().getCorrelationId()).isEqualTo(correlationId);
    assertThat(arrival.properties().getContentType()).isNull();
    sandbox.api().awaitByMessageId(messageId, "delivered");
  }

  @Test
  void hasTheSameWindowWithFieldNamesInPascalCase() throws IOException {
    String story =
        story()
            .replace("\"visibility\"", "\"Visibility\"")
            .replace("\"from\"", "\"From\"")
            .replace("\"to\"", "\"To\"");
    Instant start = inSeconds(3600);
    Instant end = inSeconds(7200);

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("story_pascal")
                .id("pascal")
                .body(story.replace(START, start.toString()).replace(END, end.toString())));

    JsonNode record = sandbox.api().awaitByMessageId("pascal", "scheduled");
    assertThat(Instant.parse(record.path("visibleFrom").asText())).isEqualTo(start);
    assertThat(Instant.parse(record.path("visibleTo").asText())).isEqualTo(end);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"storyId\":1,\"visibility\":null}", "{\"storyId\":1}"})
  void isDueAtOnceWithoutAVisibility(String story) {
    Inbox inbox = sandbox.broker().inbox("story_plain");

    sandbox.broker().publish(AmqpMessage.to("story_plain").body(story));

    assertThat(inbox.awaitOne().text()).isEqualTo(story);
  }

  private static String story() throws IOException {
    try (InputStream in = StoryIT.class.getResourceAsStream("/story.json")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
