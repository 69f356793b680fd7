package dev.embargo.store;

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
 */
public record MessageRow(
    long id,
    Origin origin,
    Identity identity,
    @Nullable Long startsAt,
    @Nullable Long endsAt,
    Addressing addressing,
    Content content,
    boolean parked) {

  /** When and how it came, and how often it has been changed since. */
  public record Origin(long acceptedAt, String wayIn, int revision) {}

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

  public Window window() {
    return Window.of(Objects.requireNonNull(startsAt), endsAt);
  }

  public MessageRow with(Identity other) {
    return new MessageRow(id, origin, other, startsAt, endsAt, addressing, content, parked);
  }
}
