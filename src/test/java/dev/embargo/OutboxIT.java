package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.ApplicationDatabase;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scheduling with an INSERT in an application's own transaction. */
class OutboxIT {
  @RegisterExtension static final ApplicationDatabase shop = new ApplicationDatabase("shop");
  @RegisterExtension static final ApplicationDatabase billing = new ApplicationDatabase("billing");
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(OutboxIT::withTwoOutboxes);

  private static Replica withTwoOutboxes(Replica replica) {
    billing.readBy(shop.readBy(replica));
    billing.database().execute("ALTER TABLE embargo_outbox RENAME TO outgoing");
    return replica
        .env("EMBARGO_OUTBOXES_BILLING_TABLE", "public.outgoing")
        .env("EMBARGO_OUTBOXES_BILLING_SOURCE", "invoices")
        .env("EMBARGO_SOURCES_INVOICES_EXCHANGE", "amq.topic")
        .env("EMBARGO_SOURCES_INVOICES_TENANT", "accounts");
  }

  @Test
  void aRowLeavesInsideItsWindowWithWhatItsColumnsSay() {
    Inbox inbox = sandbox.broker().inbox("full");
    Instant start = inSeconds(1);
    Instant end = start.plusSeconds(120);

    shop.database()
        .execute(
            """
            INSERT INTO embargo_outbox (routing_key, payload, content_type, visible_from, visible_to,
              message_id, correlation_id, tenant, headers, properties)
            VALUES ('full', '\\x00ff10', 'image/png', ?::timestamptz, ?::timestamptz, 'full', 'order-7',
              'north', '{"city": "Zürich", "tries": 3}', '{"type": "Receipt", "priority": 4}')
            """,
            start.toString(),
            end.toString());

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.at()).isAfterOrEqualTo(start);
    assertThat(arrival.dueAt()).isEqualTo(start);
    assertThat(arrival.header("x-embargo-expires-at")).isEqualTo(end.toEpochMilli());
    assertThat(arrival.body()).containsExactly(0x00, 0xff, 0x10);
    assertThat(arrival.properties().getContentType()).isEqualTo("image/png");
    assertThat(arrival.properties().getCorrelationId()).isEqualTo("order-7");
    assertThat(arrival.properties().getType()).isEqualTo("Receipt");
    assertThat(arrival.properties().getPriority()).isEqualTo(4);
    assertThat(arrival.header("city")).isEqualTo("Zürich");
    assertThat(arrival.header("tries")).isEqualTo(3);
    assertThat(sandbox.api().awaitByMessageId("full", "delivered").path("tenant").asText())
        .isEqualTo("north");
  }

  @Test
  void rowsLeaveInTheOrderOfTheirInsertsAlsoAcrossBatches() {
    Inbox inbox = sandbox.broker().inbox("many");

    shop.database()
        .execute(
            """
            INSERT INTO embargo_outbox (routing_key, payload_text)
            SELECT 'many', 'Zürich ' || n FROM generate_series(0, 4999) n
            """);

    assertThat(inbox.await(5000).stream().map(Arrival::text).toList())
        .isEqualTo(IntStream.range(0, 5000).mapToObj(n -> "Zürich " + n).toList());
  }

  @Test
  void aRowThatIsRolledBackOrWhoseApplicationDiesIsNeverSent() throws SQLException {
    Inbox inbox = sandbox.broker().inbox("undone");
    try (Connection rolledBack = begin(row("undone", "rolled-back"));
        Connection dying = begin(row("undone", "died"))) {
      shop.database().execute(row("undone", "meanwhile"));
      inbox.await("meanwhile");
      rolledBack.rollback();
      dying.abort(Runnable::run);
    }

    shop.database().execute(row("undone", "afterwards"));

    inbox.await("afterwards");
    assertThat(inbox.messageIds()).containsExactly("meanwhile", "afterwards");
  }

  @Test
  void aTransactionThatCommitsAfterLaterRowsHaveLeftIsNotSkipped() throws SQLException {
    Inbox inbox = sandbox.broker().inbox("late");
    try (Connection slow = begin(row("late", "slow"))) {
      shop.database().execute(row("late", "quick"));
      inbox.await("quick");

      slow.commit();
    }

    inbox.await("slow");
    assertThat(inbox.messageIds()).containsExactly("quick", "slow");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          payload_text = NULL                                          | payload_text must be set
          payload = 'also'                                             | both set
          routing_key = NULL                                           | is required
          delay = 'soon'                                               | is not a delay
          visible_from = 'infinity'                                    | is not a time
          visible_from = '2090-01-02Z', visible_to = '2090-01-01Z'     | later than the start
          exchange = 'amq.fanout'                                      | allowed-exchanges
          headers = '[1]'                                              | must be a JSON object
          headers = concat(repeat('{"a":', 2000), 1, repeat('}', 2000))::jsonb | nesting
          properties = '{"colour": "red"}'                             | is not a property
          properties = '{"priority": 300}'                             | priority
          correlation_id = repeat('x', 256)                            | 255 bytes
          conflict = 'keep'                                            | needs a key
          cancel = true                                                | is empty
          """)
  void aBadRowIsRejectedAndItsNeighboursLeave(String fault, String reason) {
    Inbox inbox = sandbox.broker().inbox("mixed");
    String id = Integer.toHexString(fault.hashCode());

    shop.database()
        .execute(
            row("mixed", "before-" + id)
                + row("mixed", id)
                + row("mixed", "after-" + id)
                + "UPDATE embargo_outbox SET %s WHERE message_id = '%s'".formatted(fault, id));

    assertThat(sandbox.api().awaitByMessageId(id, "rejected").path("reason").asText())
        .contains(reason);
    inbox.await("after-" + id);
    assertThat(inbox.messageIds()).containsExactly("before-" + id, "after-" + id);
    shop.awaitEmptyOutbox();
  }

  @Test
  void aRowThatIsTooLargeStaysParkedInItsTableUntilItIsMended() {
    Inbox inbox = sandbox.broker().inbox("large");
    String token =
        shop.database()
            .column(
                """
                INSERT INTO embargo_outbox (routing_key, message_id, payload_text)
                VALUES ('large', 'large', repeat('x', 16 * 1024 * 1024 + 1)) RETURNING token
                """)
            .get(0);
    shop.database().execute(row("large", "small"));

    JsonNode record = sandbox.api().awaitByMessageId(token, "rejected");
    assertThat(inbox.awaitOne().messageId()).isEqualTo("small");
    assertThat(record.path("reason").asText()).contains("embargo.limits.body", "parked");
    Wait.untilAsserted(() ->
        assertThat(shop.database().column("SELECT id FROM embargo_outbox WHERE parked"))
            .containsExactly(record.path("value").asText()));

    shop.database()
        .execute("UPDATE embargo_outbox SET payload_text = 'less', parked = false WHERE parked");

    assertThat(inbox.await("large").text()).isEqualTo("less");
  }

  @Test
  void keysReplaceKeepAndCancelInTheOrderOfTheRows() {
    shop.database()
        .execute(
            """
            INSERT INTO embargo_outbox (routing_key, payload_text, delay, message_id, key, version, conflict)
            VALUES ('keyed', '', '1h', 'first',  'cart-1', 1,    NULL),
                   ('keyed', '', '2h', 'second', 'cart-1', 3,    NULL),
                   ('keyed', '', '3h', 'older',  'cart-1', 2,    NULL),
                   ('keyed', '', '1h', 'kept',   'cart-2', NULL, 'keep'),
                   ('keyed', '', '1h', 'again',  'cart-2', NULL, 'keep'),
                   ('keyed', '', NULL, 'undone', 'cart-3', NULL, NULL);
            INSERT INTO embargo_outbox (key, cancel) VALUES ('cart-3', true)
            """);

    sandbox.api().awaitByMessageId("undone", "cancelled");
    sandbox.api().awaitByMessageId("first", "replaced");
    assertThat(scheduledUnderKeys()).containsExactlyInAnyOrder("second", "kept");

    shop.database().execute("INSERT INTO embargo_outbox (key, cancel) VALUES ('cart-1', true)");

    sandbox.api().awaitByMessageId("second", "cancelled");
    assertThat(scheduledUnderKeys()).containsExactly("kept");
  }

  private static List<String> scheduledUnderKeys() {
    return sandbox.api().list(Map.of("routingKey", "keyed", "state", "scheduled")).stream()
        .map(record -> record.path("messageId").asText())
        .toList();
  }

  @Test
  void anUnreachableOutboxStopsNothingElseAndIsReadOnceItIsBack() {
    Inbox inbox = sandbox.broker().inbox("outage");
    try (Fault down = billing.link().refuse()) {
      Wait.untilAsserted(() -> assertThat(outboxHealth()).startsWith("down: outbox billing"));
      billing.database().execute(row("outage", "invoice").replace("embargo_outbox", "outgoing"));
      assertTheOtherWaysInWork(inbox, "refused");
    }
    inbox.await("invoice");
    Wait.untilAsserted(() -> assertThat(outboxHealth()).isEqualTo("up"));
    try (Fault partition = billing.link().silence()) {
      assertTheOtherWaysInWork(inbox, "silent");
    }

    assertThat(sandbox.api().awaitByMessageId("invoice", "delivered").path("tenant").asText())
        .isEqualTo("accounts");
  }

  private static void assertTheOtherWaysInWork(Inbox inbox, String id) {
    shop.database().execute(row("outage", id + "-row"));
    sandbox.broker().publish(AmqpMessage.to("outage").id(id).header("x-schedule-key", id));
    inbox.await(id + "-row");
    inbox.await(id);
    assertThat(sandbox.api().root().get("/q/health/ready").statusCode()).isEqualTo(200);
  }

  private static String outboxHealth() {
    return sandbox.api().root().get("/q/health/ready").path("checks[0].data.outboxes");
  }

  private static String row(String routingKey, String messageId) {
    return "INSERT INTO embargo_outbox (routing_key, message_id, payload_text) VALUES ('%s', '%s', '');"
        .formatted(routingKey, messageId);
  }

  private static Connection begin(String sql) throws SQLException {
    Connection connection = shop.database().connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }
}
