package dev.embargo.store;

/** A place in a lane, whose order is by due time and then by arrival. */
public record Position(long dueAt, long id) implements Comparable<Position> {
  public static final Position FIRST = new Position(Long.MIN_VALUE, 0);

  public Position next() {
    return new Position(dueAt, id + 1);
  }

  public Position orEarlier(Position other) {
    return compareTo(other) <= 0 ? this : other;
  }

  @Override
  public int compareTo(Position other) {
    return dueAt != other.dueAt ? Long.compare(dueAt, other.dueAt) : Long.compare(id, other.id);
  }
}
