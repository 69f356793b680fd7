package dev.embargo.transfer;

import static dev.embargo.transfer.LineValues.count;
import static dev.embargo.transfer.LineValues.id;
import static dev.embargo.transfer.LineValues.millis;
import static dev.embargo.transfer.LineValues.name;
import static dev.embargo.transfer.LineValues.required;
import static dev.embargo.transfer.LineValues.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.lifecycle.WholeMessage;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Property;
import dev.embargo.message.QueueKeys;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.transfer.ImportReceipts.Digest;
import jakarta.inject.Singleton;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a message from an export. Its headers were read as instructions when it first came, and
 * are only carried now. What is to be sent must pass this deployment's limits and allowed
 * exchanges.
 */
@Singleton
final class MessageLineReader {
  /**
   * A checked line. Its rows have the ids from the line, or zero.
   *
   * @param original in a replay, the digest of what it sends again
   */
  record Incoming(
      long line,
      Digest digest,
      @Nullable Digest closingEvent,
      @Nullable Digest original,
      WholeMessage message) {
    Stream<Digest> digests() {
      return Stream.of(digest, closingEvent, original).filter(Objects::nonNull);
    }
  }

  private static final Pattern FINGERPRINT = Pattern.compile("([0-9a-f]{16}){2,3}");
  private static final byte[] NO_PROPERTIES = new Envelope().encode();

  private final Sources sources;
  private final Limits limits;
  private final VirtualHosts hosts;

  MessageLineReader(Sources sources, Limits limits, VirtualHosts hosts) {
    this.sources = sources;
    this.limits = limits;
    this.hosts = hosts;
  }

  Incoming read(long number, MessageLine line, ImportScope scope, long now) {
    WholeMessage message = whole(line, scope, now);
    MessageLine closing = line.closingEvent();
    if (closing != null) {
      WholeMessage event = whole(closing, scope, now);
      Addressing own = event.row().addressing();
      if (line.onClose() == null
          || own.key() != null
          || own.onClose() != null
          || !own.vhost().equals(message.row().addressing().vhost())
          || !own.tenant().equals(message.row().addressing().tenant())) {
        throw Refusal.invalid("closingEvent", null, "does not belong to this message");
      }
      message = new WholeMessage(message.row(), message.standing(), event);
    }
    Addressing owner = message.row().addressing();
    String original = line.replaysOrigin();
    return new Incoming(
        number,
        digest(owner, originOf(line)),
        closing == null ? null : digest(owner, originOf(closing)),
        original == null ? null : digest(owner, original),
        message);
  }

  private static String originOf(MessageLine line) {
    String origin = line.origin();
    return origin != null
        ? origin
        : MessageLine.originOf(
            required("id or origin", line.id()), line.acceptedAt(), line.messageId());
  }

  private static Digest digest(Addressing owner, String origin) {
    return Digest.of(
        (owner.tenant() + "\0" + owner.vhost().stored()).getBytes(UTF_8), origin.getBytes(UTF_8));
  }

  private WholeMessage whole(MessageLine line, ImportScope scope, long now) {
    State state = line.state() == null ? State.SCHEDULED : State.of(line.state());
    boolean valid =
        !((state == State.REJECTED || state == State.CANCELLED)
            && Boolean.TRUE.equals(line.neverValid()));
    Long start = millis("visibleFrom", line.visibleFrom());
    Addressing addressing = addressing(line, scope, valid);
    Content content = content(line, state);
    if (valid) {
      required("visibleFrom", start);
      required("payloadBase64", line.payloadBase64());
    }
    if (state == State.SCHEDULED) {
      sources.checkTarget(addressing);
      sources.checkClosingEvent(addressing);
    }
    MessageRow row =
        new MessageRow(
            requireNonNullElse(id("id", line.id()), 0L),
            new MessageRow.Origin(
                Math.min(now, requireNonNullElse(millis("acceptedAt", line.acceptedAt()), now)),
                requireNonNullElse(text(line.wayIn()), "import"),
                count("revision", line.revision()),
                text(line.scheduledBy()),
                id("closes", line.closes()),
                id("replays", line.replays())),
            identity(scope.spansTenants() ? line.fingerprint() : null, content, valid),
            start,
            millis("visibleTo", line.visibleTo()),
            addressing,
            content,
            line.payloadBase64() == null,
            statedWindow(line));
    return new WholeMessage(row, StandingReader.read(line, state, now), null);
  }

  private Addressing addressing(MessageLine line, ImportScope scope, boolean valid) {
    String tenant = scope.tenantOf(checked("tenant", line.tenant(), valid));
    VirtualHost vhost = scope.vhostOf(line.vhost(), hosts);
    String source = requireNonNullElse(name(line.source()), Source.BUILT_IN);
    // Another source would lend its target exchange, and a gateway's would lend any.
    if (!scope.spansTenants() && !tenant.equals(sources.named(vhost, source).tenant())) {
      // A name that no source has keeps a retry from reading a rejected one by the wrong rules.
      source = valid || source.equals(Source.BUILT_IN) ? Source.BUILT_IN : "(of another store)";
    }
    if (line.queue() != null && line.onClose() != null) {
      throw Refusal.invalid(
          "onClose", line.onClose(), "cannot be given for a message to one queue");
    }
    return new Addressing(
        vhost,
        source,
        tenant,
        checked("key", line.key(), valid),
        line.version(),
        checked("onClose", line.onClose(), valid),
        new Destination(
            required("exchange", checked("exchange", line.exchange(), valid)),
            required("routingKey", checked("routingKey", line.routingKey(), valid))),
        line.queue() == null ? null : QueueKeys.checkedName(line.queue()));
  }

  /** A rejected message has whatever it came with, and is validated when it is retried. */
  private @Nullable String checked(String field, @Nullable String name, boolean valid) {
    return name != null && valid ? limits.checkedName(field, name) : name(name);
  }

  private Content content(MessageLine line, State state) {
    byte[] envelope = requireNonNullElse(line.envelope(), NO_PROPERTIES);
    byte[] body = requireNonNullElse(line.payloadBase64(), new byte[0]);
    if (body.length > limits.body()) {
      throw limits.bodyTooLarge();
    }
    String messageId = name(line.messageId());
    if (state != State.SCHEDULED && messageId != null) {
      // Its envelope may be the very reason that it failed or was rejected.
      return new Content(
          envelope,
          body,
          messageId,
          name(line.correlationId()),
          name(line.type()),
          name(line.appId()));
    }
    Envelope decoded = Envelope.decode(envelope);
    if (messageId != null && !Content.hasMessageId(decoded)) {
      decoded.setText(Property.MESSAGE_ID, messageId);
    }
    limits.check(decoded, body.length);
    return Content.of(decoded, body);
  }

  private static MessageRow.Identity identity(
      @Nullable String hex, Content content, boolean valid) {
    if (hex == null) {
      return MessageRow.Identity.unique(content, valid);
    }
    if (!FINGERPRINT.matcher(hex).matches()) {
      throw Refusal.invalid("fingerprint", hex, "is not as an export writes it; leave it out");
    }
    long high = HexFormat.fromHexDigitsToLong(hex, 0, 16);
    // Its first bits are how a message is found by its id, which an edit of the line may have
    // changed.
    if (high < Fingerprint.leastHigh(content.messageId())
        || high > Fingerprint.greatestHigh(content.messageId())) {
      return MessageRow.Identity.unique(content, valid);
    }
    return new MessageRow.Identity(
        new Fingerprint(high, HexFormat.fromHexDigitsToLong(hex, 16, 32)),
        hex.length() == 32 ? null : Long.valueOf(HexFormat.fromHexDigitsToLong(hex, 32, 48)),
        valid);
  }

  private static @Nullable Window statedWindow(MessageLine line) {
    if (MessageLine.UNREADABLE.equals(line.statedFrom())) {
      return Window.UNREADABLE;
    }
    Long start = millis("statedFrom", line.statedFrom());
    return start == null ? null : Window.of(start, millis("statedTo", line.statedTo()));
  }
}
