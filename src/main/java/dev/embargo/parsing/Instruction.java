package dev.embargo.parsing;

import dev.embargo.config.Source;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.StatedWindow;
import org.jspecify.annotations.Nullable;

/** What an arrival asks for, once it has been read. */
public sealed interface Instruction {
  String wayIn();

  /** The key that it acts on, if any. */
  @Nullable ScheduleKey key();

  default @Nullable Long version() {
    return null;
  }

  /** The bytes that it holds. */
  int size();

  /** Throws the refusal of a {@link Reject}, for a way in that keeps none on record. */
  default Instruction orThrow() {
    if (this instanceof Reject reject) {
      throw reject.refusal();
    }
    return this;
  }

  /**
   * Schedule a message.
   *
   * @param sender the id of the caller who sent it, if it came with a login
   * @param fingerprint null when the producer gave no message id, so that no repeat can be known
   * @param stampedAt when the broker took it, if the broker says so
   * @param failure if it is to be kept as failed, and scheduled only when a person retries it
   */
  record Schedule(
      String wayIn,
      @Nullable String sender,
      Source source,
      Addressing addressing,
      StatedWindow window,
      Content content,
      @Nullable Fingerprint fingerprint,
      boolean keepFirst,
      @Nullable Long stampedAt,
      @Nullable Ending failure)
      implements Instruction {
    public Reject rejected(Refusal refusal) {
      return rejected(refusal, window);
    }

    /** With another window on record than its own, for a correction under its key to inherit. */
    public Reject rejected(Refusal refusal, StatedWindow recorded) {
      return new Reject(wayIn, addressing, content, refusal, false, recorded);
    }

    @Override
    public @Nullable ScheduleKey key() {
      return addressing.scheduleKey();
    }

    @Override
    public @Nullable Long version() {
      return addressing.version();
    }

    @Override
    public int size() {
      return content.size();
    }
  }

  /**
   * Cancel what is under a key.
   *
   * @param ifForeign for one through a gateway, what it becomes if the key is another exchange's
   * @param mayBeOvertaken whether it may be older than the message that it finds under the key
   */
  record Cancel(
      String wayIn,
      ScheduleKey key,
      @Nullable Long version,
      @Nullable Reject ifForeign,
      boolean mayBeOvertaken)
      implements Instruction {
    public Cancel(String wayIn, ScheduleKey key, @Nullable Long version) {
      this(wayIn, key, version, null, false);
    }

    public Cancel inDoubt() {
      return new Cancel(wayIn, key, version, ifForeign, true);
    }

    @Override
    public int size() {
      return ifForeign == null ? 0 : ifForeign.size();
    }
  }

  /**
   * Keep a message that cannot be scheduled, with the reason.
   *
   * @param window what could be read of it; null if it may have a start that could not
   */
  record Reject(
      String wayIn,
      Addressing addressing,
      Content content,
      Refusal refusal,
      boolean parked,
      @Nullable StatedWindow window)
      implements Instruction {
    /** For one of which nothing could be read. */
    public Reject(
        String wayIn, Addressing addressing, Content content, Refusal refusal, boolean parked) {
      this(wayIn, addressing, content, refusal, parked, null);
    }

    /**
     * The key that it names, if it came through a gateway, whose client may have no right to it.
     */
    public @Nullable ScheduleKey keyThroughGateway() {
      return addressing.source().equals(Source.GATEWAY) ? addressing.scheduleKey() : null;
    }

    @Override
    public @Nullable ScheduleKey key() {
      return null;
    }

    @Override
    public int size() {
      return content.size();
    }
  }
}
