package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Frames as clients and brokers send them. */
final class Frames {
  private Frames() {}

  static byte[] bytes(Frame... frames) {
    ByteBuf all = Unpooled.buffer();
    List.of(frames).forEach(frame -> all.writeBytes(frame.bytes().duplicate()));
    return ByteBufUtil.getBytes(all);
  }

  /** Takes all that is there, which must be whole frames. */
  static List<Frame> take(Outgoing outgoing) {
    List<Frame> frames = new ArrayList<>();
    ByteBuf all = outgoing.take();
    while (all != null && all.isReadable()) {
      frames.add(Frame.read(all, Integer.MAX_VALUE).copy());
    }
    return frames;
  }

  static Frame limits(int method, int channelMax, int frameMax) {
    return Frame.method(
        0, method, out -> out.writeShort(channelMax).writeInt(frameMax).writeShort(0));
  }

  static Frame publish(int channel, String exchange, String routingKey) {
    return new Publish(channel, exchange.getBytes(UTF_8), routingKey.getBytes(UTF_8), 0).frame();
  }

  static Frame header(int channel, int bodySize, Map<String, ?> headers) {
    Envelope envelope = new Envelope();
    headers.forEach((name, value) -> envelope.headers().put(name, FieldValue.of(value)));
    return Frame.contentHeader(channel, bodySize, envelope.encode());
  }

  static Frame body(int channel, int size) {
    return Frame.of(AMQP.FRAME_BODY, channel, out -> out.writeZero(size));
  }

  static Frame declare(int channel, String name, String type) {
    byte[] table = FieldValue.of(Map.of("x-delayed-type", "topic")).encoded();
    return Frame.method(
        channel,
        Method.EXCHANGE_DECLARE,
        out -> {
          text(text(out.writeShort(0), name), type).writeByte(0);
          out.writeBytes(table, 1, table.length - 1);
        });
  }

  static Frame login(String mechanism, byte[] response) {
    return Frame.method(
        0,
        Method.CONNECTION_START_OK,
        out -> text(out.writeInt(0), mechanism).writeInt(response.length).writeBytes(response));
  }

  static ByteBuf text(ByteBuf out, String text) {
    return Frame.writeShortString(out, text.getBytes(UTF_8));
  }
}
