package dev.embargo.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.broker.Delivery;
import dev.embargo.config.Limits;
import dev.embargo.config.Names;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Content;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Headers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.WaysIn;
import jakarta.inject.Singleton;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns an AMQP delivery into an instruction, undoing what our own queues did to it. */
@Singleton
final class DeliveryReader {
  private static final List<String> COUNTERS = List.of("x-delivery-count", "x-acquired-count");
  private static final String DEATHS = "x-death";

  private final ArrivalReader reader;
  private final Sources sources;
  private final Limits limits;
  private final Names names;

  DeliveryReader(ArrivalReader reader, Sources sources, Limits limits, Names names) {
    this.reader = reader;
    this.sources = sources;
    this.limits = limits;
    this.names = names;
  }

  /** An instruction, and for a keyed one a digest that is the same on every redelivery. */
  record Read(Instruction instruction, long digest) {}

  Read read(Source source, Delivery delivery, boolean detoured) {
    Envelope envelope;
    String exchange = delivery.exchange();
    try {
      envelope = Envelope.decode(delivery.envelope());
      if (delivery.redelivered() || detoured) {
        COUNTERS.forEach(envelope.headers()::remove);
      }
      if (detoured) {
        exchange = undoDetour(envelope, names.queueOf(source.name()), exchange);
      }
    } catch (Refusal
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | BufferUnderflowException undecodable) {
      return new Read(rejectUndecodable(source, delivery), 0);
    }
    Arrival arrival =
        new Arrival(source, WaysIn.AMQP, delivery.routingKey(), envelope, delivery.body());
    if (delivery.oversized()) {
      Refusal refusal =
          new Refusal(
              Refusal.Kind.TOO_LARGE,
              Reason.PARKED,
              "body",
              null,
              "is over the limit of "
                  + limits.body()
                  + " bytes (embargo.limits.body); the whole message is in queue "
                  + names.parked());
      return new Read(reader.reject(arrival, refusal, true), 0);
    }
    boolean hadId = Content.hasMessageId(envelope);
    Instruction instruction = reader.read(arrival);
    if (instruction instanceof Instruction.Schedule schedule
        && isOwnOutput(schedule, envelope, new Destination(exchange, delivery.routingKey()))) {
      Refusal loop =
          Refusal.invalid(
              Reason.LOOP,
              "exchange",
              exchange,
              "is bound to the intake, so Embargo's own output came back in a loop; remove that binding");
      return new Read(reader.reject(arrival, loop, false), 0);
    }
    if (instruction.key() == null) {
      return new Read(instruction, 0);
    }
    if (!hadId) {
      envelope.remove(Property.MESSAGE_ID);
    }
    return new Read(instruction, digest(envelope, delivery));
  }

  /** The broker may reorder headers when it adds its counters, so they are summed, not joined. */
  private static long digest(Envelope envelope, Delivery delivery) {
    long sum = 0;
    for (Headers.Header header : envelope.headers().entries()) {
      sum +=
          COUNTERS.contains(header.name())
              ? 0
              : Fingerprint.digest(header.name().getBytes(UTF_8), header.value().encoded())
                  .getLong();
    }
    envelope.headers().entries().clear();
    return sum
        + Fingerprint.digest(
                envelope.encode(), delivery.routingKey().getBytes(UTF_8), delivery.body())
            .getLong();
  }

  /** A consumer that resubmits publishes to the source's exchange, or at least asks for a delay. */
  private boolean isOwnOutput(
      Instruction.Schedule schedule, Envelope envelope, Destination cameTo) {
    if (envelope.headers().get(OwnHeaders.ID) == null) {
      return false;
    }
    if (cameTo.exchange().equals(schedule.source().exchange())) {
      return cameTo.equals(schedule.addressing().destination());
    }
    return cameTo.exchange().equals(schedule.addressing().destination().exchange())
        || (schedule.window().delay() == 0 && sources.allows(schedule.source(), cameTo.exchange()));
  }

  /** Restores the TTL, removes the traces of dead-lettering, and returns the original exchange. */
  private static String undoDetour(Envelope envelope, String queue, String exchange) {
    Headers headers = envelope.headers();
    FieldValue deaths = headers.get(DEATHS);
    List<FieldValue> others = new ArrayList<>();
    String original = exchange;
    for (FieldValue death : deaths == null ? List.<FieldValue>of() : deaths.children()) {
      Headers entry = death.table();
      if (!queue.equals(entry.scalar("queue"))) {
        others.add(death);
        continue;
      }
      if (entry.scalar("original-expiration") instanceof String ttl) {
        envelope.setText(Property.EXPIRATION, ttl);
      }
      original = Objects.toString(entry.scalar("exchange"), original);
    }
    if (others.isEmpty()) {
      headers.remove(DEATHS);
    } else {
      headers.put(DEATHS, FieldValue.ofArray(others));
    }
    for (String prefix : List.of("x-first-death-", "x-last-death-")) {
      if (queue.equals(headers.scalar(prefix + "queue"))) {
        Stream.of("queue", "reason", "exchange").forEach(part -> headers.remove(prefix + part));
      }
    }
    return original;
  }

  private Instruction rejectUndecodable(Source source, Delivery delivery) {
    Instruction.Reject bare =
        reader.reject(
            new Arrival(
                source, WaysIn.AMQP, delivery.routingKey(), new Envelope(), delivery.body()),
            Envelope.undecodable(),
            delivery.oversized());
    Content whole =
        new Content(
            delivery.envelope(), delivery.body(), bare.content().messageId(), null, null, null);
    return new Instruction.Reject(
        bare.wayIn(), bare.addressing(), whole, bare.refusal(), bare.parked());
  }
}
