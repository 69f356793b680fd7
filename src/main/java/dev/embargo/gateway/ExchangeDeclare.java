package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.Headers;
import dev.embargo.message.Texts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An {@code exchange.declare}, and what the broker gets in its place. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ExchangeDeclare(int channel, byte[] name, byte[] type, int flags, byte[] arguments) {
  private static final String DELAYED = "x-delayed-message";
  private static final String PLAIN_TYPE = "x-delayed-type";
  private static final int PASSIVE = 1;
  private static final int NO_WAIT = 16;

  static ExchangeDeclare read(Frame frame) {
    ByteBuf in = frame.arguments().skipBytes(Short.BYTES);
    return new ExchangeDeclare(
        frame.channel(),
        Frame.readShortString(in),
        Frame.readShortString(in),
        in.readByte(),
        ByteBufUtil.getBytes(Unpooled.wrappedBuffer(Frame.readTable(in))));
  }

  boolean isAnswered() {
    return (flags & NO_WAIT) == 0;
  }

  /**
   * The plugin's type needs a trial, to learn whether the plugin's exchange still exists. So does a
   * declaration with no answer, or the check of a publish behind it could overtake it.
   */
  boolean needsTrial() {
    return (flags & PASSIVE) == 0 && (isDelayed() || !isAnswered());
  }

  Frame trial(int spareChannel) {
    ExchangeDeclare plain = plain();
    return new ExchangeDeclare(spareChannel, name, plain.type, plain.flags, arguments).frame();
  }

  /** The plugin's own refusal, if it would have refused. It checks a type only on creation. */
  @Nullable Close refusal(@Nullable Close ofTrial) {
    if (ofTrial == null || ofTrial.code() != AMQP.NOT_FOUND || !isDelayed() || hasPlainType()) {
      return null;
    }
    return Close.preconditionFailed(
        DELAYED.equals(statedPlainType())
            ? "Invalid argument, 'x-delayed-message' can't be used for 'x-delayed-type'"
            : "Invalid argument, 'x-delayed-type' must be an existing exchange type",
        Method.EXCHANGE_DECLARE);
  }

  /** For any other refusal of the trial, the broker gives the client the same. */
  Frame after(@Nullable Close ofTrial) {
    boolean pluginHasIt =
        ofTrial != null && ofTrial.text().matches("(?s).* but current is '+" + DELAYED + "'+");
    return (pluginHasIt ? this : plain()).frame();
  }

  /** Asks only whether another exchange exists. */
  Frame lookUp(String other) {
    return new ExchangeDeclare(channel, other.getBytes(UTF_8), type, PASSIVE, arguments).frame();
  }

  private ExchangeDeclare plain() {
    if (!isDelayed()) {
      return this;
    }
    return hasPlainType()
        ? new ExchangeDeclare(channel, name, statedPlainType().getBytes(UTF_8), flags, arguments)
        : new ExchangeDeclare(channel, name, type, flags | PASSIVE, arguments);
  }

  private boolean isDelayed() {
    return new String(type, UTF_8).equals(DELAYED);
  }

  private boolean hasPlainType() {
    String stated = statedPlainType();
    return !stated.isEmpty()
        && !stated.equals(DELAYED)
        && stated.getBytes(UTF_8).length <= Texts.LONGEST_NAME;
  }

  private String statedPlainType() {
    Object stated = Headers.readFrom(ByteBuffer.wrap(arguments)).scalar(PLAIN_TYPE);
    if (stated instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return stated instanceof String text ? text : "";
  }

  private Frame frame() {
    return Frame.method(
        channel,
        Method.EXCHANGE_DECLARE,
        out -> {
          Frame.writeShortString(out.writeShort(0), name);
          Frame.writeShortString(out, type).writeByte(flags).writeBytes(arguments);
        });
  }
}
