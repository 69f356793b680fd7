package dev.embargo.gateway;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Something from a client that must take its turn on the way to the broker. */
sealed interface Command {
  /** The bytes that it holds. */
  int size();

  /**
   * A publish that is to wait in Embargo, without its body.
   *
   * @param toEmbargo the method and the content header that put it in the gateway's queue
   * @param trial publishes for the spare channel that need the same rights as the original
   * @param refusal the gateway's own reason to refuse it
   */
  record DelayedPublish(
      Publish original, long bodySize, ByteBuf toEmbargo, ByteBuf trial, @Nullable Close refusal)
      implements Command {
    @Override
    public int size() {
      return refusal == null ? toEmbargo.capacity() + trial.capacity() : refusal.text().length();
    }
  }

  /** An {@code exchange.declare} that is tried on the spare channel first. */
  record TriedDeclare(ExchangeDeclare declare, int size) implements Command {}

  /** A frame that passes as it is, and has a bearing on the commands behind it. */
  record Noted(Frame frame) implements Command {
    @Override
    public int size() {
      return frame.size();
    }
  }
}
