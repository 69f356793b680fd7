package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What makes two messages the same, in 128 bits. The first 40 depend on the message id alone, so
 * one index finds both a duplicate and all messages with a given id.
 */
public record Fingerprint(long high, long low) {
  private static final long TAIL_OF_HIGH = (1L << 24) - 1;
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(Fingerprint::sha256);

  /** The fingerprint of {@code parts} under a message id as the store spells it. */
  public static Fingerprint of(String messageId, byte[]... parts) {
    return new Fingerprint(leastHigh(messageId), 0).withRest(digest(parts));
  }

  /** One for the same message id, with all other bits from a digest. */
  public Fingerprint withRest(ByteBuffer digest) {
    return new Fingerprint(
        (high & ~TAIL_OF_HIGH) | (digest.getLong() & TAIL_OF_HIGH), digest.getLong());
  }

  /** One that can be found by its message id but equals no other. */
  public static Fingerprint unique(String messageId) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new Fingerprint(
        leastHigh(messageId) | (random.nextLong() & TAIL_OF_HIGH), random.nextLong());
  }

  public static long leastHigh(String messageId) {
    return digest(messageId.getBytes(UTF_8)).getLong() & ~TAIL_OF_HIGH;
  }

  public static long greatestHigh(String messageId) {
    return leastHigh(messageId) | TAIL_OF_HIGH;
  }

  /** SHA-256 of the parts, each with its length, so that no two lists run together alike. */
  public static ByteBuffer digest(byte[]... parts) {
    MessageDigest sha = SHA_256.get();
    ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
    for (byte[] part : parts) {
      sha.update(length.putInt(0, part.length).array());
      sha.update(part);
    }
    return ByteBuffer.wrap(sha.digest());
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
