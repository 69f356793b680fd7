package dev.embargo.lifecycle;

import dev.embargo.config.Sources;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.ReplayTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends delivered messages again, each as a new message that names its original. */
@Singleton
public final class Replaying {
  /** The replays that a transaction has stored, and why there is none of the other messages. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Replayed(long[] ids, List<Refusal> refused) {}

  /**
   * How to replay.
   *
   * @param newMessageId for a consumer that would take the old one for a duplicate
   * @param queue the one queue to send to; null for where the original went
   * @param action null for a single message, which is replayed as often as that is asked for
   */
  public record Options(
      boolean newMessageId, @Nullable String queue, String by, @Nullable BulkAction action) {}

  private final Sources sources;
  private final Storing storing;

  Replaying(Sources sources, Storing storing) {
    this.sources = sources;
    this.storing = storing;
  }

  /** Replays in the order of the ids, whose bodies must fit in memory together. */
  public Replayed replay(Tx tx, long[] ids, Options options) {
    // A take-down holds the timer of the closing event, and a correction the instruction lock.
    Map<Long, LockedMessage> locked =
        MessageLocks.all(tx, ids, true).stream()
            .collect(Collectors.toMap(LockedMessage::id, message -> message));
    long[] stories =
        Ids.of(locked.values().stream().map(message -> storyOf(message.row())).toList());
    Map<Long, Long> closesAt =
        Moving.closingTimes(
            MessageLocks.scheduled(
                    tx,
                    Ids.of(
                        ClosingEventTable.of(tx, stories), ClosingEventTable.Link::closingEventId))
                .stream()
                .map(LockedMessage::row)
                .toList());
    List<Refusal> refused = new ArrayList<>();
    List<LockedMessage> originals =
        Arrays.stream(ids).mapToObj(locked::get).filter(Objects::nonNull).toList();
    BulkAction action = options.action();
    if (action != null) {
      originals = action.unreached(tx, originals, LockedMessage::id, refused);
    }
    Map<Long, ReplayTable.Since> since = ReplayTable.since(tx, stories);
    MessageTable.Reservation reserved = MessageTable.reserve(tx);
    List<NewMessage> replays = new ArrayList<>();
    List<HistoryTable.Entry> history = new ArrayList<>();
    for (LockedMessage original : originals) {
      try {
        if (original.state() != State.DELIVERED) {
          throw Refusal.of(
              Refusal.Kind.CONFLICT,
              "Only a delivered message can be replayed; this one is " + original.state().label());
        }
        refuseIfOutdated(original.row(), since.get(storyOf(original.row())));
        MessageRow replay =
            replayOf(
                original.row(),
                reserved.firstId() + replays.size(),
                reserved.now(),
                closesAt,
                options);
        replays.add(
            new NewMessage(
                replay,
                DueTime.atOnce(replay.window(), reserved.now()).orRefuse(reserved.now()).at(),
                null));
        history.add(
            new HistoryTable.Entry(
                original.id(),
                "replayed",
                options.by(),
                "Sent again as message " + replay.id() + ".",
                action == null ? null : action.id()));
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    storing.store(tx, replays, reserved.now());
    HistoryTable.add(tx, history);
    Replayed replayed = new Replayed(Ids.of(replays, replay -> replay.row().id()), refused);
    tx.announce(replayed);
    return replayed;
  }

  /** For a replay or a closing event that is to be scheduled again. */
  static void refuseIfOutdated(Tx tx, MessageRow message) {
    long story = storyOf(message);
    ReplayTable.Since since = ReplayTable.since(tx, new long[] {story}).get(story);
    // A story stays up until its correction is delivered, so until then it needs its closing event.
    if (since != ReplayTable.Since.CORRECTED || message.origin().replays() != null) {
      refuseIfOutdated(message, since);
    }
  }

  /** A closing event stands or falls with the message that it closes. */
  private static long storyOf(MessageRow message) {
    MessageRow.Origin origin = message.origin();
    return origin.closes() != null
        ? origin.closes()
        : Objects.requireNonNullElse(origin.replays(), message.id());
  }

  private static void refuseIfOutdated(MessageRow message, ReplayTable.@Nullable Since since) {
    if (since == null) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT,
          "The message that it stems from is no longer kept, and may have been corrected");
    }
    if (since == ReplayTable.Since.CORRECTED || since == ReplayTable.Since.SUPERSEDED) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT, "Its key has a later message, which this one may not undo");
    }
    if (since == ReplayTable.Since.TAKEN_DOWN && message.origin().closes() == null) {
      throw Refusal.of(Refusal.Kind.CONFLICT, "It has been taken down");
    }
  }

  /** It has no key, so that it replaces nothing, and the original's closing event closes it too. */
  private MessageRow replayOf(
      MessageRow original, long id, long now, Map<Long, Long> closesAt, Options options) {
    Addressing was = original.addressing();
    Addressing addressing =
        new Addressing(
            was.vhost(),
            was.source(),
            was.tenant(),
            null,
            null,
            null,
            was.destination(),
            options.queue() == null ? was.queue() : options.queue());
    sources.checkTarget(addressing);
    long first = Objects.requireNonNullElse(original.origin().replays(), original.id());
    Envelope envelope = Envelope.decode(original.content().envelope());
    envelope.headers().put(OwnHeaders.REPLAYS, FieldValue.ofText(Long.toString(first)));
    envelope.headers().remove(OwnHeaders.ATTEMPT);
    if (options.newMessageId()) {
      envelope.remove(Property.MESSAGE_ID);
    }
    Content content = Content.of(envelope, original.content().body());
    return new MessageRow(
        id,
        new MessageRow.Origin(now, options.by(), 0, null, original.origin().closes(), first),
        MessageRow.Identity.unique(content, true),
        new Window(
            now, Math.min(original.window().end(), closesAt.getOrDefault(first, Window.NEVER))),
        addressing,
        content);
  }
}
