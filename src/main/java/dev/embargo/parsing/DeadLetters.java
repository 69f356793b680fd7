package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.BackOffPlan;
import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Death;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Ending;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Headers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Reads what arrives at a source with a back-off: a message that a queue has dead-lettered. */
final class DeadLetters {
  /** The message is not addressed to Embargo, so it can neither cancel nor choose a target. */
  private static final Set<DirectiveName> NOT_READ =
      Set.copyOf(
          EnumSet.complementOf(
              EnumSet.of(DirectiveName.END, DirectiveName.ZONE, DirectiveName.TENANT)));

  private static final int HIGHEST_ATTEMPT = 1_000_000;

  private final Sources sources;
  private final Limits limits;

  DeadLetters(Sources sources, Limits limits) {
    this.sources = sources;
    this.limits = limits;
  }

  /**
   * States a dead letter's first destination and its end. Any other arrival is returned as it is.
   */
  Arrival opened(Arrival arrival) {
    if (arrival.source().backOff() == null) {
      return arrival;
    }
    Headers headers = arrival.envelope().headers();
    Map<DirectiveName, Object> fields = new EnumMap<>(DirectiveName.class);
    Set<DirectiveName> overridden = EnumSet.copyOf(NOT_READ);
    overridden.addAll(arrival.overridden());
    Death death = Death.latest(headers);
    if (death != null) {
      Destination was = publishedTo(death);
      fields.put(DirectiveName.ROUTING_KEY, was.routingKey());
      fields.put(
          DirectiveName.EXCHANGE,
          wasSentAlone(death) && headers.scalar(OwnHeaders.EXCHANGE) instanceof String first
              ? first
              : was.exchange());
    }
    // An edit may have moved the end that the message itself still states.
    if (headers.get(OwnHeaders.ID) != null
        && overridden.add(DirectiveName.END)
        && headers.scalar(OwnHeaders.EXPIRES_AT) instanceof Long end) {
      fields.put(DirectiveName.END, Instant.ofEpochMilli(end));
    }
    fields.putAll(arrival.fields());
    return arrival.opened(arrival.source(), fields, overridden);
  }

  /** The next attempt. The arrival stays as it is, so that a rejected one can be read again. */
  Instruction.Schedule read(Arrival opened, Directives directives, BackOffPlan plan) {
    Death death = Death.latest(opened.envelope().headers());
    if (death == null) {
      throw Refusal.invalid(
          Reason.NO_DEAD_LETTER,
          "x-death",
          null,
          "is missing, so there is no queue to return the message to");
    }
    Source source = opened.source();
    String queue =
        sources.checkedQueue(
            plan.queues(), death.queue(), "embargo.sources." + source.name() + ".queues");
    Addressing addressing =
        new Addressing(
            source.vhost(),
            source.name(),
            directives.tenant(source),
            null,
            null,
            null,
            new Destination(
                Objects.requireNonNull(directives.text(DirectiveName.EXCHANGE)),
                Objects.requireNonNull(directives.text(DirectiveName.ROUTING_KEY))),
            queue);
    int attempt = attempt(death, opened.envelope().headers());
    Envelope envelope = Envelope.decode(opened.envelope().encode());
    Death.undo(envelope, queue::equals, addressing.destination());
    Death.COUNTERS.forEach(envelope.headers()::remove);
    envelope.headers().put(OwnHeaders.ATTEMPT, FieldValue.of(attempt + 1));
    limits.check(envelope, opened.body().length);

    OptionalLong wait =
        death.isByAConsumer()
            ? plan.waitAfter(attempt, ThreadLocalRandom.current())
            : OptionalLong.empty();
    StatedWindow stated = directives.window(source.zone());
    boolean hadId = Content.hasMessageId(envelope);
    Content content = Content.of(envelope, opened.body());
    return new Instruction.Schedule(
        opened.wayIn(),
        null,
        source,
        addressing,
        stated.statesStart() ? stated : new StatedWindow(null, wait.orElse(0), false, stated.end()),
        content,
        hadId ? fingerprint(addressing, content, envelope, death, attempt) : null,
        false,
        null,
        wait.isPresent() ? null : failure(death));
  }

  /** A number that came by another way was copied from another queue's message. */
  private int attempt(Death death, Headers headers) {
    return wasSentAlone(death) && headers.scalar(OwnHeaders.ATTEMPT) instanceof Long number
        ? Math.clamp(number, 1, HIGHEST_ATTEMPT)
        : 1;
  }

  private boolean wasSentAlone(Death death) {
    return publishedTo(death).exchange().equals(sources.names().direct());
  }

  private static Destination publishedTo(Death death) {
    return death.publishedTo(new Destination("", death.queue()));
  }

  /** The field names the queue, so that each queue's failures are a group of their own. */
  private static Ending failure(Death death) {
    String field = "queue " + death.queue();
    return death.isByAConsumer()
        ? new Ending(
            State.FAILED,
            Reason.CONSUMER_REJECTED,
            "A consumer of " + field + " rejected it after the last wait.",
            field,
            null,
            false)
        : new Ending(
            State.FAILED,
            Reason.QUEUE_DROPPED,
            "It was dropped by "
                + field
                + (death.hasExpired() ? " when its TTL ran out." : " at one of its limits."),
            field,
            null,
            false);
  }

  /** Copies of one of Embargo's records are the same, though they were rejected at other times. */
  private static Fingerprint fingerprint(
      Addressing addressing, Content content, Envelope envelope, Death death, int attempt) {
    String names =
        String.join(
            "\0",
            addressing.tenant(),
            addressing.destination().exchange(),
            addressing.destination().routingKey(),
            death.queue(),
            Integer.toString(attempt),
            Objects.toString(envelope.headers().scalar(OwnHeaders.ID), death.time()));
    return Fingerprint.of(
        content.messageId(),
        Objects.requireNonNull(envelope.bytes(Property.MESSAGE_ID)),
        names.getBytes(UTF_8),
        content.body());
  }
}
