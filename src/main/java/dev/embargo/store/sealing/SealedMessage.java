package dev.embargo.store.sealing;

import dev.embargo.message.Fingerprint;
import dev.embargo.message.Refusal;
import dev.embargo.store.messages.MessageRow;
import org.jspecify.annotations.Nullable;

/**
 * The columns of {@code scheduled_message} that depend on the key, as they are stored.
 *
 * @param body null if it is parked, or was not asked for
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record SealedMessage(
    long id,
    int sealedWith,
    Fingerprint fingerprint,
    @Nullable Long keyedDigest,
    byte[] envelope,
    byte @Nullable [] body) {

  /** The same columns in the clear. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Opened(
      Fingerprint fingerprint,
      @Nullable Long keyedDigest,
      byte[] envelope,
      byte @Nullable [] body) {

    public static Opened of(MessageRow row, byte @Nullable [] body) {
      return new Opened(
          row.identity().fingerprint(),
          row.identity().keyedDigest(),
          row.content().envelope(),
          body);
    }

    public SealedMessage seal(long id, Seal seal) {
      return new SealedMessage(
          id,
          seal.id(),
          seal.fingerprint(fingerprint),
          seal.keyedDigest(id, keyedDigest),
          seal.envelope(id, fingerprint, envelope),
          body == null ? null : seal.body(id, body));
    }
  }

  /** Without the body, a row that is damaged has an empty envelope, so that it can be discarded. */
  public Opened open(Keyring keys) {
    Opened opened = openIfWhole(keys);
    if (opened == null && body != null) {
      throw damaged(id);
    }
    return opened == null ? new Opened(fingerprint, null, new byte[0], null) : opened;
  }

  public static Refusal damaged(long id) {
    return Refusal.of(
        Refusal.Kind.CONFLICT,
        "The stored content of message " + id + " is damaged, and cannot be decrypted");
  }

  SealedMessage resealed(Keyring keys) {
    Opened opened = openIfWhole(keys);
    return opened == null
        ? new SealedMessage(id, Seal.DAMAGED.id(), fingerprint, null, envelope, body)
        : opened.seal(id, keys.current());
  }

  private @Nullable Opened openIfWhole(Keyring keys) {
    Seal seal = keys.withId(sealedWith);
    Seal.Head head = seal.openHead(id, fingerprint, envelope);
    byte[] plain = body == null ? null : seal.openBody(id, body);
    return head == null || (body != null && plain == null)
        ? null
        : new Opened(head.fingerprint(), seal.keyedDigest(id, keyedDigest), head.envelope(), plain);
  }
}
