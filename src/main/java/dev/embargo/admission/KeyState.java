package dev.embargo.admission;

import dev.embargo.lifecycle.ClosingEventMessage;
import dev.embargo.message.Destination;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.EarlierMessages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is known under one key, from the store and from the instructions before in the batch. */
final class KeyState {
  /** Its latest valid message, which is the only one that can be scheduled. */
  @Nullable ExistingMessage latest;

  /** The highest version that it has seen. */
  @Nullable Long version;

  /** The messages that have been rejected since the latest, and still wait for a person. */
  private final List<EarlierMessages.Rejected> rejected = new ArrayList<>();

  /** What the last of them that had a start stated, whether or not it has been discarded. */
  private EarlierMessages.@Nullable Rejected lastWithStart;

  /** Oldest first. */
  final List<ClosingEventTable.Waiting> closingEvents = new ArrayList<>();

  boolean isStale(@Nullable Long stated) {
    return stated != null && version != null && stated <= version;
  }

  /** Whether something may still leave under it for an exchange other than this destination's. */
  boolean isForeignTo(Destination destination) {
    return latest != null
        && !latest.exchange.equals(destination.exchange())
        && (latest.state == State.SCHEDULED
            || latest.state == State.FAILED
            || !closingEvents.isEmpty());
  }

  void see(@Nullable Long stated) {
    if (stated != null && !isStale(stated)) {
      version = stated;
    }
  }

  void accept(ExistingMessage message) {
    latest = message;
    rejected.clear();
    lastWithStart = null;
  }

  void add(EarlierMessages.Rejected message) {
    if (message.state() == State.REJECTED) {
      rejected.add(message);
    }
    if (message.window() != null) {
      lastWithStart = message;
    }
  }

  /** Removes the rejected messages for the exchanges that a cancel reaches, and gives their ids. */
  List<Long> takeRejected(Predicate<String> reaches) {
    List<EarlierMessages.Rejected> taken =
        rejected.stream().filter(message -> reaches.test(message.exchange())).toList();
    rejected.removeIf(message -> reaches.test(message.exchange()));
    return taken.stream().map(EarlierMessages.Rejected::id).toList();
  }

  /**
   * A message that states no start must not lift an embargo, whatever became of the message that
   * set it. One with a start of its own takes over only from a story that is still running.
   *
   * @param reaches the exchanges from whose ended messages it may take over a closing event
   */
  Inheritance inheritance(boolean statesStart, long now, Predicate<String> reaches) {
    if (statesStart) {
      return ofRunningStory(now);
    }
    Inheritance valid =
        latest != null && latest.window.start() > now
            ? new Inheritance(latest.window, reaches.test(latest.exchange) ? latest.onClose : null)
            : ofRunningStory(now);
    EarlierMessages.Rejected last = lastWithStart;
    Window stated = last == null ? null : last.window();
    if (last == null || stated == null || stated.start() <= now) {
      return valid;
    }
    return new Inheritance(
        new Window(
            Math.max(stated.start(), valid.window().start()),
            stated.hasEnd() ? stated.end() : valid.window().end()),
        last.onClose() != null && reaches.test(last.exchange()) ? last.onClose() : valid.onClose());
  }

  private Inheritance ofRunningStory(long now) {
    if (latest != null && latest.state == State.SCHEDULED) {
      return new Inheritance(latest.window, latest.onClose);
    }
    if (latest != null && latest.state == State.FAILED && now < latest.window.end()) {
      return new Inheritance(new Window(now, latest.window.end()), latest.onClose);
    }
    ClosingEventTable.Waiting closing = closingEvents.isEmpty() ? null : closingEvents.getLast();
    // One that is due belongs to a story that is over, however long its destination keeps it
    // waiting.
    if (closing == null || closing.startsAt() <= now) {
      return Inheritance.none(now);
    }
    long end =
        closing.startsAt() == ClosingEventMessage.BY_HAND ? Window.NEVER : closing.startsAt();
    return new Inheritance(new Window(now, end), closing.routingKey());
  }
}
