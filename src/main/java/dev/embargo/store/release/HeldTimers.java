package dev.embargo.store.release;

import dev.embargo.message.Window;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Position;
import java.util.ArrayList;
import java.util.List;

/** Reads the backlog in a rule's lane: its head exactly, and the rest from a sample. */
public final class HeldTimers {
  /** Stands for {@code count} messages in a row, whose windows close at {@code endsAt}. */
  public record Run(int count, long endsAt) {}

  /** One in so many is in {@code timer_sample}. */
  private static final int SAMPLED = 128;

  private record Held(Position position, long endsAt) {}

  private HeldTimers() {}

  /** What is due, in the order in which it will leave; the first {@code exact} one by one. */
  public static List<Run> due(Tx tx, int lane, long now, int exact) {
    List<Held> head =
        tx.list(
            "select due_at, turn, coalesce(ends_at, ?) from timer where lane = ? and due_at <= ? order by due_at, turn limit ?",
            row -> new Held(new Position(row.getLong(1), row.getLong(2)), row.getLong(3)),
            Window.NEVER,
            lane,
            now,
            exact);
    List<Run> runs = new ArrayList<>(head.stream().map(held -> new Run(1, held.endsAt())).toList());
    if (head.size() == exact) {
      Position last = head.get(exact - 1).position();
      runs.addAll(
          tx.list(
              """
              select coalesce(ends_at, ?) from timer
              where lane >= 1000 and hashint8(id) & 127 = 0
                and -lane = -?::int and (due_at, turn) > (?, ?) and due_at <= ?
              order by due_at, turn
              """,
              row -> new Run(SAMPLED, row.getLong(1)),
              Window.NEVER,
              lane,
              last.dueAt(),
              last.turn(),
              now));
    }
    return runs;
  }
}
