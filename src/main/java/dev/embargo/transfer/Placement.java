package dev.embargo.transfer;

import dev.embargo.lifecycle.WholeMessage;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.Standing;
import dev.embargo.store.transfer.ImportReceipts.Digest;
import dev.embargo.store.transfer.ImportReceipts.Receipt;
import dev.embargo.transfer.MessageLineReader.Incoming;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where imported messages stand among those of this store: whether each is here already,
 * which id it gets, and which one holds a key. It needs no clock and no database.
 */
final class Placement {
  /** A message of this store, or of an earlier line. */
  record Known(MessageRow row, boolean scheduled) {}

  /** A fingerprint is unique within a virtual host. */
  private record Twin(VirtualHost vhost, Fingerprint fingerprint) {
    static Twin of(MessageRow row) {
      return new Twin(row.addressing().vhost(), row.identity().fingerprint());
    }
  }

  // What the store holds that bears on the lines. The caller fills these in.
  final Map<Digest, Long> imported = new HashMap<>();
  private final Map<Long, MessageRow> byId = new HashMap<>();
  private final Map<Twin, MessageRow> byFingerprint = new HashMap<>();
  final Map<ScheduleKey, Known> latest = new HashMap<>();
  final Map<ScheduleKey, Long> versions = new HashMap<>();

  // What has been decided.
  final Map<Long, WholeMessage> added = new LinkedHashMap<>();
  final List<Long> replaced = new ArrayList<>();
  final List<Long> corrected = new ArrayList<>();
  final List<Receipt> receipts = new ArrayList<>();

  private final LongPredicate neverGivenOut;
  private final LongSupplier newIds;
  private final long now;

  Placement(LongPredicate neverGivenOut, LongSupplier newIds, long now) {
    this.neverGivenOut = neverGivenOut;
    this.newIds = newIds;
    this.now = now;
  }

  /** Tells it of a message that has the id or the fingerprint of a line. */
  void know(MessageRow row) {
    byId.put(row.id(), row);
    byFingerprint.put(Twin.of(row), row);
  }

  /** Returns whether the message is new here. It refuses before it changes anything. */
  boolean place(Incoming incoming) {
    WholeMessage message = incoming.message();
    MessageRow row = message.row();
    if (imported.containsKey(incoming.digest()) || isHere(row)) {
      return false;
    }
    ScheduleKey key = row.addressing().scheduleKey();
    Known holder = key == null ? null : latest.get(key);
    boolean newer = holder == null || isNewer(message, holder);
    // Under a key, the order of the ids is that of the instructions.
    boolean keepsId =
        isFree(row.id()) && (holder == null || newer == (row.id() > holder.row().id()));
    if ((!newer && !keepsId) || (message.state() == State.SCHEDULED && isOutdated(row))) {
      throw new Refusal(
          Refusal.Kind.CONFLICT,
          "key",
          row.addressing().key(),
          "has a later message or cancel here, which this one may not undo");
    }
    if (!newer && message.state() == State.SCHEDULED) {
      message = message.endedBy(Ending.REPLACED);
    }
    WholeMessage placed =
        numbered(
            message,
            keepsId,
            keepsId ? row.origin().closes() : null,
            originalOf(incoming, keepsId));
    added.put(placed.row().id(), placed);
    if (key != null && newer && row.identity().valid()) {
      replace(holder);
      latest.put(key, new Known(placed.row(), placed.state() == State.SCHEDULED));
    }
    long start = Math.max(now, Objects.requireNonNullElse(row.startsAt(), now));
    remember(incoming.digest(), placed, start);
    Digest ofEvent = incoming.closingEvent();
    WholeMessage event = placed.closingEvent();
    if (ofEvent != null && event != null) {
      remember(ofEvent, event, start);
    }
    return true;
  }

  private void remember(Digest digest, WholeMessage placed, long start) {
    if (imported.putIfAbsent(digest, placed.row().id()) == null) {
      receipts.add(Receipt.once(digest, start, placed.row().id()));
    }
  }

  /**
   * The id that a replay's original has here. Its old one holds only if no stranger can have it.
   */
  private @Nullable Long originalOf(Incoming incoming, boolean keepsId) {
    Long here = imported.get(incoming.original());
    Long stated = incoming.message().row().origin().replays();
    return here == null && keepsId && stated != null && isFree(stated) ? stated : here;
  }

  /**
   * It is if it came from this store, or if its producer has sent it here too. As at the intake,
   * the same delayed message is a new one once the first is due.
   */
  private boolean isHere(MessageRow row) {
    MessageRow sameId = byId.get(row.id());
    if (sameId != null
        && sameId.addressing().vhost().equals(row.addressing().vhost())
        && sameId.addressing().tenant().equals(row.addressing().tenant())
        && sameId.origin().acceptedAt() == row.origin().acceptedAt()
        && sameId.content().messageId().equals(row.content().messageId())) {
      return true;
    }
    MessageRow twin = byFingerprint.get(Twin.of(row));
    return twin != null
        && (Objects.equals(twin.startsAt(), row.startsAt())
            || twin.origin().acceptedAt() == row.origin().acceptedAt()
            || now < Objects.requireNonNullElse(twin.startsAt(), 0L));
  }

  private boolean isFree(long id) {
    return id > 0 && !byId.containsKey(id) && neverGivenOut.test(id);
  }

  private static boolean isNewer(WholeMessage message, Known holder) {
    Long version = message.row().addressing().version();
    Long held = holder.row().addressing().version();
    if (version != null && held != null && !version.equals(held)) {
      return version > held;
    }
    long later = message.row().origin().acceptedAt() - holder.row().origin().acceptedAt();
    // Of one batch an export has the later one later, and only the last can still be scheduled.
    return later != 0
        ? later > 0
        : message.state() == State.SCHEDULED
            || !message.row().identity().valid()
            || !holder.scheduled();
  }

  private boolean isOutdated(MessageRow row) {
    Long version = row.addressing().version();
    Long seen = versions.get(row.addressing().scheduleKey());
    return version != null && seen != null && version < seen;
  }

  private void replace(@Nullable Known holder) {
    if (holder != null) {
      corrected.add(holder.row().id());
    }
    if (holder != null && holder.scheduled()) {
      long id = holder.row().id();
      if (added.computeIfPresent(id, (same, message) -> message.endedBy(Ending.REPLACED)) == null) {
        replaced.add(id);
      }
    }
  }

  private WholeMessage numbered(
      WholeMessage message, boolean keepsId, @Nullable Long closes, @Nullable Long replays) {
    MessageRow given = message.row();
    long id = keepsId ? given.id() : newIds.getAsLong();
    MessageRow row = given.movedTo(id, given.origin().linkedTo(closes, replays));
    if (byFingerprint.containsKey(Twin.of(row))) {
      row = row.with(MessageRow.Identity.unique(row.content(), row.identity().valid()));
    }
    know(row);
    Standing standing = message.standing();
    Long turn = standing.turn();
    WholeMessage event = message.closingEvent();
    return new WholeMessage(
        row,
        // A turn is drawn like an id, and two timers must not share one.
        turn == null || (keepsId && isFree(turn)) ? standing : standing.withoutTurn(),
        event == null ? null : numbered(event, isFree(event.row().id()), id, null));
  }
}
