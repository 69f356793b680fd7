package dev.embargo.store.sealing;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One configured key. It encrypts with AES-256-GCM, and makes digests with HMAC-SHA-256. */
final class SealingKey {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;
  static final int OVERHEAD = NONCE_BYTES + TAG_BYTES;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Keeps apart what is derived from one key. The letters are part of the stored format. */
  enum Purpose {
    ID('i'),
    CIPHER('c'),
    FINGERPRINT('f'),
    KEYED_DIGEST('k'),
    BLOCK('b');

    private final byte letter;

    Purpose(char letter) {
      this.letter = (byte) letter;
    }
  }

  /**
   * Where sealed bytes belong. They open nowhere else.
   *
   * @param group each has a derived key, since random nonces are safe for only 2^32 uses of one
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Binding(long group, byte[] name) {}

  /** Positive, and tells nothing of the key. */
  final int id;

  private final ThreadLocal<Primitives> primitives;

  SealingKey(byte[] secret) {
    SecretKey key = new SecretKeySpec(secret, "HmacSHA256");
    primitives = ThreadLocal.withInitial(() -> new Primitives(key));
    id = Math.max(1, digest(Purpose.ID, 0, 0).getInt() >>> 1);
  }

  ByteBuffer digest(Purpose purpose, long first, long second) {
    return ByteBuffer.wrap(primitives.get().digest(purpose, first, second));
  }

  /** Encrypts or decrypts one AES block, always alike, so that a digest can still be looked up. */
  ByteBuffer block(int mode, long first, long second) {
    Primitives own = primitives.get();
    try {
      own.block.init(mode, new SecretKeySpec(own.digest(Purpose.BLOCK, 0, 0), "AES"));
      return ByteBuffer.wrap(
          own.block.doFinal(
              ByteBuffer.allocate(2 * Long.BYTES).putLong(first).putLong(second).array()));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Appends a nonce, then what remains of {@code plain} encrypted, then its tag. */
  void seal(Binding binding, ByteBuffer plain, ByteBuffer sealed) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      primitives
          .get()
          .cipher(Cipher.ENCRYPT_MODE, binding, nonce)
          .doFinal(plain, sealed.put(nonce));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** False if the bytes have been changed, or were sealed for another place or with another key. */
  boolean open(Binding binding, ByteBuffer sealed, ByteBuffer plain) {
    if (sealed.remaining() < OVERHEAD) {
      return false;
    }
    byte[] nonce = new byte[NONCE_BYTES];
    sealed.get(nonce);
    try {
      primitives.get().cipher(Cipher.DECRYPT_MODE, binding, nonce).doFinal(sealed, plain);
      return true;
    } catch (AEADBadTagException damaged) {
      return false;
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  byte[] seal(Binding binding, byte[] plain) {
    byte[] sealed = new byte[plain.length + OVERHEAD];
    seal(binding, ByteBuffer.wrap(plain), ByteBuffer.wrap(sealed));
    return sealed;
  }

  byte @Nullable [] open(Binding binding, byte[] sealed) {
    byte[] plain = new byte[Math.max(0, sealed.length - OVERHEAD)];
    return open(binding, ByteBuffer.wrap(sealed), ByteBuffer.wrap(plain)) ? plain : null;
  }

  /** One thread's instances, which cost more to make than a small message costs to seal. */
  private static final class Primitives {
    private final Mac mac;
    private final Cipher cipher;
    private final Cipher block;
    private @Nullable SecretKey groupKey;
    private long group;

    Primitives(SecretKey key) {
      try {
        cipher = Cipher.getInstance("AES/GCM/NoPadding");
        block = Cipher.getInstance("AES/ECB/NoPadding");
        mac = Mac.getInstance(key.getAlgorithm());
        mac.init(key);
      } catch (GeneralSecurityException impossible) {
        throw new IllegalStateException(impossible);
      }
    }

    byte[] digest(Purpose purpose, long first, long second) {
      return mac.doFinal(
          ByteBuffer.allocate(1 + 2 * Long.BYTES)
              .put(purpose.letter)
              .putLong(first)
              .putLong(second)
              .array());
    }

    Cipher cipher(int mode, Binding binding, byte[] nonce) throws GeneralSecurityException {
      if (groupKey == null || group != binding.group()) {
        group = binding.group();
        groupKey = new SecretKeySpec(digest(Purpose.CIPHER, group, 0), "AES");
      }
      cipher.init(mode, groupKey, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
      cipher.updateAAD(binding.name());
      return cipher;
    }
  }
}
