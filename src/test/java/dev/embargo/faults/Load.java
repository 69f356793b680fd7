package dev.embargo.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Wait;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A producer for each way in. */
final class Load implements AutoCloseable {
  private final Ledger ledger;
  private final Random random;
  private final Map<Way, Producer> producers = new EnumMap<>(Way.class);

  Load(Site site, Ledger ledger, Findings findings, long seed) {
    this.ledger = ledger;
    this.random = new Random(seed);
    Map.<Way, Sender>of(
            Way.AMQP,
            new AmqpSender(site::connectToBroker, Broker.INTAKE, ledger.trial),
            Way.GATEWAY,
            new AmqpSender(site::connectToGateway, Broker.OUTBOUND, ledger.trial),
            Way.REST,
            new RestSender(site, ledger.trial, findings),
            Way.OUTBOX,
            new OutboxSender(site, ledger.trial))
        .forEach((way, sender) -> producers.put(way, new Producer(way, sender, ledger, seed)));
    producers.values().forEach(Producer::start);
  }

  void setRate(int perSecond) {
    producers.values().forEach(producer -> producer.setTotalRate(perSecond));
  }

  /** Sends further messages with the next batch. */
  List<Item> send(int count, Kind kind, Way way) {
    List<Item> items = Stream.generate(() -> ledger.add(kind, way, random)).limit(count).toList();
    items.forEach(item -> producers.get(way).include(Step.schedule(item)));
    Wait.until("a reply to " + kind, () -> items.stream().allMatch(i -> i.acknowledgedAt != 0));
    return items;
  }

  void cancel(List<Item> items) {
    items.forEach(item -> producers.get(item.way).include(Step.cancel(item)));
    Wait.until("the cancels to be sent", () -> items.stream().allMatch(item -> item.withdrawn));
  }

  /** Begins no batch until the block ends. */
  Fault holdBack() {
    List<Fault> pauses = producers.values().stream().map(Producer::pause).toList();
    return () -> pauses.forEach(Fault::close);
  }

  /** The same, and returns once the batches in hand have their replies. */
  Fault pause() {
    Fault pause = holdBack();
    Wait.until("idle producers", () -> producers.values().stream().noneMatch(Producer::isSending));
    return pause;
  }

  Item lastProbe(Way way) {
    return IntStream.iterate(ledger.size() - 1, number -> number - 1)
        .mapToObj(ledger::get)
        .filter(item -> item.kind == Kind.PROBE && item.way == way)
        .findFirst()
        .orElseThrow();
  }

  void awaitArrivalOfAllSentBy(long moment) {
    Wait.untilAsserted(() ->
        assertThat(ledger.firstOpen().filter(item -> item.sentAt <= moment))
            .as("a message that has not arrived")
            .isEmpty());
  }

  @Override
  public void close() {
    producers.values().forEach(Producer::close);
  }
}
