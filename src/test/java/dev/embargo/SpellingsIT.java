package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Bytes;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Spelling;
import dev.embargo.harness.Wait;
import dev.embargo.message.Zones;
import io.restassured.response.Response;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which people write times and save files, through the running service. */
class SpellingsIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  static Stream<Spelling> inJson() {
    return Spelling.all().stream().filter(Spelling::isJson);
  }

  @ParameterizedTest
  @MethodSource("dev.embargo.harness.Spelling#all")
  void aTimeInAHeaderIsReadAsTheTableSays(Spelling time) {
    String header = time.isStart() ? "x-visible-from" : "x-visible-to";
    Object value = time.value() instanceof Instant instant ? Date.from(instant) : time.value();

    assertRead(time, header, recordOf(AmqpMessage.to("time").header(header, value), time));
  }

  @ParameterizedTest
  @MethodSource("inJson")
  void aTimeInTheBodyIsReadAsTheTableSays(Spelling time) {
    String name = time.isStart() ? "from" : "to";
    String body = "{\"visibility\": {\"%s\": %s}}".formatted(name, time.input());

    assertRead(time, "/visibility/" + name, recordOf(AmqpMessage.to("time").body(body), time));
  }

  @ParameterizedTest
  @MethodSource("inJson")
  void aTimeInARestFieldIsReadAsTheTableSays(Spelling time) {
    String zone = time.zone() == null ? "null" : '"' + time.zone() + '"';
    String request =
        "{\"routingKey\": \"time\", \"payload\": 1, \"zone\": %s, \"%s\": %s}"
            .formatted(zone, restField(time), time.input());

    Response response = sandbox.api().request(request).post("/messages");

    if (time.isRefused()) {
      assertRefusal(time, restField(time), expect(400, response), "detail");
    } else if (!time.isStart() && time.moment() != null && time.moment().isBefore(Instant.now())) {
      assertThat(expect(422, response).path("value").asText()).isEqualTo(time.result());
    } else {
      assertRead(time, restField(time), expect(201, response));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s\n",
        "%s\n%s",
        "\uFEFF%s\r\n%s\r\n",
        "\r\n%s\r\n \t\r\n\r\n%s\r\n\r\n",
        "%s\r%s\r",
        "\uFEFF%s\n\uFEFF%s\n",
        "[%s,%s]",
        "\uFEFF\r\n[\r\n\t%s ,\r\n\r\n\t%s\r\n]\r\n"
      })
  void aBatchMeansTheSameHoweverItWasSaved(String layout) {
    String item = "{\"routingKey\": \"café\", \"delay\": \"1h\", \"payload\": %s}";
    List<String> payloads = List.of("{\"name\": \"Zoë 🙂\"}", "\"a\u2028b\"");
    String file = layout.formatted(payloads.stream().map(item::formatted).toArray());

    JsonNode items =
        expect(200, sandbox.api().request().body(Bytes.utf8(file)).post("/messages/batch"))
            .path("items");

    assertThat(items).hasSameSizeAs(payloads);
    for (int i = 0; i < payloads.size(); i++) {
      String id = items.get(i).required("id").asText();
      assertThat(sandbox.api().get(id).path("routingKey").asText()).isEqualTo("café");
      assertThat(sandbox.api().request().get("/messages/{id}/payload", id).asByteArray())
          .isEqualTo(Bytes.utf8(payloads.get(i)));
    }
  }

  @Test
  void anUnsetStartAndEndLeaveAKeysWindowAsItIs() {
    RestMessage story = RestMessage.to("unset").key("unset");
    String first =
        sandbox.api().schedule(story.with("delay", "1h40m").with("visibleTo", "2100-01-01T00:00Z"));
    String unset = "0001-01-01T00:00:00Z";
    Map<String, String> window = Map.of("visibleFrom", unset, "visibleTo", unset);

    String second =
        sandbox.api().schedule(story.with("visibleFrom", unset).with("visibleTo", unset));
    sandbox.http().patch("/messages/" + second, window).expect(200);

    assertThat(sandbox.api().get(second).path("state").asText()).isEqualTo("scheduled");
    for (String field : window.keySet()) {
      assertThat(sandbox.api().get(second).get(field))
          .isEqualTo(sandbox.api().get(first).get(field));
    }
  }

  @Test
  void healthGivesTheZoneRulesAndNamesAZoneJustIfPostgresDiffers() {
    String finding = sandbox.api().root().get("/q/health/ready").path("checks[0].data.zoneRules");
    Instant january =
        Year.now(ZoneOffset.UTC).plusYears(1).atDay(15).atStartOfDay().toInstant(ZoneOffset.UTC);

    assertThat(finding).startsWith(Zones.version());
    for (String zone : List.of("America/Winnipeg", "America/Vancouver", "Europe/Berlin")) {
      long theirs =
          sandbox
              .database()
              .number(
                  "select date_part('epoch', ?::timestamptz at time zone ?)::bigint",
                  january.toString(),
                  zone);
      long ours =
          january.getEpochSecond()
              + Zones.rules(ZoneId.of(zone)).getOffset(january).getTotalSeconds();
      assertThat(finding.contains(zone)).as("%s in %s", zone, finding).isEqualTo(theirs != ours);
    }
  }

  private static JsonNode recordOf(AmqpMessage message, Spelling time) {
    String id = UUID.randomUUID().toString();
    Map<String, String> filter = Map.of("messageId", id);
    sandbox.broker().publish(message.id(id).header("x-visible-zone", time.zone()));
    Wait.until("a record of " + id, () -> !sandbox.api().list(filter).isEmpty());
    return sandbox.api().list(filter).get(0);
  }

  private static void assertRead(Spelling time, String field, JsonNode record) {
    assertThat(record.path("state").asText().equals("rejected"))
        .as("rejected: %s", record)
        .isEqualTo(time.isRefused());
    if (time.isRefused()) {
      assertRefusal(time, field, record, "reason");
    } else {
      assertThat(record.path(restField(time)).textValue())
          .isEqualTo(time.moment() == null ? null : time.result());
    }
  }

  private static void assertRefusal(Spelling time, String field, JsonNode refusal, String words) {
    assertThat(refusal.path("field").asText()).isEqualTo(field);
    assertThat(refusal.path("value").textValue()).isEqualTo(time.value().toString());
    assertThat(refusal.path(words).asText()).containsSubsequence(time.cause());
  }

  private static String restField(Spelling time) {
    return time.isStart() ? "visibleFrom" : "visibleTo";
  }
}
