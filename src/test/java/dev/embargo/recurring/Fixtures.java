package dev.embargo.recurring;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes schedules as requests, and reads times from replies and arrivals. */
final class Fixtures {
  private Fixtures() {}

  static Map<String, Object> schedule(String routingKey, Object... fields) {
    Map<String, Object> schedule = new HashMap<>(Map.of("message", RestMessage.to(routingKey)));
    for (int i = 0; i < fields.length; i += 2) {
      schedule.put((String) fields[i], fields[i + 1]);
    }
    return schedule;
  }

  static List<Instant> times(JsonNode reply) {
    List<Instant> times = new ArrayList<>();
    reply.required("nextTimes").forEach(time -> times.add(Instant.parse(time.asText())));
    return times;
  }

  static Stream<Instant> dueTimes(Inbox inbox, String routingKey) {
    return inbox.arrivals().stream()
        .filter(one -> one.routingKey().equals(routingKey))
        .map(Arrival::dueAt);
  }
}
