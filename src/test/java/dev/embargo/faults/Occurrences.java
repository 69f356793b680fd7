package dev.embargo.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Recurring schedules that fire every second, each time of which must be in the store once. */
final class Occurrences {
  private static final int SCHEDULES = 5;
  private static final long EVERY_MILLIS = 1_000;
  private static final String STORED =
      """
      select id, starts_at, state, message_id from message_record
      where app_id = ? and starts_at <= ? order by starts_at
      """;

  private final Site site;
  private final Map<String, Long> firstTimes = new HashMap<>();
  private long until;

  Occurrences(Site site, String trial) {
    this.site = site;
    for (int i = 0; i < SCHEDULES; i++) {
      String name = trial + "-schedule-" + i;
      RestMessage message =
          RestMessage.to("recurring." + i).with("properties", Map.of("appId", name));
      JsonNode schedule =
          http()
              .put("/schedules/" + name, Map.of("every", "1s", "missed", "all", "message", message))
              .expect(201);
      firstTimes.put(name, Instant.parse(schedule.at("/nextTimes/0").asText()).toEpochMilli());
    }
  }

  private Http http() {
    return new Http(site.replicas.get(0).url());
  }

  /** Deletes the schedules, once each has stored its times up to now. */
  void end() {
    until = System.currentTimeMillis();
    String ahead =
        "select count(distinct app_id) from timer join scheduled_message using (id)"
            + " where app_id like '%-schedule-_' and starts_at > "
            + until;
    Wait.until("every schedule to be ahead", () -> site.number(ahead) == SCHEDULES);
    firstTimes.keySet().forEach(name -> http().delete("/schedules/" + name));
  }

  /** Returns how many it has checked. */
  int check(Connection store, Arrivals arrivals, Findings findings) throws SQLException {
    int checked = 0;
    for (Map.Entry<String, Long> schedule : firstTimes.entrySet()) {
      long expected = schedule.getValue();
      try (PreparedStatement select = store.prepareStatement(STORED)) {
        select.setString(1, schedule.getKey());
        select.setLong(2, until);
        try (ResultSet row = select.executeQuery()) {
          for (; row.next(); checked++) {
            String messageId = row.getString("message_id");
            long time = row.getLong("starts_at");
            // A time can pass between the saving of a schedule and its reply.
            if (time != expected && time >= schedule.getValue()) {
              findings.add(Breach.WRONG_OCCURRENCES, messageId + " is repeated or follows a gap");
            }
            if (!row.getString("state").equals("delivered")
                || !arrivals.hasSeen(row.getLong("id"))) {
              findings.add(Breach.UNDELIVERED, messageId);
            }
            expected = time + EVERY_MILLIS;
          }
        }
      }
      if (expected <= until) {
        findings.add(Breach.WRONG_OCCURRENCES, schedule.getKey() + " ends too soon");
      }
    }
    return checked;
  }
}
