package dev.embargo.gateway;

import io.netty.buffer.ByteBuf;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The gateway's own channel on a client's connection. It tries commands there with the client's
 * rights, in a transaction that it rolls back, so that no publish reaches a queue.
 */
final class SpareChannel {
  /** Takes the broker's refusal of one of the commands, or null if it refused none. */
  @FunctionalInterface
  interface Answer {
    void accept(@Nullable Close refusal);
  }

  /** Commands to try, and who wants the answer. */
  private record Trial(Collection<ByteBuf> commands, Answer answer) {}

  private final Handshake handshake;
  private final Outgoing toBroker;
  private boolean open;
  private @Nullable Trial awaited;

  /** The one that the broker has yet to answer here, though a second connection may have. */
  private @Nullable Trial sent;

  SpareChannel(Handshake handshake, Outgoing toBroker) {
    this.handshake = handshake;
    this.toBroker = toBroker;
  }

  int number() {
    return handshake.spareChannel();
  }

  boolean isBusy() {
    return awaited != null;
  }

  void attempt(Collection<ByteBuf> commands, Answer answer) {
    awaited = new Trial(commands, answer);
    sendAwaited();
  }

  private void sendAwaited() {
    if (sent == null && awaited != null) {
      write(awaited, open, toBroker::add);
      open = true;
      sent = awaited;
    }
  }

  private void write(Trial trial, boolean isOpen, Consumer<ByteBuf> out) {
    if (!isOpen) {
      out.accept(Frame.method(number(), Method.CHANNEL_OPEN, none -> none.writeByte(0)).bytes());
      out.accept(Frame.method(number(), Method.TX_SELECT).bytes());
    }
    trial.commands().forEach(out);
    out.accept(Frame.method(number(), Method.TX_ROLLBACK).bytes());
  }

  /** The awaited trial, to be made once more. Whichever answer comes first counts. */
  @Nullable SecondConnection onSecondConnection() {
    Trial trial = awaited;
    if (trial == null) {
      return null;
    }
    ByteBuf request = handshake.again();
    write(trial, false, bytes -> request.writeBytes(bytes.duplicate()));
    return new SecondConnection(request, refusal -> answer(trial, refusal));
  }

  void fromBroker(Frame frame) {
    boolean refused = frame.method() == Method.CHANNEL_CLOSE;
    if (refused) {
      toBroker.add(Frame.method(number(), Method.CHANNEL_CLOSE_OK));
      open = false;
    }
    Trial trial = sent;
    if (trial != null && (refused || frame.method() == Method.TX_ROLLBACK_OK)) {
      sent = null;
      answer(trial, refused ? Close.read(frame) : null);
      sendAwaited();
    }
  }

  private void answer(Trial trial, @Nullable Close refusal) {
    if (trial.equals(awaited)) {
      awaited = null;
      trial.answer().accept(refusal);
    }
  }
}
