package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.Texts;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;

/**
 * Why a channel or a connection is closed.
 *
 * @param cause the {@link Method} that was refused
 */
record Close(int code, String text, int cause) {
  static Close read(Frame frame) {
    ByteBuf in = frame.arguments();
    return new Close(in.readUnsignedShort(), Frame.readText(in), in.readInt());
  }

  static Close preconditionFailed(String reason, int cause) {
    return new Close(AMQP.PRECONDITION_FAILED, "PRECONDITION_FAILED - " + reason, cause);
  }

  static Close forced(String reason) {
    return new Close(AMQP.CONNECTION_FORCED, "CONNECTION_FORCED - " + reason, Method.NONE);
  }

  /** Channel 0 is the connection. */
  Frame on(int channel) {
    byte[] whole = text.getBytes(UTF_8);
    byte[] fitting = Arrays.copyOf(whole, Math.min(whole.length, Texts.LONGEST_NAME));
    return Frame.method(
        channel,
        channel == 0 ? Method.CONNECTION_CLOSE : Method.CHANNEL_CLOSE,
        out -> Frame.writeShortString(out.writeShort(code), fitting).writeInt(cause));
  }
}
