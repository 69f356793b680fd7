package dev.embargo.store.messages;

import dev.embargo.message.Window;
import dev.embargo.store.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A row of {@code timer}; the migration explains its columns. */
public record TimerRow(
    long id,
    long dueAt,
    long turn,
    long endsAt,
    int destination,
    int size,
    int attempts,
    boolean suspect,
    boolean wasDue) {
  public static final String COLUMNS =
      "id, due_at, ends_at, destination, size, attempts, suspect, was_due, turn";

  public static final int WIDTH = COLUMNS.split(",", -1).length;

  public static TimerRow read(ResultSet row) throws SQLException {
    Long end = Tx.longOrNull(row, 3);
    return new TimerRow(
        row.getLong(1),
        row.getLong(2),
        row.getLong(9),
        end == null ? Window.NEVER : end,
        row.getInt(4),
        row.getInt(5),
        row.getInt(6),
        row.getBoolean(7),
        row.getBoolean(8));
  }

  public Position position() {
    return new Position(dueAt, turn);
  }

  /** A release that crashed leaves no trace, so whatever has ever been due may have left. */
  public boolean mayHaveLeftBy(long now) {
    return wasDue || dueAt <= now;
  }
}
