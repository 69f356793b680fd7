package dev.embargo.store.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.message.Fingerprint;
import dev.embargo.store.Ids;
import dev.embargo.store.sealing.SealingKey.Binding;
import dev.embargo.store.sealing.SealingKey.Purpose;
import dev.embargo.store.transfer.ImportReceipts.Digest;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of content under one key, or under none. Whatever opens gives null if the bytes
 * are damaged.
 *
 * @param id what a row's {@code sealed_with} holds
 */
public record Seal(int id, @Nullable SealingKey key) {
  static final Seal NONE = new Seal(0, null);

  /** For a row that did not open, so that it holds up no rotation. Its key opens nothing. */
  static final Seal DAMAGED =
      new Seal(-1, new SealingKey(UUID.randomUUID().toString().getBytes(UTF_8)));

  /** A body is sealed in pieces of this size, so that a download needs only one at a time. */
  public static final int PIECE = 128 << 10;

  public static final int SEALED_PIECE = PIECE + SealingKey.OVERHEAD;
  private static final int FINGERPRINT_BYTES = 2 * Long.BYTES;
  private static final int ENVELOPE = -1;

  /** A sealed envelope carries the plain fingerprint, which the next key needs. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Head(Fingerprint fingerprint, byte[] envelope) {}

  static Seal of(byte[] secret) {
    SealingKey key = new SealingKey(secret);
    return new Seal(key.id, key);
  }

  /** Equal fingerprints stay equal, and the part that stands for the message id stays as it is. */
  public Fingerprint fingerprint(Fingerprint plain) {
    return key == null
        ? plain
        : plain.withRest(key.digest(Purpose.FINGERPRINT, plain.high(), plain.low()));
  }

  public Digest digest(Digest plain) {
    return block(Cipher.ENCRYPT_MODE, plain);
  }

  public Digest openDigest(Digest stored) {
    return block(Cipher.DECRYPT_MODE, stored);
  }

  private Digest block(int mode, Digest digest) {
    if (key == null) {
      return digest;
    }
    ByteBuffer block = key.block(mode, digest.high(), digest.low());
    return new Digest(block.getLong(), block.getLong());
  }

  /** Hides a keyed digest, and uncovers a hidden one. */
  public @Nullable Long keyedDigest(long message, @Nullable Long digest) {
    return key == null || digest == null
        ? digest
        : Long.valueOf(digest ^ key.digest(Purpose.KEYED_DIGEST, message, 0).getLong());
  }

  byte[] envelope(long message, Fingerprint plain, byte[] envelope) {
    return key == null
        ? envelope
        : key.seal(
            binding(message, ENVELOPE, 0),
            ByteBuffer.allocate(FINGERPRINT_BYTES + envelope.length)
                .putLong(plain.high())
                .putLong(plain.low())
                .put(envelope)
                .array());
  }

  public byte @Nullable [] openEnvelope(long message, byte[] stored) {
    return key == null
        ? stored
        : withoutFingerprint(key.open(binding(message, ENVELOPE, 0), stored));
  }

  /** A fingerprint that has been retired since it was sealed stays one that equals no other. */
  @Nullable Head openHead(long message, Fingerprint stored, byte[] envelope) {
    if (key == null) {
      return new Head(stored, envelope);
    }
    byte[] head = key.open(binding(message, ENVELOPE, 0), envelope);
    if (head == null) {
      return null;
    }
    ByteBuffer numbers = ByteBuffer.wrap(head);
    Fingerprint plain = new Fingerprint(numbers.getLong(), numbers.getLong());
    return new Head(
        fingerprint(plain).equals(stored) ? plain : stored,
        Objects.requireNonNull(withoutFingerprint(head)));
  }

  private static byte @Nullable [] withoutFingerprint(byte @Nullable [] head) {
    return head == null ? null : Arrays.copyOfRange(head, FINGERPRINT_BYTES, head.length);
  }

  byte[] body(long message, byte[] plain) {
    if (key == null) {
      return plain;
    }
    int pieces = pieces(plain.length, PIECE);
    ByteBuffer sealed = ByteBuffer.allocate(plain.length + pieces * SealingKey.OVERHEAD);
    for (int i = 0; i < pieces; i++) {
      key.seal(binding(message, i, plain.length), piece(plain, i, PIECE), sealed);
    }
    return sealed.array();
  }

  public byte @Nullable [] openBody(long message, byte[] stored) {
    if (key == null) {
      return stored;
    }
    int size = bodySize(id, stored.length);
    // A last piece that has been cut short makes the size too small for the others.
    if (size + pieces(size, PIECE) * SealingKey.OVERHEAD != stored.length) {
      return null;
    }
    ByteBuffer plain = ByteBuffer.allocate(size);
    for (int i = 0; i < pieces(size, PIECE); i++) {
      if (!key.open(binding(message, i, size), piece(stored, i, SEALED_PIECE), plain)) {
        return null;
      }
    }
    return plain.array();
  }

  public byte @Nullable [] openPiece(long message, int number, int bodySize, byte[] stored) {
    return key == null ? stored : key.open(binding(message, number, bodySize), stored);
  }

  /** Sizes need no key. */
  public static int bodySize(int sealedWith, int stored) {
    return sealedWith == NONE.id
        ? stored
        : Math.max(0, stored - pieces(stored, SEALED_PIECE) * SealingKey.OVERHEAD);
  }

  public static int envelopeSize(int sealedWith, int stored) {
    return sealedWith == NONE.id
        ? stored
        : Math.max(0, stored - FINGERPRINT_BYTES - SealingKey.OVERHEAD);
  }

  /** Seals the value of a text column, as Base64. */
  String text(List<String> place, String plain) {
    return key == null
        ? plain
        : Base64.getEncoder().encodeToString(key.seal(binding(place), plain.getBytes(UTF_8)));
  }

  @Nullable String openText(List<String> place, String stored) {
    if (key == null) {
      return stored;
    }
    try {
      byte[] plain = key.open(binding(place), Base64.getDecoder().decode(stored));
      return plain == null ? null : new String(plain, UTF_8);
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }

  private static int pieces(int bytes, int each) {
    return Math.max(1, (bytes + each - 1) / each);
  }

  private static ByteBuffer piece(byte[] whole, int number, int each) {
    return ByteBuffer.wrap(whole, number * each, Math.min(each, whole.length - number * each));
  }

  /** With the size in it, no piece can be left out. The messages of one batch share a group. */
  private static Binding binding(long message, int piece, int size) {
    return new Binding(
        message / Ids.BLOCK,
        ByteBuffer.allocate(Long.BYTES + 2 * Integer.BYTES)
            .putLong(message)
            .putInt(piece)
            .putInt(size)
            .array());
  }

  /**
   * No name holds NUL, so it parts them safely. The groups are negative, unlike those of messages.
   */
  private static Binding binding(List<String> place) {
    String name = String.join("\0", place);
    return new Binding(-1 - Integer.toUnsignedLong(name.hashCode()), name.getBytes(UTF_8));
  }
}
