package dev.embargo.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.broker.Delivery;
import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Content;
import dev.embargo.message.Death;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Headers;
import dev.embargo.message.Names;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Instruction;
import jakarta.inject.Singleton;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns an AMQP delivery into an instruction, undoing what our own queues did to it. */
@Singleton
final class DeliveryReader {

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

  Received read(IntakeQueue queue, Delivery delivery) {
    Destination deliveredAs = new Destination(delivery.exchange(), delivery.routingKey());
    boolean detoured = queue.stage() != IntakeQueue.Stage.OWN;
    if (!detoured && deliveredAs.exchange().equals(names.control())) {
      return Marker.decode(delivery.body());
    }
    if (!detoured && delivery.oversized()) {
      return new Received.Oversized();
    }
    Envelope envelope;
    List<Death> deaths;
    Source source;
    Destination cameTo = deliveredAs;
    try {
      envelope = Envelope.decode(delivery.envelope());
      deaths = detoured ? Death.all(envelope.headers()) : List.of();
      source = queue.stage() == IntakeQueue.Stage.RESCUE ? sourceOf(queue, deaths) : queue.source();
      if (delivery.redelivered() || detoured) {
        Death.COUNTERS.forEach(envelope.headers()::remove);
      }
      if (detoured) {
        cameTo = Death.undo(envelope, names::isInternal, deliveredAs);
      }
    } catch (Refusal
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | BufferUnderflowException undecodable) {
      return unkeyed(rejectUndecodable(queue.source(), delivery));
    }
    if (cameTo.exchange().equals(names.control())) {
      // One that expired has not waited for the reader to commit what was ahead of it.
      return deaths.size() == 1 && deaths.getFirst().wasRejected()
          ? Marker.decode(delivery.body())
          : Marker.VOID;
    }
    Arrival arrival =
        new Arrival(
            Objects.requireNonNullElse(source, queue.source()),
            WaysIn.AMQP,
            cameTo.routingKey(),
            envelope,
            delivery.body());
    if (delivery.oversized()) {
      return deaths.stream().anyMatch(death -> wasRecorded(queue, death))
              && queue.stage() == IntakeQueue.Stage.RESCUE
          ? new Received.Oversized()
          : unkeyed(reader.reject(arrival, tooLarge(), true));
    }
    if (source == null) {
      Refusal unknown =
          Refusal.invalid(
              "source", null, "is no longer configured, so its window cannot be read as it meant");
      return unkeyed(reader.reject(arrival, unknown, false));
    }
    return instructed(arrival, cameTo, delivery);
  }

  private Received instructed(Arrival arrival, Destination cameTo, Delivery delivery) {
    Envelope envelope = arrival.envelope();
    boolean hadId = Content.hasMessageId(envelope);
    Instruction instruction = reader.read(arrival);
    if (instruction instanceof Instruction.Schedule message) {
      Refusal loop = Feedback.loop(message, envelope.headers(), cameTo, sources);
      if (loop != null) {
        // Not from the arrival, which can be read only once if a gateway has signed it.
        return unkeyed(message.rejected(loop));
      }
    }
    if (instruction.key() == null) {
      return unkeyed(instruction);
    }
    BigInteger priority = envelope.number(Property.PRIORITY);
    if (!hadId) {
      envelope.remove(Property.MESSAGE_ID);
    }
    return new Received.Instructed(
        instruction, digest(envelope, delivery), priority == null ? null : priority.intValue());
  }

  private static Received unkeyed(Instruction instruction) {
    return new Received.Instructed(instruction, 0, null);
  }

  /** The source whose detour it passed last. */
  private @Nullable Source sourceOf(IntakeQueue queue, List<Death> deaths) {
    for (Death death : deaths) {
      for (Source source : sources.on(queue.source().vhost())) {
        if (death.queue().equals(names.detourOf(source.name()))) {
          return source;
        }
      }
    }
    return null;
  }

  /** The readers after a source's own record an oversized message before they pass it on. */
  private boolean wasRecorded(IntakeQueue queue, Death death) {
    return death.wasRejected()
        && (death.queue().equals(names.rescue()) || sourceOf(queue, List.of(death)) != null);
  }

  private Refusal tooLarge() {
    return new Refusal(
        Refusal.Kind.TOO_LARGE,
        Reason.PARKED,
        "body",
        null,
        "is over the limit of "
            + limits.body()
            + " bytes (embargo.limits.body); the whole message is in queue "
            + names.parked());
  }

  /** The broker may reorder headers when it adds its counters, so they are summed, not joined. */
  private static long digest(Envelope envelope, Delivery delivery) {
    long sum = 0;
    for (Headers.Header header : envelope.headers().entries()) {
      sum +=
          Death.COUNTERS.contains(header.name())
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
