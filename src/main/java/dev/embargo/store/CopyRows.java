package dev.embargo.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;

/**
 * PostgreSQL's binary copy format, which inserts rows a page at a time and holds none in memory.
 */
final class CopyRows implements NewRows, AutoCloseable {
  private static final byte[] SIGNATURE = {
    'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0, 0, 0, 0, 0, 0, 0, 0, 0
  };
  private static final int NULL = -1;
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocate(32 * 1024));

  private final CopyIn copy;
  private final ByteBuffer buffer = BUFFER.get().clear();

  CopyRows(CopyIn copy) {
    this.copy = copy;
    buffer.put(SIGNATURE);
  }

  @Override
  public CopyRows row(int columns) {
    room(Short.BYTES).putShort((short) columns);
    return this;
  }

  @Override
  public CopyRows bigint(long value) {
    room(12).putInt(Long.BYTES).putLong(value);
    return this;
  }

  @Override
  public CopyRows integer(int value) {
    room(8).putInt(Integer.BYTES).putInt(value);
    return this;
  }

  @Override
  public CopyRows bool(boolean value) {
    room(5).putInt(1).put((byte) (value ? 1 : 0));
    return this;
  }

  @Override
  public CopyRows text(@Nullable String value) {
    return bytes(value == null ? null : value.getBytes(UTF_8));
  }

  @Override
  public CopyRows bytes(byte @Nullable [] value) {
    room(Integer.BYTES).putInt(value == null ? NULL : value.length);
    for (int done = 0; value != null && done < value.length; ) {
      int step = Math.min(value.length - done, room(1).remaining());
      buffer.put(value, done, step);
      done += step;
    }
    return this;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      send();
    }
    return buffer;
  }

  private void send() {
    try {
      copy.writeToCopy(buffer.array(), buffer.arrayOffset(), buffer.position());
      buffer.clear();
    } catch (SQLException failure) {
      throw new SqlFailure(failure);
    }
  }

  void finish() throws SQLException {
    row(NULL).send();
    copy.endCopy();
  }

  @Override
  public void close() throws SQLException {
    if (copy.isActive()) {
      copy.cancelCopy();
    }
  }
}
