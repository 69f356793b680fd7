package dev.embargo.store.messages;

import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Window;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code scheduled_message}.
 *
 * @param startsAt null only in a rejected message, until an edit gives it a start
 * @param endsAt null for no end; in a rejected message, for an end that no edit has set
 * @param parked whether the body was too large to store; the content then has an empty one
 * @param statedWindow only in a rejected message that stated a start; {@link Window#UNREADABLE} if
 *     that could not be read
 */
public record MessageRow(
    long id,
    Origin origin,
    Identity identity,
    @Nullable Long startsAt,
    @Nullable Long endsAt,
    Addressing addressing,
    Content content,
    boolean parked,
    @Nullable Window statedWindow) {
  /**
   * When and how it came, and how often it has been changed since.
   *
   * @param sender the id of the caller who scheduled it, if it came with a login
   * @param replays in a replay, the id of the message that it sends again
   * @param closes in a closing event, the id of the message that it closes
   */
  public record Origin(
      long acceptedAt,
      String wayIn,
      int revision,
      @Nullable String sender,
      @Nullable Long closes,
      @Nullable Long replays) {
    /** Of a message that is no replay. */
    public Origin(
        long acceptedAt,
        String wayIn,
        int revision,
        @Nullable String sender,
        @Nullable Long closes) {
      this(acceptedAt, wayIn, revision, sender, closes, null);
    }

    public Origin linkedTo(@Nullable Long closed, @Nullable Long replayed) {
      return new Origin(acceptedAt, wayIn, revision, sender, closed, replayed);
    }

    public Origin revised() {
      return new Origin(acceptedAt, wayIn, revision + 1, sender, closes, replays);
    }
  }

  /**
   * How repeats and keys find it.
   *
   * @param valid false for one that never passed validation, which does not hold its key
   */
  public record Identity(Fingerprint fingerprint, @Nullable Long keyedDigest, boolean valid) {
    public static Identity unique(Content content, boolean valid) {
      return new Identity(Fingerprint.unique(content.messageId()), null, valid);
    }
  }

  /** A message that has passed validation. */
  public MessageRow(
      long id,
      Origin origin,
      Identity identity,
      Window window,
      Addressing addressing,
      Content content) {
    this(
        id, origin, identity, window.start(), window.endOrNull(), addressing, content, false, null);
  }

  public Window window() {
    return Window.of(Objects.requireNonNull(startsAt), endsAt);
  }

  public MessageRow movedTo(long otherId, Origin other) {
    return new MessageRow(
        otherId, other, identity, startsAt, endsAt, addressing, content, parked, statedWindow);
  }

  public MessageRow with(Window other) {
    return new MessageRow(id, origin, identity, other, addressing, content);
  }

  public MessageRow with(Identity other) {
    return new MessageRow(
        id, origin, other, startsAt, endsAt, addressing, content, parked, statedWindow);
  }

  public MessageRow with(Identity other, Content edited) {
    return new MessageRow(
        id, origin, other, startsAt, endsAt, addressing, edited, parked, statedWindow);
  }
}
