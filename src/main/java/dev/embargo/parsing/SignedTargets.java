package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Headers;
import dev.embargo.message.Names;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The header in which a gateway tells the service where a message is to go. It holds a signature,
 * the exchange, and an envelope with whatever else decides the route or must be kept from the
 * intake queue. The signature also covers the virtual host and the routing key.
 */
@Singleton
public final class SignedTargets {
  public static final String HEADER = "x-embargo-target";

  private static final String ALGORITHM = "HmacSHA256";
  private static final int SIGNATURE_SIZE = 32;
  private static final int SHORTEST_SECRET = 16;

  private final String intake;

  /** The first signs. */
  private final List<ThreadLocal<Mac>> signers;

  public SignedTargets(Settings settings, Names names) {
    List<String> secrets =
        settings.gateway().secret().orElse(List.of()).stream().map(String::strip).toList();
    if (secrets.size() > 2 || secrets.stream().anyMatch(one -> one.length() < SHORTEST_SECRET)) {
      throw new WrongSetting(
          "embargo.gateway.secret",
          "must be one secret of at least 16 characters, or two with a comma between them");
    }
    this.intake = names.gateway();
    this.signers = secrets.stream().map(one -> ThreadLocal.withInitial(() -> mac(one))).toList();
  }

  private static Mac mac(String secret) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
      return mac;
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  public static boolean namesCopies(Headers.Header header) {
    return header.name().equals("CC") || header.name().equals("BCC");
  }

  public static boolean namesClosingEvent(Headers.Header header) {
    return header.name().equalsIgnoreCase(DirectiveName.ON_CLOSE.header());
  }

  private static boolean namesRoutes(Headers.Header header) {
    return namesCopies(header) || namesClosingEvent(header);
  }

  /** Changes an envelope for the way through the gateway's queue. */
  public void sign(Envelope envelope, String virtualHost, Destination target) {
    Envelope carried = new Envelope();
    move(envelope, carried);
    byte[] exchange = target.exchange().getBytes(UTF_8);
    byte[] rest = carried.encode();
    ByteBuffer value =
        ByteBuffer.allocate(SIGNATURE_SIZE + Short.BYTES + exchange.length + rest.length);
    value.position(SIGNATURE_SIZE).putShort((short) exchange.length).put(exchange).put(rest);
    value.put(
        0, signature(signers.getFirst().get(), virtualHost, target.routingKey(), value.array()));
    envelope.headers().put(HEADER, FieldValue.of(value.array()));
  }

  /**
   * Undoes {@link #sign}, and returns the exchange. Without a true signature it changes nothing,
   * and returns null.
   */
  @Nullable String open(Envelope envelope, String virtualHost, String routingKey) {
    if (!(envelope.headers().scalar(HEADER) instanceof byte[] value)
        || !isTrue(value, virtualHost, routingKey)) {
      return null;
    }
    int exchangeAt = SIGNATURE_SIZE + Short.BYTES;
    int length = ByteBuffer.wrap(value).getShort(SIGNATURE_SIZE);
    envelope.headers().remove(HEADER);
    envelope.headers().entries().removeIf(SignedTargets::namesRoutes);
    move(Envelope.decode(Arrays.copyOfRange(value, exchangeAt + length, value.length)), envelope);
    return new String(value, exchangeAt, length, UTF_8);
  }

  private boolean isTrue(byte[] value, String virtualHost, String routingKey) {
    byte[] stated = Arrays.copyOf(value, SIGNATURE_SIZE);
    for (ThreadLocal<Mac> signer : signers) {
      if (value.length > SIGNATURE_SIZE
          && MessageDigest.isEqual(
              stated, signature(signer.get(), virtualHost, routingKey, value))) {
        return true;
      }
    }
    return false;
  }

  private byte[] signature(Mac mac, String virtualHost, String routingKey, byte[] value) {
    for (String name : List.of(intake, virtualHost, routingKey)) {
      byte[] bytes = name.getBytes(UTF_8);
      mac.update((byte) (bytes.length >> Byte.SIZE));
      mac.update((byte) bytes.length);
      mac.update(bytes);
    }
    mac.update(value, SIGNATURE_SIZE, value.length - SIGNATURE_SIZE);
    return mac.doFinal();
  }

  /** The intake queue would reorder by a priority, act on an expiration, and lose a BCC. */
  private static void move(Envelope from, Envelope to) {
    for (Headers.Header header : from.headers().entries()) {
      if (namesRoutes(header)) {
        to.headers().entries().add(header);
      }
    }
    from.headers().entries().removeIf(SignedTargets::namesRoutes);
    from.move(Property.PRIORITY, to);
    try {
      from.ttl();
      from.move(Property.EXPIRATION, to);
    } catch (Refusal unreadable) {
      // It stays, for the broker to refuse in its own words.
    }
  }
}
