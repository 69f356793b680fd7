package dev.embargo.parsing;

import dev.embargo.message.Envelope;
import dev.embargo.message.Property;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The body of an AMQP 1.0 message that is more than one section of bytes. The broker hands it on in
 * that protocol's encoding: sections that each open with 0x00 0x53 and their kind.
 */
final class WrappedBody {
  private static final short SECTION = 0x0053;
  private static final byte DATA = 0x75;
  private static final byte VALUE = 0x77;
  private static final byte FOOTER = 0x78;

  private WrappedBody() {}

  /** An edit may have replaced the body and left the type, so both are asked. */
  static boolean isWrapped(Envelope envelope, byte[] body) {
    return "amqp-1.0".equals(envelope.text(Property.TYPE)) && body.length > 0 && body[0] == 0;
  }

  /** The text or bytes inside; empty if it holds a structure, such as a map, or is malformed. */
  static Optional<byte[]> content(byte[] body) {
    ByteBuffer in = ByteBuffer.wrap(body);
    ByteArrayOutputStream content = new ByteArrayOutputStream(body.length);
    try {
      while (in.hasRemaining()) {
        byte kind = in.getShort() == SECTION ? in.get() : 0;
        if (kind == FOOTER) {
          break;
        }
        int format = Byte.toUnsignedInt(in.get());
        if (kind == VALUE && format >= 0x40 && format < 0xA0) {
          // Null, a number or another value of fixed width, in which no window can stand.
          break;
        }
        // The high four bits give the width of the length; 0xA and 0xB are bytes, text or a symbol.
        int length =
            switch (format >> 4) {
              case 0xA -> Byte.toUnsignedInt(in.get());
              case 0xB -> in.getInt();
              default -> -1;
            };
        if ((kind != DATA && kind != VALUE) || length < 0 || length > in.remaining()) {
          return Optional.empty();
        }
        content.write(body, in.position(), length);
        in.position(in.position() + length);
      }
    } catch (BufferUnderflowException cutShort) {
      return Optional.empty();
    }
    return Optional.of(content.toByteArray());
  }
}
