package dev.embargo.release;

import dev.embargo.loop.Timeouts;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.RefusalTable.Parked;
import dev.embargo.store.release.RefusingDestination;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Backs off a destination whose queue refuses messages. Each publish there may make a copy in
 * another bound queue, so one message at a time finds out whether it has room again. After each
 * good answer twice as many follow, until none is parked.
 */
final class Probing {
  /** Messages that have never been refused wait no longer than this for a recovered destination. */
  static final long LONGEST_WAIT_MILLIS = 10_000;

  static final int LONGEST_STRIDE = 1_000;

  /**
   * What a look at a destination comes to.
   *
   * @param next its row from now on, or null if it is no longer backed off
   */
  record Step(List<Parked> letThrough, @Nullable RefusingDestination next) {}

  private Probing() {}

  /**
   * Takes its first parked timers: more than its stride, if it has so many. Those that are closing
   * would find out nothing, so they go along uncounted.
   */
  static Step look(RefusingDestination row, List<Parked> parked, long now) {
    boolean recovered = row.stride() > 1;
    List<Parked> free = new ArrayList<>();
    int room = row.stride();
    for (Parked one : parked) {
      if (room == 0 || !one.locked() || (!recovered && one.position().dueAt() > now)) {
        break;
      }
      free.add(one);
      room -= one.closing() ? 0 : 1;
    }
    if (parked.isEmpty()
        || (recovered && free.size() == parked.size() && parked.size() <= row.stride())) {
      return new Step(free, null);
    }
    if (free.isEmpty()) {
      long lookAt = Math.max(parked.getFirst().position().dueAt(), now + 20);
      return new Step(free, with(row, row.through(), row.probeAt(), lookAt));
    }
    // The answer brings the next look forward. There is none if the probe is paused or cancelled.
    long noAnswerAt = now + LONGEST_WAIT_MILLIS;
    return new Step(free, with(row, free.getLast().position(), noAnswerAt, noAnswerAt));
  }

  /** A timer that was let through has had an answer other than a queue's refusal. */
  static RefusingDestination answered(RefusingDestination row, long now) {
    // Without a position, another lane has since met a refusal or still waits for a confirm.
    return row.through() == null
        ? row
        : new RefusingDestination(
            row.destination(),
            0,
            Math.min(LONGEST_STRIDE, 2 * row.stride()),
            row.through(),
            now,
            now,
            row.words());
  }

  /** A timer that was let through has ended without a publish. */
  static RefusingDestination endedUnsent(RefusingDestination row, long now) {
    return row.through() == null ? row : with(row, row.through(), now, now);
  }

  /** No later timer may now pass as let through, and the look must not be left for a later one. */
  static RefusingDestination parked(RefusingDestination row, Position first) {
    Position through = row.through();
    return with(
        row,
        through == null ? null : through.orEarlier(new Position(first.dueAt(), first.turn() - 1)),
        row.probeAt(),
        row.probeAt());
  }

  static RefusingDestination refused(
      RefusingDestination row, String words, BackOff backOff, long now) {
    long wait = Math.min(LONGEST_WAIT_MILLIS, backOff.waitAfter(row.refusals() + 1));
    return closed(row, words, Math.max(row.through() == null ? row.probeAt() : 0, now + wait));
  }

  /** The unconfirmed publishes are the probe, so there is no other while their worker waits. */
  static RefusingDestination unconfirmed(RefusingDestination row, long now) {
    return closed(
        row, "a queue does not confirm messages", now + Timeouts.CONFIRM_ABANDONED.toMillis());
  }

  /** The last of the unconfirmed publishes has had its answer. */
  static RefusingDestination noLongerUnconfirmed(RefusingDestination row, long now) {
    return with(row, row.through(), now, now);
  }

  private static RefusingDestination closed(RefusingDestination row, String words, long until) {
    return new RefusingDestination(
        row.destination(), row.refusals() + 1, 1, null, until, until, words);
  }

  private static RefusingDestination with(
      RefusingDestination row, @Nullable Position through, long probeAt, long lookAt) {
    return new RefusingDestination(
        row.destination(), row.refusals(), row.stride(), through, probeAt, lookAt, row.words());
  }
}
