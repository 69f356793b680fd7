package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.WriteListener;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The frames under the client library. Content headers go past its decoder untouched: it would
 * change some header values, and close the connection on others, again on every redelivery. Bodies
 * wait for room or are skipped, and publishes share their writes.
 */
final class Wire extends SocketFrameHandler {
  /** Asked before a body is read. It may wait for room; false skips the body. */
  @FunctionalInterface
  interface BodyGate {
    boolean wants(long bodySize, int envelopeSize);
  }

  /** A content header as it came. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record ContentHeader(long bodySize, byte[] envelope) {}

  /**
   * The class and weight, and then the body's size, come before the envelope in a content header.
   */
  private static final int BODY_SIZE_AT = 4;

  private static final int ENVELOPE_AT = BODY_SIZE_AT + Long.BYTES;
  private static final short ONLY_HEADERS = 1 << 13;
  private static final String CARRIER = "";

  /** The broker adds headers to a frame that may already be full, and sends it all the same. */
  private static final int LARGEST_FRAME = 4 << 20;

  private final Socket tcp;
  private final BodyGate gate;
  private boolean skippingBody;
  private volatile @Nullable Thread corkedBy;

  Wire(Socket tcp, Socket stream, BodyGate gate) throws IOException {
    super(stream);
    this.tcp = tcp;
    this.gate = gate;
  }

  @Override
  public void setFrameMax(int negotiated) {
    super.setFrameMax(LARGEST_FRAME);
  }

  @Override
  public @Nullable Frame readFrame() throws IOException {
    long began = System.nanoTime();
    Frame frame = super.readFrame();
    // Reads time out far sooner, so the process was frozen. What the socket holds has since gone
    // to another replica, and may have been overtaken.
    if (System.nanoTime() - began > Broker.PRESUMED_DEAD_AFTER.toNanos()) {
      throw new IOException("this process was frozen");
    }
    if (frame == null) {
      return null;
    }
    if (frame.getType() == AMQP.FRAME_HEADER) {
      return carry(frame);
    }
    return frame.getType() == AMQP.FRAME_BODY && skippingBody
        ? new Frame(AMQP.FRAME_HEARTBEAT, 0)
        : frame;
  }

  /** A content header whose one header holds the bytes of the real one. */
  private Frame carry(Frame frame) {
    byte[] real = frame.getPayload();
    long bodySize = ByteBuffer.wrap(real).getLong(BODY_SIZE_AT);
    skippingBody = !gate.wants(bodySize, real.length - ENVELOPE_AT);
    int entrySize = 2 + Integer.BYTES + real.length;
    ByteBuffer carrier = ByteBuffer.allocate(ENVELOPE_AT + Short.BYTES + Integer.BYTES + entrySize);
    carrier
        .put(real, 0, BODY_SIZE_AT)
        .putLong(skippingBody ? 0 : bodySize)
        .putShort(ONLY_HEADERS)
        .putInt(entrySize);
    carrier.put((byte) CARRIER.length()).put((byte) 'x').putInt(real.length).put(real);
    return new Frame(AMQP.FRAME_HEADER, frame.getChannel(), carrier.array());
  }

  static ContentHeader received(AMQP.BasicProperties carrier) {
    byte[] real = (byte[]) Objects.requireNonNull(carrier.getHeaders().get(CARRIER));
    return new ContentHeader(
        ByteBuffer.wrap(real).getLong(BODY_SIZE_AT),
        Arrays.copyOfRange(real, ENVELOPE_AT, real.length));
  }

  /** Properties that the library sends as exactly these bytes. */
  static AMQP.BasicProperties toSend(byte[] envelope) {
    return new AMQP.BasicProperties() {
      @Override
      public Frame toFrame(int channel, long bodySize) {
        ByteBuffer header = ByteBuffer.allocate(ENVELOPE_AT + envelope.length);
        header.putShort((short) getClassId()).putShort((short) 0).putLong(bodySize).put(envelope);
        return new Frame(AMQP.FRAME_HEADER, channel, header.flip());
      }
    };
  }

  /** While corked, what this thread writes waits in the buffer for more. */
  void cork(boolean corked) {
    corkedBy = corked ? Thread.currentThread() : null;
  }

  @Override
  public void flush(@Nullable WriteListener listener) throws IOException {
    if (!Thread.currentThread().equals(corkedBy)) {
      super.flush(listener);
    }
  }

  /** Resets the connection. Unlike the library's close, this never waits to write. */
  @Override
  public void close() {
    try {
      tcp.close();
    } catch (IOException alreadyGone) {
      Logger.getLogger(Wire.class).debug("Closing a socket failed", alreadyGone);
    }
  }
}
