package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.message.Destination;
import io.netty.buffer.ByteBuf;

/** A {@code basic.publish}. Its names stay bytes, since they need not be UTF-8. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Publish(int channel, byte[] exchange, byte[] routingKey, int flags) {
  static final int MANDATORY = 1;

  static Publish read(Frame frame) {
    ByteBuf in = frame.arguments().skipBytes(Short.BYTES);
    Publish publish =
        new Publish(
            frame.channel(), Frame.readShortString(in), Frame.readShortString(in), in.readByte());
    if (in.isReadable()) {
      throw ConnectionError.ofFrame("basic.publish goes on past its last argument");
    }
    return publish;
  }

  Destination destination() {
    return new Destination(new String(exchange, UTF_8), new String(routingKey, UTF_8));
  }

  Publish to(String otherExchange, int moreFlags) {
    return new Publish(channel, otherExchange.getBytes(UTF_8), routingKey, flags | moreFlags);
  }

  Frame frame() {
    return Frame.method(
        channel,
        Method.BASIC_PUBLISH,
        out -> {
          Frame.writeShortString(out.writeShort(0), exchange);
          Frame.writeShortString(out, routingKey).writeByte(flags);
        });
  }
}
