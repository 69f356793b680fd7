package dev.embargo.transfer;

import static dev.embargo.harness.Servers.setting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Cli;
import dev.embargo.harness.Database;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cells on databases of their own, behind the exchanges that {@code embargo cells} declares. */
class CellsIT {
  private static final int KEYS = 60;
  private static final int HOUR = 3_600_000;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  private record Cell(String prefix, Database database, Replica service) {
    List<String> where(String column, String condition) {
      return database.column("select " + column + " from message_record where " + condition);
    }
  }

  private final List<Cell> cells = new ArrayList<>();

  @AfterEach
  void removeCells() {
    for (Cell cell : cells) {
      cell.service().discard();
      cell.database().drop();
    }
  }

  @Test
  void cellsShareTheWorkSurviveEachOtherAndCanBeAdded() {
    IntStream.rangeClosed(1, 3).forEach(this::launch);
    for (Cell cell : cells) {
      cell.service().awaitReady();
      sandbox.broker().awaitConsumer(cell.prefix() + ".intake");
    }
    declare("embargo.cell2", "embargo.cell1");

    aKeyMeetsInOneCellWhateverItsRoutingKeys();
    anAddedCellMovesNoKeyAndNoCancelIsMissed();
    theCommandLineAsksAllCells();
    aCellWithoutItsDatabaseDelaysNoOther();
  }

  private void aKeyMeetsInOneCellWhateverItsRoutingKeys() {
    publish(i -> keyed("first." + i, i).header("x-delay", HOUR));
    publish(i -> keyed("second." + i, i));
    publish(i -> AmqpMessage.to("plain." + i).header("x-delay", HOUR));

    awaitCount(KEYS, "state = 'replaced' and routing_key like 'first.%'");
    awaitCount(KEYS, "state = 'scheduled' and routing_key like 'second.%'");
    awaitCount(KEYS, "state = 'scheduled' and routing_key like 'plain.%'");
    for (Cell cell : cells.subList(0, 2)) {
      assertThat(cell.where("id", "routing_key like 'second.%'")).hasSizeGreaterThan(KEYS / 5);
      assertThat(cell.where("id", "routing_key like 'plain.%'")).hasSizeGreaterThan(KEYS / 5);
    }
    assertThat(everywhere("id", "true")).doesNotHaveDuplicates();
  }

  private void anAddedCellMovesNoKeyAndNoCancelIsMissed() {
    Cell added = cells.get(2);
    declare(added.prefix());
    publish(i -> keyed("third." + i, i));
    publish(i -> AmqpMessage.to("more." + i).header("x-delay", HOUR));

    awaitCount(KEYS, "state = 'replaced' and routing_key like 'second.%'");
    awaitCount(KEYS, "routing_key like 'more.%'");
    assertThat(added.where("routing_key", "true"))
        .isNotEmpty()
        .allMatch(key -> key.startsWith("more."));

    // Now a third of the keys belong to a cell that does not hold their messages.
    declare(added.prefix(), "--share-keys");
    publish(i -> keyed("fresh." + i, KEYS + i).header("x-delay", HOUR));
    awaitCount(KEYS, "routing_key like 'fresh.%'");
    assertThat(added.where("id", "key is not null")).isNotEmpty();
    publish(i -> AmqpMessage.to("cancel." + i).header("x-schedule-cancel", "key-" + i));
    awaitCount(KEYS, "state = 'cancelled' and routing_key like 'third.%'");
  }

  private void theCommandLineAsksAllCells() {
    assertThat(all().run("list", "--state=scheduled", "--limit=1000", "--json").expect(0).json())
        .hasSize(3 * KEYS);
    String id = cells.get(2).where("id", "state = 'scheduled'").get(0);
    assertThat(all().run("cancel", id).expect(0).out()).contains(id + " is cancelled");
  }

  private void aCellWithoutItsDatabaseDelaysNoOther() {
    Inbox inbox = sandbox.broker().inbox("more.#");
    List<String> ofTheLost = cells.get(0).where("routing_key", "routing_key like 'more.%'");
    Set<String> others =
        Set.copyOf(
            IntStream.range(0, KEYS)
                .mapToObj(i -> "more." + i)
                .filter(key -> !ofTheLost.contains(key))
                .toList());
    try (var outage = cells.get(0).service().databaseLink().refuse()) {
      Instant start = Wait.inSeconds(1);
      publish(i -> AmqpMessage.to("more." + i).id("more." + i).visibleFrom(start));

      inbox.awaitAll(others);
      assertThat(inbox.messageIds()).doesNotContainAnyElementsOf(ofTheLost);
      assertThat(all().run("list", "--json").expect(3).json()).isNotEmpty();
    }
    inbox.awaitAll(Set.copyOf(ofTheLost));
  }

  private void launch(int number) {
    String prefix = "embargo.cell" + number;
    Database database = new Database("cell" + number + "_" + ProcessHandle.current().pid());
    Replica service =
        new Replica("CellsIT-" + number, database, sandbox.broker())
            .behindProxies()
            .env("EMBARGO_CELL", Integer.toString(number))
            .env("EMBARGO_PREFIX", prefix)
            .env("EMBARGO_SOURCES_INTAKE_TARGET_EXCHANGE", "embargo.outbound");
    cells.add(new Cell(prefix, database, service.launch()));
  }

  private static void declare(String... arguments) {
    String url =
        "amqp://%s:%s@%s:%s/%s"
            .formatted(
                setting("RABBITMQ_USERNAME"),
                setting("RABBITMQ_PASSWORD"),
                setting("RABBITMQ_HOST"),
                setting("RABBITMQ_PORT"),
                sandbox.broker().virtualHost());
    List<String> command = new ArrayList<>(List.of("cells"));
    command.addAll(List.of(arguments));
    new Cli(Map.of("EMBARGO_BROKER_URL", url)).run(command.toArray()).expect(0);
  }

  private Cli all() {
    return Cli.of(cells.stream().map(Cell::service).toArray(Replica[]::new));
  }

  private static AmqpMessage keyed(String routingKey, int number) {
    return AmqpMessage.to(routingKey).header("x-schedule-key", "key-" + number);
  }

  private static void publish(IntFunction<AmqpMessage> messages) {
    sandbox
        .broker()
        .publish(
            IntStream.range(0, KEYS)
                .mapToObj(messages)
                .map(message -> message.via("embargo.cells"))
                .toList());
  }

  private List<String> everywhere(String column, String condition) {
    return cells.stream().flatMap(cell -> cell.where(column, condition).stream()).toList();
  }

  private void awaitCount(int count, String condition) {
    Wait.untilAsserted(() -> assertThat(everywhere("id", condition)).as(condition).hasSize(count));
  }
}
