package dev.embargo.store.messages;

/** A place in a lane, whose order is by due time and then by turn. */
public record Position(long dueAt, long turn) implements Comparable<Position> {
  public static final Position FIRST = new Position(Long.MIN_VALUE, 0);

  public Position next() {
    return new Position(dueAt, turn + 1);
  }

  public Position orEarlier(Position other) {
    return compareTo(other) <= 0 ? this : other;
  }

  @Override
  public int compareTo(Position other) {
    return dueAt != other.dueAt ? Long.compare(dueAt, other.dueAt) : Long.compare(turn, other.turn);
  }
}
