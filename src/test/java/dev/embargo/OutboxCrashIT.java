package dev.embargo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.ApplicationDatabase;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Program;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A move has two commits, first in Embargo's database and then in the application's. */
class OutboxCrashIT {
  @RegisterExtension static final ApplicationDatabase shop = new ApplicationDatabase("store");
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(shop::readBy);

  private static final int ROWS = 100;

  /** Lets a test stop the second commit, by blocking writes to the table {@code gate}. */
  @BeforeAll
  static void putAGateBeforeTheCommitOfADelete() {
    shop.database()
        .execute(
            """
            CREATE TABLE gate ();
            CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
              AS $$ BEGIN DELETE FROM gate; RETURN NULL; END $$;
            CREATE CONSTRAINT TRIGGER at_commit AFTER DELETE ON embargo_outbox
              INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pass_gate()
            """);
  }

  @Test
  void losingTheApplicationsDatabaseBetweenTheCommitsDoublesNothing() {
    try (Fault gate = shop.database().blockWrites("gate")) {
      insertRows("lost");
      shop.database().awaitBlockedWriter();
      assertThat(records("lost")).hasSize(ROWS);
      abortTheCommitAtTheGate();
    }

    assertEachRowWasTakenInOnce("lost");
  }

  @Test
  void aKillBetweenTheCommitsDoublesNothing() {
    try (Fault gate = shop.database().blockWrites("gate")) {
      insertRows("killed");
      shop.database().awaitBlockedWriter();
      assertThat(records("killed")).hasSize(ROWS);
      sandbox.service().kill();
      abortTheCommitAtTheGate();
    }
    assertThat(shop.database().number("SELECT count(*) FROM embargo_outbox")).isEqualTo(ROWS);

    sandbox.service().start();

    assertEachRowWasTakenInOnce("killed");
  }

  @Test
  void everyOrderIsShippedExactlyOnceThoughTheServiceIsKilledInIntakeAndInRelease() {
    shop.run("examples/inbox/shop.sql");
    Inbox published = sandbox.broker().inbox("order.ship");
    try (Program shipping =
        Program.python(sandbox.broker(), "examples/inbox/ship_orders.py")
            .env("DATABASE_URL", shop.uri())
            .start()) {
      sandbox.broker().awaitConsumer("shipping");

      try (Fault beforeTheFirstCommit = sandbox.database().blockWrites("scheduled_message")) {
        placeOrders(1, ROWS);
        Wait.until("rows in the service's hands", OutboxCrashIT::rowsAreBeingMoved);
        sandbox.service().kill();
      }
      try (Fault beforeTheOutcome = sandbox.database().blockWrites("outcome")) {
        sandbox.service().launch();
        published.await(1);
        sandbox.service().kill();
      }
      sandbox.service().start();
      Map<String, String> delivered = Map.of("routingKey", "order.ship", "state", "delivered");
      Wait.untilAsserted(() -> assertThat(sandbox.api().list(delivered)).hasSize(ROWS));

      // The last order queues behind every copy, so once it is shipped they have all been handled.
      placeOrders(ROWS + 1, ROWS + 1);
      Wait.untilAsserted(
          () -> assertThat(shipments()).as(shipping.output()).contains("" + (ROWS + 1)));
      assertThat(shipments())
          .isEqualTo(IntStream.rangeClosed(1, ROWS + 1).mapToObj(Integer::toString).toList());
      assertThat(published.await(ROWS + 2)).as("copies").hasSizeGreaterThan(ROWS + 1);
    }
  }

  private static void placeOrders(int first, int last) {
    shop.database()
        .execute(
            "DO $$ BEGIN FOR n IN %d..%d LOOP CALL place_order(n, '200ms'); END LOOP; END $$"
                .formatted(first, last));
  }

  private static boolean rowsAreBeingMoved() {
    return shop.database().number("SELECT count(*) FROM embargo_outbox WHERE xmax::text <> '0'")
        > 0;
  }

  private static List<String> shipments() {
    return shop.database().column("SELECT order_id FROM shipments ORDER BY order_id");
  }

  /** Half have a key and a delay, which a second intake would replace and postpone. */
  private static void insertRows(String routingKey) {
    shop.database()
        .execute(
            """
            INSERT INTO embargo_outbox (routing_key, payload_text, delay, key)
            SELECT ?, n, '1h', CASE WHEN n % 2 = 0 THEN concat(?::text, n) END FROM generate_series(1, ?) n
            """,
            routingKey, routingKey, ROWS);
  }

  private static void abortTheCommitAtTheGate() {
    assertThat(
            shop.database()
                .column(
                    """
                    SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
                    WHERE datname = current_database() AND wait_event_type = 'Lock'
                    """))
        .containsExactly("t");
  }

  private static void assertEachRowWasTakenInOnce(String routingKey) {
    shop.awaitEmptyOutbox();
    assertThat(records(routingKey))
        .hasSize(ROWS)
        .allSatisfy(record -> {
          assertThat(record.path("state").asText()).isEqualTo("scheduled");
          assertThat(record.path("repeats").asInt()).isZero();
        });
  }

  private static List<JsonNode> records(String routingKey) {
    return sandbox.api().list(Map.of("routingKey", routingKey));
  }
}
