package dev.embargo.transfer;

import static dev.embargo.transfer.LineValues.idText;
import static dev.embargo.transfer.LineValues.ifTrue;
import static dev.embargo.transfer.LineValues.time;
import static dev.embargo.transfer.LineValues.unlessEmpty;
import static dev.embargo.transfer.LineValues.unlessZero;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.format.ExportFormat;
import dev.embargo.lifecycle.WholeMessage;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Ending;
import dev.embargo.message.Window;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.Standing;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message in an export. docs/import-and-export.md explains its fields. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record MessageLine(
    int embargo,
    String kind,
    @Nullable String id,
    @Nullable String origin,
    @Nullable String state,
    @Nullable String vhost,
    @Nullable String exchange,
    @Nullable String routingKey,
    @Nullable String queue,
    @Nullable String visibleFrom,
    @Nullable String visibleTo,
    @Nullable String tenant,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String onClose,
    @Nullable String closes,
    @Nullable String replays,
    @Nullable String replaysOrigin,
    @Nullable String messageId,
    @Nullable String correlationId,
    @Nullable String type,
    @Nullable String appId,
    @Nullable String source,
    @Nullable String wayIn,
    @Nullable String scheduledBy,
    @Nullable String acceptedAt,
    @Nullable Integer revision,
    @Nullable Integer repeats,
    @Nullable String fingerprint,
    @Nullable String dueAt,
    @Nullable String turn,
    @Nullable String lapsesAt,
    @Nullable Boolean mayHaveLeft,
    @Nullable String endedAt,
    @Nullable Integer attempts,
    @Nullable String code,
    @Nullable String reason,
    @Nullable String field,
    @Nullable String value,
    Standing.@Nullable Former former,
    @Nullable Boolean neverValid,
    @Nullable String statedFrom,
    @Nullable String statedTo,
    @Nullable List<@Nullable Event> history,
    @Nullable MessageLine closingEvent,
    byte @Nullable [] envelope,
    byte @Nullable [] payloadBase64) {

  /** Something that happened to it off the usual path. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Event(
      @Nullable String at,
      @Nullable String event,
      @Nullable String by,
      @Nullable String detail,
      @Nullable String action,
      @Nullable Before before) {}

  /** Where it stood before a change. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Before(
      @Nullable String visibleFrom,
      @Nullable String visibleTo,
      @Nullable String exchange,
      @Nullable String routingKey) {}

  /** In {@code statedFrom}, for a start that could not be read. */
  static final String UNREADABLE = "unreadable";

  /** What tells a line without an {@code origin} from all others. */
  static String originOf(String id, @Nullable String acceptedAt, @Nullable String messageId) {
    return id + " " + acceptedAt + " " + messageId;
  }

  /** Takes the message that it replays, if that is still kept. */
  static MessageLine of(WholeMessage message, @Nullable MessageRow original) {
    MessageRow row = message.row();
    Addressing addressing = row.addressing();
    Content content = row.content();
    Standing standing = message.standing();
    Ending ending = standing.ending();
    Window stated = row.statedWindow();
    WholeMessage closingEvent = message.closingEvent();
    return new MessageLine(
        ExportFormat.VERSION,
        ExportFormat.Kind.MESSAGE.label(),
        idText(row.id()),
        null,
        message.state().label(),
        addressing.vhost().name(),
        addressing.destination().exchange(),
        addressing.destination().routingKey(),
        addressing.queue(),
        time(row.startsAt()),
        time(row.endsAt()),
        unlessEmpty(addressing.tenant()),
        addressing.key(),
        addressing.version(),
        addressing.onClose(),
        idText(row.origin().closes()),
        idText(row.origin().replays()),
        original == null
            ? null
            : originOf(
                Long.toString(original.id()),
                time(original.origin().acceptedAt()),
                original.content().messageId()),
        content.messageId(),
        content.correlationId(),
        content.type(),
        content.appId(),
        addressing.source(),
        row.origin().wayIn(),
        row.origin().sender(),
        time(row.origin().acceptedAt()),
        unlessZero(row.origin().revision()),
        unlessZero(standing.repeats()),
        fingerprint(row.identity()),
        time(standing.dueAt()),
        idText(standing.turn()),
        time(standing.lapsesAt()),
        ifTrue(ending == null ? standing.wasDue() : ending.mayHaveLeft()),
        time(standing.endedAt()),
        unlessZero(standing.attempts()),
        ending == null ? null : ending.storedCode(),
        ending == null ? null : ending.reason(),
        ending == null ? null : ending.field(),
        ending == null ? null : ending.value(),
        standing.former(),
        ifTrue(!row.identity().valid()),
        stated == null
            ? null
            : stated.equals(Window.UNREADABLE) ? UNREADABLE : time(stated.start()),
        stated == null ? null : time(stated.endOrNull()),
        standing.history().isEmpty() ? null : history(standing),
        closingEvent == null ? null : of(closingEvent, null),
        content.envelope(),
        row.parked() ? null : content.body());
  }

  private static String fingerprint(MessageRow.Identity identity) {
    HexFormat hex = HexFormat.of();
    Long keyed = identity.keyedDigest();
    return hex.toHexDigits(identity.fingerprint().high())
        + hex.toHexDigits(identity.fingerprint().low())
        + (keyed == null ? "" : hex.toHexDigits(keyed.longValue()));
  }

  private static List<@Nullable Event> history(Standing standing) {
    return standing.history().stream()
        .<@Nullable Event>map(event ->
            new Event(
                time(event.at()),
                event.kind(),
                event.actor(),
                event.detail(),
                idText(event.action()),
                before(event.before())))
        .toList();
  }

  private static @Nullable Before before(Standing.@Nullable Before old) {
    return old == null
        ? null
        : new Before(
            time(old.startsAt()),
            time(old.endsAt()),
            old.destination().exchange(),
            old.destination().routingKey());
  }
}
