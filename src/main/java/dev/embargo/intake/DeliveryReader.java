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
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.util.List;

/** Turns an AMQP delivery into an instruction, undoing what our own queues did to it. */
@Singleton
final class DeliveryReader {
  private static final List<String> COUNTERS = List.of("x-delivery-count", "x-acquired-count");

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

  Reading read(IntakeQueue queue, Delivery delivery) {
    if (!queue.isDetour() && delivery.exchange().equals(names.control())) {
      return Marker.decode(delivery.body());
    }
    if (!queue.isDetour() && delivery.oversized()) {
      return new Reading.Oversized();
    }
    Source source = queue.source();
    Envelope envelope;
    Destination cameTo = new Destination(delivery.exchange(), delivery.routingKey());
    try {
      envelope = Envelope.decode(delivery.envelope());
      if (delivery.redelivered() || queue.isDetour()) {
        COUNTERS.forEach(envelope.headers()::remove);
      }
      if (queue.isDetour()) {
        List<Death> deaths = Death.all(envelope.headers());
        cameTo = Death.undo(envelope, List.of(names.queueOf(source.name())), cameTo);
        if (cameTo.exchange().equals(names.control())) {
          // One that expired has not waited for the reader to commit what was ahead of it.
          return deaths.size() == 1 && deaths.get(0).wasRejected()
              ? Marker.decode(delivery.body())
              : Marker.VOID;
        }
      }
    } catch (Refusal
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | BufferUnderflowException undecodable) {
      return unkeyed(rejectUndecodable(source, delivery));
    }
    Arrival arrival =
        new Arrival(source, WaysIn.AMQP, cameTo.routingKey(), envelope, delivery.body());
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
      return unkeyed(reader.reject(arrival, refusal, true));
    }
    boolean hadId = Content.hasMessageId(envelope);
    Instruction instruction = reader.read(arrival);
    if (instruction instanceof Instruction.Schedule schedule
        && isOwnOutput(schedule, envelope, cameTo)) {
      Refusal loop =
          Refusal.invalid(
              Reason.LOOP,
              "exchange",
              cameTo.exchange(),
              "is bound to the intake, so Embargo's own output came back in a loop; remove that binding");
      return unkeyed(reader.reject(arrival, loop, false));
    }
    if (instruction.key() == null) {
      return unkeyed(instruction);
    }
    BigInteger stated = envelope.number(Property.PRIORITY);
    int priority = stated == null ? -1 : stated.intValue();
    if (!hadId) {
      envelope.remove(Property.MESSAGE_ID);
    }
    return new Reading.Instructed(instruction, digest(envelope, delivery), priority);
  }

  private static Reading unkeyed(Instruction instruction) {
    return new Reading.Instructed(instruction, 0, -1);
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
