package dev.embargo.gateway;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.nio.BufferUnderflowException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the gateway does to one connection's bytes, in both directions. It has no socket. */
final class Session {
  /** The broker adds headers to a frame that may already be full, and sends it all the same. */
  private static final int LARGEST_FROM_BROKER = 4 * Handshake.LARGEST_FRAME_MAX;

  private enum State {
    AWAITING_PROTOCOL,
    OPEN,
    /** The client has been told to go. What it sent before it knew still reaches the broker. */
    CLOSED_BY_GATEWAY,
    CLOSED_BY_BROKER,
    ENDED
  }

  final Outgoing toClient;
  final Outgoing toBroker;
  final Grants grants = new Grants();

  private final Handshake handshake = new Handshake();
  private final ChannelErrors errors = new ChannelErrors();
  private final Redirection redirection;
  private final GatewayMetrics metrics;
  private final SpareChannel spare;
  private final CommandQueue queue;

  /** By channel, since the frames of several channels interleave. */
  private final Map<Integer, Publish> awaitingHeader = new HashMap<>();

  private State state = State.AWAITING_PROTOCOL;
  private boolean saidGoodbye;
  private @Nullable String failure;

  Session(Redirection redirection, GatewayMetrics metrics, ByteBufAllocator allocator) {
    this.redirection = redirection;
    this.metrics = metrics;
    this.toClient = new Outgoing(allocator);
    this.toBroker = new Outgoing(allocator);
    this.spare = new SpareChannel(handshake, toBroker);
    this.queue = new CommandQueue(toBroker, spare, errors, grants, allocator, metrics);
  }

  void bar(Set<String> users) {
    handshake.bar(users);
  }

  /** Takes every whole frame, and leaves the rest. */
  void fromClient(ByteBuf in) {
    if (state == State.AWAITING_PROTOCOL) {
      if (in.readableBytes() < Handshake.PROTOCOL.readableBytes()) {
        return;
      }
      readProtocol(in.readSlice(Handshake.PROTOCOL.readableBytes()));
    }
    readFrames(in, true, this::clientSent);
  }

  void fromBroker(ByteBuf in) {
    readFrames(in, false, this::brokerSent);
  }

  /** For when the broker's answers are not being read. Null if none is awaited. */
  @Nullable SecondConnection trialOnSecondConnection() {
    queue.stopAwaitingDeclares();
    return spare.onSecondConnection();
  }

  /** Sends what an answer on a second connection has freed. */
  void advance() {
    queue.advance();
  }

  private void readProtocol(ByteBuf asked) {
    if (asked.equals(Handshake.PROTOCOL) || asked.equals(Handshake.OLD_PROTOCOL)) {
      toBroker.add(asked);
      state = State.OPEN;
    } else {
      toClient.add(Handshake.PROTOCOL);
      failure = "it does not speak AMQP 0-9-1, or expects TLS where there is none";
      state = State.ENDED;
    }
  }

  private void readFrames(ByteBuf in, boolean fromClient, Consumer<Frame> reader) {
    try {
      while (state != State.ENDED) {
        Frame frame = Frame.read(in, fromClient ? handshake.frameMax() : LARGEST_FROM_BROKER);
        if (frame == null) {
          queue.advance();
          return;
        }
        reader.accept(frame);
      }
    } catch (ConnectionError error) {
      fail(error.close());
    } catch (Refusal
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | BufferUnderflowException undecodable) {
      fail(ConnectionError.ofFrame("a frame's fields cannot be decoded").close());
    }
    in.skipBytes(in.readableBytes());
  }

  private void clientSent(Frame frame) {
    int channel = frame.channel();
    if (state == State.CLOSED_BY_BROKER && channel != 0) {
      return;
    }
    if (channel >= handshake.spareChannel()) {
      throw new ConnectionError(
          AMQP.NOT_ALLOWED, "NOT_ALLOWED - channel " + channel + " is above channel_max");
    }
    Publish publish = awaitingHeader.remove(channel);
    if (publish != null) {
      published(publish, frame);
      return;
    }
    switch (frame.method()) {
      case Method.BASIC_PUBLISH -> awaitingHeader.put(channel, Publish.read(frame));
      case Method.EXCHANGE_DECLARE -> {
        ExchangeDeclare declare = ExchangeDeclare.read(frame);
        queue.add(
            declare.needsTrial()
                ? new Command.TriedDeclare(declare, frame.size())
                : new Command.Noted(frame.copy()));
      }
      case Method.CONNECTION_UPDATE_SECRET -> {
        handshake.renewLogin(frame);
        queue.add(new Command.Noted(frame.copy()));
      }
      case Method.CHANNEL_OPEN, Method.EXCHANGE_DELETE ->
          queue.add(new Command.Noted(frame.copy()));
      case Method.CONNECTION_CLOSE_OK ->
          queue.add(state == State.CLOSED_BY_GATEWAY ? goodbye("the gateway closed it") : frame);
      case Method.CONNECTION_START_OK, Method.CONNECTION_TUNE_OK, Method.CONNECTION_OPEN -> {
        handshake.follow(frame);
        queue.add(frame);
      }
      default -> queue.add(frame);
    }
  }

  private void published(Publish publish, Frame header) {
    if (header.type() != AMQP.FRAME_HEADER) {
      throw new ConnectionError(
          AMQP.UNEXPECTED_FRAME, "UNEXPECTED_FRAME - expected a content header after a publish");
    }
    Command.DelayedPublish delayed = redirection.redirect(publish, header, handshake);
    if (delayed != null) {
      queue.add(delayed);
    } else {
      metrics.passed.increment();
      queue.add(publish.frame());
      queue.add(header);
    }
  }

  private void brokerSent(Frame frame) {
    if (frame.channel() == handshake.spareChannel()) {
      spare.fromBroker(frame);
      return;
    }
    queue.brokerSent(frame);
    Frame forClient = frame;
    switch (frame.method()) {
      case Method.CONNECTION_TUNE -> handshake.offer(frame);
      case Method.CHANNEL_CLOSE -> forClient = errors.reworded(frame);
      case Method.CONNECTION_CLOSE_OK -> saidGoodbye = false;
      case Method.BASIC_RETURN -> failIfDelayed(frame);
      case Method.CONNECTION_CLOSE -> {
        // No trial will be answered, and the client's answer must not wait behind one.
        queue.discard();
        toClient.add(state == State.OPEN ? frame.bytes() : Unpooled.EMPTY_BUFFER);
        state = state == State.OPEN ? State.CLOSED_BY_BROKER : State.ENDED;
      }
      default -> {}
    }
    if (state == State.OPEN
        || (state == State.CLOSED_BY_BROKER && frame.method() == Method.CONNECTION_CLOSE_OK)) {
      toClient.add(forClient);
    }
  }

  /** The confirm that follows a return would say that the message is safe. */
  private void failIfDelayed(Frame returned) {
    ByteBuf in = returned.arguments().skipBytes(Short.BYTES);
    in.skipBytes(in.readUnsignedByte());
    if (Frame.readText(in).equals(redirection.exchange())) {
      throw new ConnectionError(
          AMQP.INTERNAL_ERROR,
          "INTERNAL_ERROR - a delayed message was not taken: Embargo's queue '"
              + redirection.exchange()
              + "' is missing or not bound");
    }
  }

  private Frame goodbye(String reason) {
    saidGoodbye = true;
    return new Close(AMQP.REPLY_SUCCESS, reason, Method.NONE).on(0);
  }

  /** Asks the client to go. */
  void close(Close reason) {
    if (state == State.OPEN) {
      toClient.add(reason.on(0));
      state = State.CLOSED_BY_GATEWAY;
    } else if (state == State.AWAITING_PROTOCOL) {
      state = State.ENDED;
    }
  }

  /** Tells both sides why, and reads no more from either. */
  void fail(Close reason) {
    if (state == State.OPEN) {
      toClient.add(reason.on(0));
    }
    if (state != State.ENDED) {
      queue.discard();
      toBroker.add(goodbye(reason.text()));
      failure = reason.text();
      state = State.ENDED;
    }
  }

  /** Whether the broker has been asked to close, and may still be reading what came before. */
  boolean awaitsBrokersClose() {
    return saidGoodbye && state != State.ENDED;
  }

  boolean hasBegun() {
    return state != State.AWAITING_PROTOCOL;
  }

  boolean hasEnded() {
    return state == State.ENDED;
  }

  /** Why the gateway ended it, if it did. */
  @Nullable String failure() {
    return failure;
  }

  /** The client's bytes that wait for a trial. */
  int heldBytes() {
    return queue.heldBytes();
  }

  void discard() {
    state = State.ENDED;
    queue.discard();
    toClient.discard();
    toBroker.discard();
  }
}
