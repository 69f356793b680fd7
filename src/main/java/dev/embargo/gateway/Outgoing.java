package dev.embargo.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/** Gathers frames for one write. It holds no memory while it is empty. */
final class Outgoing {
  private static final int FIRST_CAPACITY = 8 << 10;

  private final ByteBufAllocator allocator;
  private @Nullable ByteBuf gathered;

  Outgoing(ByteBufAllocator allocator) {
    this.allocator = allocator;
  }

  void add(Frame frame) {
    add(frame.bytes());
  }

  void add(ByteBuf bytes) {
    if (gathered == null) {
      gathered = allocator.ioBuffer(Math.max(FIRST_CAPACITY, bytes.readableBytes()));
    }
    gathered.writeBytes(bytes, bytes.readerIndex(), bytes.readableBytes());
  }

  int size() {
    return gathered == null ? 0 : gathered.readableBytes();
  }

  /** Moves the oldest bytes to another. */
  void move(int length, Outgoing other) {
    if (gathered != null && length > 0) {
      other.add(gathered.readSlice(length));
      if (!gathered.discardSomeReadBytes().isReadable()) {
        discard();
      }
    }
  }

  /** Everything so far, which the caller must release. */
  @Nullable ByteBuf take() {
    ByteBuf taken = gathered;
    gathered = null;
    return taken;
  }

  void discard() {
    ByteBuf taken = take();
    if (taken != null) {
      taken.release();
    }
  }
}
