package dev.embargo.admission;

import dev.embargo.lifecycle.ClosingEventMessage;
import dev.embargo.message.Destination;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.EarlierMessages;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known under one key, from the store and from the instructions before in the batch. */
final class KeyState {
  /** Its latest valid message, which is the only one that can be scheduled. */
  @Nullable ExistingMessage latest;

  /** The highest version that it has seen. */
  @Nullable Long version;

  /** The messages that have been rejected since the latest, and still wait for a person. */
  final List<Long> rejected = new ArrayList<>();

  /** What the last of them that had a start stated, whether or not it has been discarded. */
  private @Nullable Inheritance statedByRejected;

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
    statedByRejected = null;
  }

  void add(EarlierMessages.Rejected message) {
    Window window = message.window();
    if (message.state() == State.REJECTED) {
      rejected.add(message.id());
    }
    if (window != null) {
      statedByRejected = new Inheritance(window, message.onClose());
    }
  }

  /**
   * A message that states no start must not lift an embargo, whatever became of the message that
   * set it. One with a start of its own takes over only from a story that is still running.
   */
  Inheritance inheritance(boolean statesStart, long now) {
    if (statesStart) {
      return ofRunningStory(now);
    }
    Inheritance valid =
        latest != null && latest.window.start() > now
            ? new Inheritance(latest.window, latest.onClose)
            : ofRunningStory(now);
    if (statedByRejected == null || statedByRejected.window().start() <= now) {
      return valid;
    }
    Window stated = statedByRejected.window();
    return new Inheritance(
        new Window(
            Math.max(stated.start(), valid.window().start()),
            stated.hasEnd() ? stated.end() : valid.window().end()),
        statedByRejected.onClose() == null ? valid.onClose() : statedByRejected.onClose());
  }

  private Inheritance ofRunningStory(long now) {
    if (latest != null && latest.state == State.SCHEDULED) {
      return new Inheritance(latest.window, latest.onClose);
    }
    if (latest != null && latest.state == State.FAILED && now < latest.window.end()) {
      return new Inheritance(new Window(now, latest.window.end()), latest.onClose);
    }
    ClosingEventTable.Waiting closing =
        closingEvents.isEmpty() ? null : closingEvents.get(closingEvents.size() - 1);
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
