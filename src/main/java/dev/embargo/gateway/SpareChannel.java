package dev.embargo.gateway;

import io.netty.buffer.ByteBuf;
import java.util.Collection;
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

  private final Handshake handshake;
  private final Outgoing toBroker;
  private boolean open;
  private @Nullable Answer awaited;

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
    if (!open) {
      toBroker.add(Frame.method(number(), Method.CHANNEL_OPEN, out -> out.writeByte(0)));
      toBroker.add(Frame.method(number(), Method.TX_SELECT));
      open = true;
    }
    commands.forEach(toBroker::add);
    toBroker.add(Frame.method(number(), Method.TX_ROLLBACK));
    awaited = answer;
  }

  void fromBroker(Frame frame) {
    if (frame.method() == Method.CHANNEL_CLOSE) {
      toBroker.add(Frame.method(number(), Method.CHANNEL_CLOSE_OK));
      open = false;
      answer(Close.read(frame));
    } else if (frame.method() == Method.TX_ROLLBACK_OK) {
      answer(null);
    }
  }

  private void answer(@Nullable Close refusal) {
    Answer answer = awaited;
    awaited = null;
    if (answer != null) {
      answer.accept(refusal);
    }
  }
}
