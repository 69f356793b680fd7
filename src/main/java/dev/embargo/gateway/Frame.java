package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One whole AMQP frame. One that was read is a view, valid until its buffer is read again. */
record Frame(ByteBuf bytes) {
  /** The type, the channel and the payload's size come before the payload. */
  private static final int PAYLOAD_AT = 7;

  /** Those, and the byte that ends a frame. */
  static final int OVERHEAD = PAYLOAD_AT + 1;

  private static final short BASIC_CLASS = 60;

  /** The class, the weight and the body's size come before the envelope in a content header. */
  private static final int ENVELOPE_AT = 12;

  /**
   * Takes the next frame, or returns null until all of it has come.
   *
   * @throws ConnectionError as soon as the bytes cannot be a frame within the limit
   */
  static @Nullable Frame read(ByteBuf in, int largestPayload) {
    if (in.readableBytes() < PAYLOAD_AT) {
      return null;
    }
    int start = in.readerIndex();
    int type = in.getUnsignedByte(start);
    if ((type < AMQP.FRAME_METHOD || type > AMQP.FRAME_BODY) && type != AMQP.FRAME_HEARTBEAT) {
      throw ConnectionError.ofFrame("unknown frame type " + type);
    }
    long size = in.getUnsignedInt(start + 3);
    if (size > largestPayload) {
      throw ConnectionError.ofFrame(
          "a frame of " + size + " bytes is over the limit of " + largestPayload + " (frame_max)");
    }
    if (in.readableBytes() < size + OVERHEAD) {
      return null;
    }
    if (in.getUnsignedByte(start + PAYLOAD_AT + (int) size) != AMQP.FRAME_END) {
      throw ConnectionError.ofFrame("a frame does not end where its size says");
    }
    return new Frame(in.readSlice((int) size + OVERHEAD));
  }

  static Frame method(int channel, int method) {
    return method(channel, method, arguments -> {});
  }

  static Frame method(int channel, int method, Consumer<ByteBuf> arguments) {
    return of(AMQP.FRAME_METHOD, channel, out -> arguments.accept(out.writeInt(method)));
  }

  static Frame contentHeader(int channel, long bodySize, byte[] envelope) {
    return of(
        AMQP.FRAME_HEADER,
        channel,
        out -> out.writeShort(BASIC_CLASS).writeShort(0).writeLong(bodySize).writeBytes(envelope));
  }

  static Frame of(int type, int channel, Consumer<ByteBuf> payload) {
    ByteBuf out = onHeap().writeByte(type).writeShort(channel).writeInt(0);
    payload.accept(out);
    return new Frame(out.setInt(3, out.writerIndex() - PAYLOAD_AT).writeByte(AMQP.FRAME_END));
  }

  /** A buffer that the garbage collector frees. */
  static ByteBuf onHeap() {
    return Unpooled.buffer(128);
  }

  int type() {
    return bytes.getByte(0);
  }

  int channel() {
    return bytes.getUnsignedShort(1);
  }

  int method() {
    return type() == AMQP.FRAME_METHOD ? bytes.getInt(PAYLOAD_AT) : Method.NONE;
  }

  int size() {
    return bytes.readableBytes();
  }

  /** A method's arguments. Reading past their end throws, and writing changes the frame. */
  ByteBuf arguments() {
    return payloadFrom(Integer.BYTES);
  }

  long bodySize() {
    return payloadFrom(Integer.BYTES).readLong();
  }

  byte[] envelope() {
    return ByteBufUtil.getBytes(payloadFrom(ENVELOPE_AT));
  }

  private ByteBuf payloadFrom(int offset) {
    return bytes.slice(PAYLOAD_AT + offset, size() - OVERHEAD - offset);
  }

  /** The same frame in memory of its own. */
  Frame copy() {
    return new Frame(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(bytes)));
  }

  static byte[] readShortString(ByteBuf in) {
    return ByteBufUtil.getBytes(in.readSlice(in.readUnsignedByte()));
  }

  static String readText(ByteBuf in) {
    return new String(readShortString(in), UTF_8);
  }

  static ByteBuf writeShortString(ByteBuf out, byte[] text) {
    return out.writeByte(text.length).writeBytes(text);
  }

  /** A field table, with its length in front. */
  static ByteBuffer readTable(ByteBuf in) {
    return in.readSlice(Integer.BYTES + in.getInt(in.readerIndex())).nioBuffer();
  }
}
