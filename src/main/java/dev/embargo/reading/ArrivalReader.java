package dev.embargo.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Content;
import dev.embargo.message.Control;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Headers;
import dev.embargo.message.Numbers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Terms;
import dev.embargo.message.Texts;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The one validation that every way in goes through. It needs no clock and no database. */
@Singleton
public final class ArrivalReader {
  private static final String BROKER_STAMP = "timestamp_in_ms";
  private static final String SAY_WHEN =
      "; state the start in x-visible-from or x-delay (0 for now)";

  private final Sources sources;
  private final Limits limits;
  private final boolean brokerStampsArrival;

  ArrivalReader(Sources sources, Limits limits, Settings settings) {
    this.sources = sources;
    this.limits = limits;
    this.brokerStampsArrival = settings.brokerStampsArrival();
  }

  /** Reads an arrival; one that is not valid becomes a {@link Instruction.Reject}. */
  public Instruction read(Arrival arrival) {
    Statements statements = new Statements(arrival, limits);
    try {
      return validated(arrival, statements);
    } catch (Refusal refusal) {
      return reject(arrival, statements, refusal, false);
    }
  }

  /** Rejects an arrival for a reason that its way in found. */
  public Instruction.Reject reject(Arrival arrival, Refusal refusal, boolean parked) {
    return reject(arrival, new Statements(arrival, limits), refusal, parked);
  }

  private static Instruction.Reject reject(
      Arrival arrival, Statements statements, Refusal refusal, boolean parked) {
    Source source = arrival.source();
    BiFunction<Control, @Nullable String, String> nearest =
        (control, otherwise) -> {
          Statement statement = statements.first(control);
          return Texts.storable(
              statement == null
                  ? Objects.requireNonNullElse(otherwise, "")
                  : statement.value().toString(),
              Texts.LONGEST_NAME);
        };
    Terms terms =
        new Terms(
            source.name(),
            source.tenant() != null ? source.tenant() : nearest.apply(Control.TENANT, ""),
            statements.has(Control.KEY) ? nearest.apply(Control.KEY, "") : null,
            null,
            null,
            new Destination(
                nearest.apply(Control.EXCHANGE, source.targetExchange()),
                nearest.apply(Control.ROUTING_KEY, ownRoutingKey(arrival))));
    return new Instruction.Reject(
        arrival.wayIn(), terms, Content.of(arrival.envelope(), arrival.body()), refusal, parked);
  }

  private Instruction validated(Arrival arrival, Statements statements) {
    Envelope envelope = arrival.envelope();
    limits.check(envelope, arrival.body().length);
    if (statements.typo() != null) {
      throw Refusal.invalid(
          statements.typo(),
          envelope.headers().scalar(statements.typo()),
          "is not a header that Embargo knows; those that begin like it are "
              + Arrays.stream(Control.values())
                  .map(Control::header)
                  .filter(Misspellings::isReserved)
                  .collect(Collectors.joining(", ")));
    }
    Source source = arrival.source();
    String tenant =
        source.tenant() != null
            ? source.tenant()
            : Objects.requireNonNullElse(statements.text(Control.TENANT), "");
    Statement statedVersion = statements.only(Control.VERSION);
    Long version =
        statedVersion == null ? null : Numbers.whole(statedVersion.field(), statedVersion.value());
    String cancelled = statements.name(Control.CANCEL);
    if (cancelled != null) {
      return new Instruction.Cancel(arrival.wayIn(), new ScheduleKey(tenant, cancelled), version);
    }

    Terms terms =
        new Terms(
            source.name(),
            tenant,
            statements.name(Control.KEY),
            version,
            statements.name(Control.ON_CLOSE),
            destination(arrival, statements));
    boolean keepFirst = keepsFirst(statements);
    for (Control needsKey : List.of(Control.VERSION, Control.CONFLICT)) {
      Statement statement = statements.first(needsKey);
      if (statement != null && terms.key() == null) {
        throw Refusal.invalid(statement.field(), statement.value(), "needs a key (x-schedule-key)");
      }
    }
    StatedWindow window = statements.window(source.zone());
    if (!statements.has(Control.START) && !statements.has(Control.DELAY)) {
      refuseIfAStartWasMeant(arrival, statements);
    }
    byte[] ownId = Content.hasMessageId(envelope) ? envelope.bytes(Property.MESSAGE_ID) : null;
    Content content = Content.of(envelope, arrival.body());
    return new Instruction.Schedule(
        arrival.wayIn(),
        source,
        terms,
        window,
        content,
        ownId == null ? null : fingerprint(ownId, content, terms, window, envelope),
        keepFirst,
        stamp(arrival));
  }

  private Destination destination(Arrival arrival, Statements statements) {
    String routingKey = statements.text(Control.ROUTING_KEY);
    if (routingKey == null) {
      String own = ownRoutingKey(arrival);
      if (own == null) {
        throw Refusal.invalid("routingKey", null, "is required");
      }
      routingKey = limits.checkedName("routingKey", own);
    }
    Statement exchange = statements.first(Control.EXCHANGE);
    return sources.checked(
        arrival.source(),
        new Destination(
            Objects.requireNonNullElse(
                statements.text(Control.EXCHANGE), arrival.source().targetExchange()),
            routingKey),
        exchange == null ? Control.EXCHANGE.field() : exchange.field());
  }

  private static @Nullable String ownRoutingKey(Arrival arrival) {
    return arrival.source().targetRoutingKey() != null
        ? arrival.source().targetRoutingKey()
        : arrival.routingKey();
  }

  private static boolean keepsFirst(Statements statements) {
    Statement conflict = statements.only(Control.CONFLICT);
    String choice = conflict == null ? "replace" : conflict.value().toString().strip();
    if (conflict != null
        && !choice.equalsIgnoreCase("keep")
        && !choice.equalsIgnoreCase("replace")) {
      throw Refusal.invalid(conflict.field(), conflict.value(), "must be keep or replace");
    }
    return choice.equalsIgnoreCase("keep");
  }

  private static void refuseIfAStartWasMeant(Arrival arrival, Statements statements) {
    Headers headers = arrival.envelope().headers();
    for (Headers.Header header : headers.entries()) {
      boolean known =
          arrival.source().inHeaders().stream()
              .anyMatch(locator -> header.name().equalsIgnoreCase(locator.header()));
      if (!known
          && Misspellings.nearlySpellsAStart(header.name())
          && header.value().read() != null) {
        throw Refusal.invalid(
            header.name(),
            header.value().read(),
            "looks like a start but is not a header that Embargo reads" + SAY_WHEN);
      }
    }
    if (statements.bodyObstacle() != null) {
      throw Refusal.invalid(
          "body",
          null,
          statements.bodyObstacle() + ", so a start in it cannot be found" + SAY_WHEN);
    }
    if (arrival.source().requireWindow()) {
      throw Refusal.invalid(
          Control.START.field(),
          null,
          "is missing, and source " + arrival.source().name() + " requires a window" + SAY_WHEN);
    }
  }

  /** The id of the message that a resubmission came from is part of it, so that the two differ. */
  private static Fingerprint fingerprint(
      byte[] ownId, Content content, Terms terms, StatedWindow window, Envelope envelope) {
    ByteBuffer numbers =
        ByteBuffer.allocate(4 * Long.BYTES + 1)
            .putLong(window.start() == null ? Long.MIN_VALUE : window.start().millis())
            .putLong(window.delay())
            .putLong(window.end() == null ? Long.MIN_VALUE : window.end().millis())
            .putLong(Objects.requireNonNullElse(terms.version(), 0L))
            .put((byte) (terms.version() == null ? 0 : 1));
    // No name holds NUL, so it parts them safely.
    String names =
        String.join(
            "\0",
            terms.tenant(),
            terms.destination().exchange(),
            terms.destination().routingKey(),
            Objects.toString(terms.key(), ""),
            Objects.toString(envelope.headers().scalar(OwnHeaders.ID), ""));
    return Fingerprint.of(
        content.messageId(), ownId, numbers.array(), names.getBytes(UTF_8), content.body());
  }

  /** A resubmission still carries the stamp of its first arrival, which would make it early. */
  private @Nullable Long stamp(Arrival arrival) {
    Headers headers = arrival.envelope().headers();
    return brokerStampsArrival
            && arrival.wayIn().equals(WaysIn.AMQP)
            && headers.get(OwnHeaders.ID) == null
            && headers.scalar(BROKER_STAMP) instanceof Long stamp
        ? stamp
        : null;
  }
}
