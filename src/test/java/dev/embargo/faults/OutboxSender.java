package dev.embargo.faults;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Inserts rows into an application's outbox, a batch per transaction. */
final class OutboxSender implements Sender {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String INSERT =
      """
      insert into embargo_outbox (routing_key, key, cancel, message_id, visible_from, visible_to,
                                  delay, headers, properties, payload)
      select r->>'routingKey', r->>'key', (r->>'cancel')::boolean, r->>'messageId',
             (r->>'visibleFrom')::timestamptz, (r->>'visibleTo')::timestamptz, r->>'delay',
             r->'headers', r->'properties', decode(r->>'body', 'base64')
      from jsonb_array_elements(?::jsonb) r
      """;

  private final Site site;
  private final String trial;
  private volatile Connection connection;

  OutboxSender(Site site, String trial) {
    this.site = site;
    this.trial = trial;
  }

  @Override
  public List<Step> send(List<Step> steps) {
    try {
      if (connection == null) {
        connection = site.connectToApplication();
      }
      try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
        insert.setString(1, JSON.valueToTree(steps.stream().map(this::row).toList()).toString());
        insert.execute();
      }
      return steps;
    } catch (SQLException unknownOutcome) {
      close();
      return List.of();
    }
  }

  private Map<String, Object> row(Step step) {
    Map<String, Object> row = step.fields(trial);
    row.put("cancel", step.cancel());
    if (!step.cancel()) {
      row.put("body", Base64.getEncoder().encodeToString(step.item().body()));
    }
    return row;
  }

  @Override
  public void close() {
    try (Connection open = connection) {
      connection = null;
    } catch (SQLException alreadyGone) {
      // Which is all that was wanted.
    }
  }
}
