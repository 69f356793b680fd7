package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.BackOffPlan;
import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Headers;
import dev.embargo.message.Numbers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Texts;
import dev.embargo.message.WaysIn;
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
  private final GatewayArrivals gateway;
  private final DeadLetters deadLetters;
  private final boolean brokerStampsArrival;

  ArrivalReader(Sources sources, Limits limits, GatewayArrivals gateway, Settings settings) {
    this.gateway = gateway;
    this.deadLetters = new DeadLetters(sources, limits);
    this.sources = sources;
    this.limits = limits;
    this.brokerStampsArrival = settings.brokerStampsArrival();
  }

  /** Reads an arrival; one that is not valid becomes a {@link Instruction.Reject}. */
  public Instruction read(Arrival given) {
    Arrival arrival = deadLetters.opened(gateway.opened(given));
    Directives directives = new Directives(arrival, limits);
    try {
      gateway.refuseIfUnsigned(arrival);
      BackOffPlan plan = arrival.source().backOff();
      return plan == null
          ? validated(arrival, directives)
          : deadLetters.read(arrival, directives, plan);
    } catch (Refusal refusal) {
      return reject(arrival, directives, refusal, false);
    }
  }

  /** Rejects an arrival for a reason that its way in found. */
  public Instruction.Reject reject(Arrival given, Refusal refusal, boolean parked) {
    Arrival arrival = deadLetters.opened(gateway.opened(given));
    return reject(arrival, new Directives(arrival, limits), refusal, parked);
  }

  private static Instruction.Reject reject(
      Arrival arrival, Directives directives, Refusal refusal, boolean parked) {
    Source source = arrival.source();
    BiFunction<DirectiveName, @Nullable String, String> nearest =
        (directiveName, otherwise) -> {
          Directive directive = directives.first(directiveName);
          return Texts.storable(
              directive == null
                  ? Objects.requireNonNullElse(otherwise, "")
                  : directive.value().toString(),
              Texts.LONGEST_NAME);
        };
    Addressing addressing =
        new Addressing(
            source.vhost(),
            source.name(),
            source.tenant() != null ? source.tenant() : nearest.apply(DirectiveName.TENANT, ""),
            directives.has(DirectiveName.KEY) ? nearest.apply(DirectiveName.KEY, "") : null,
            null,
            directives.has(DirectiveName.ON_CLOSE)
                ? nearest.apply(DirectiveName.ON_CLOSE, "")
                : null,
            new Destination(
                nearest.apply(DirectiveName.EXCHANGE, source.targetExchange()),
                nearest.apply(DirectiveName.ROUTING_KEY, ownRoutingKey(arrival))));
    return new Instruction.Reject(
        arrival.wayIn(),
        addressing,
        Content.of(arrival.envelope(), arrival.body()),
        refusal,
        parked,
        readableWindow(arrival, directives, parked));
  }

  /** As much of a rejected message's window as is beyond doubt, for a correction under its key. */
  private static @Nullable StatedWindow readableWindow(
      Arrival arrival, Directives directives, boolean bodyIsMissing) {
    StatedWindow readable = null;
    try {
      WrappedHeaders.refuseHiddenDirectives(arrival);
      StatedWindow start = directives.start(arrival.source().zone());
      if (!start.statesStart()) {
        if (bodyIsMissing || directives.typo() != null) {
          return null;
        }
        refuseIfAStartWasMeant(arrival, directives);
      }
      readable = start;
      return directives.window(arrival.source().zone());
    } catch (Refusal unreadable) {
      return readable;
    }
  }

  private Instruction validated(Arrival arrival, Directives directives) {
    Envelope envelope = arrival.envelope();
    limits.check(envelope, arrival.body().length);
    WrappedHeaders.refuseHiddenDirectives(arrival);
    if (directives.typo() != null) {
      throw Refusal.invalid(
          directives.typo(),
          envelope.headers().scalar(directives.typo()),
          "is not a header that Embargo knows; those that begin like it are "
              + Arrays.stream(DirectiveName.values())
                  .map(DirectiveName::header)
                  .filter(Misspellings::isReserved)
                  .collect(Collectors.joining(", ")));
    }
    Source source = arrival.source();
    String tenant = directives.tenant(source);
    Directive statedVersion = directives.only(DirectiveName.VERSION);
    Long version =
        statedVersion == null ? null : Numbers.whole(statedVersion.field(), statedVersion.value());
    String cancelled = directives.name(DirectiveName.CANCEL);
    if (cancelled != null) {
      ScheduleKey key = new ScheduleKey(source.vhost(), tenant, cancelled);
      return new Instruction.Cancel(
          arrival.wayIn(),
          key,
          version,
          source.isGateway() ? reject(arrival, directives, key.ofAnotherExchange(), false) : null,
          false);
    }

    Addressing addressing =
        new Addressing(
            source.vhost(),
            source.name(),
            tenant,
            directives.name(DirectiveName.KEY),
            version,
            directives.name(DirectiveName.ON_CLOSE),
            destination(arrival, directives));
    sources.checkClosingEvent(addressing);
    boolean keepFirst = keepsFirst(directives);
    for (DirectiveName needsKey : List.of(DirectiveName.VERSION, DirectiveName.CONFLICT)) {
      Directive directive = directives.first(needsKey);
      if (directive != null && addressing.key() == null) {
        throw Refusal.invalid(directive.field(), directive.value(), "needs a key (x-schedule-key)");
      }
    }
    StatedWindow window = directives.window(source.zone());
    if (!window.statesStart()) {
      refuseIfAStartWasMeant(arrival, directives);
      if (source.requireWindow()) {
        throw Refusal.invalid(
            DirectiveName.START.field(),
            null,
            "is missing, and source " + source.name() + " requires a window" + SAY_WHEN);
      }
    }
    byte[] ownId = Content.hasMessageId(envelope) ? envelope.bytes(Property.MESSAGE_ID) : null;
    Content content = Content.of(envelope, arrival.body());
    return new Instruction.Schedule(
        arrival.wayIn(),
        arrival.sender(),
        source,
        addressing,
        window,
        content,
        ownId == null ? null : fingerprint(ownId, content, addressing, window, envelope),
        keepFirst,
        stamp(arrival),
        null);
  }

  private Destination destination(Arrival arrival, Directives directives) {
    String routingKey = directives.text(DirectiveName.ROUTING_KEY);
    if (routingKey == null) {
      String own = ownRoutingKey(arrival);
      if (own == null) {
        throw Refusal.invalid("routingKey", null, "is required");
      }
      routingKey = limits.checkedName("routingKey", own);
    }
    Directive exchange = directives.first(DirectiveName.EXCHANGE);
    return sources.checked(
        arrival.source(),
        new Destination(
            Objects.requireNonNullElse(
                directives.text(DirectiveName.EXCHANGE), arrival.source().targetExchange()),
            routingKey),
        exchange == null ? DirectiveName.EXCHANGE.field() : exchange.field());
  }

  private static @Nullable String ownRoutingKey(Arrival arrival) {
    return arrival.source().targetRoutingKey() != null
        ? arrival.source().targetRoutingKey()
        : arrival.routingKey();
  }

  private static boolean keepsFirst(Directives directives) {
    Directive conflict = directives.only(DirectiveName.CONFLICT);
    String choice = conflict == null ? "replace" : conflict.value().toString().strip();
    if (conflict != null
        && !choice.equalsIgnoreCase("keep")
        && !choice.equalsIgnoreCase("replace")) {
      throw Refusal.invalid(conflict.field(), conflict.value(), "must be keep or replace");
    }
    return choice.equalsIgnoreCase("keep");
  }

  private static void refuseIfAStartWasMeant(Arrival arrival, Directives directives) {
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
    if (directives.bodyObstacle() != null) {
      throw Refusal.invalid(
          "body",
          null,
          directives.bodyObstacle() + ", so a start in it cannot be found" + SAY_WHEN);
    }
  }

  /** The id of the message that a resubmission came from is part of it, so that the two differ. */
  private static Fingerprint fingerprint(
      byte[] ownId,
      Content content,
      Addressing addressing,
      StatedWindow window,
      Envelope envelope) {
    ByteBuffer numbers =
        ByteBuffer.allocate(4 * Long.BYTES + 1)
            .putLong(window.start() == null ? Long.MIN_VALUE : window.start().millis())
            .putLong(window.delay())
            .putLong(window.end() == null ? Long.MIN_VALUE : window.end().millis())
            .putLong(Objects.requireNonNullElse(addressing.version(), 0L))
            .put((byte) (addressing.version() == null ? 0 : 1));
    // No name holds NUL, so it parts them safely.
    String names =
        String.join(
            "\0",
            addressing.tenant(),
            addressing.destination().exchange(),
            addressing.destination().routingKey(),
            Objects.toString(addressing.key(), ""),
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
