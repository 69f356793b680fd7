package dev.embargo.lifecycle;

import dev.embargo.config.Source;
import dev.embargo.message.Window;
import dev.embargo.store.messages.MessageRow;

/** When a message falls due. Every way of scheduling or moving one goes by this rule. */
public record DueTime(Window window, long at) {
  /** A closing event takes no margin: it follows the end of its message, which has none either. */
  public static DueTime of(MessageRow message, Source source) {
    Window window = message.window();
    return new DueTime(
        window, window.start() + (message.origin().closes() == null ? source.releaseMargin() : 0));
  }

  /** A message whose start has passed goes back to it, and so to its place in the order. */
  static DueTime atOnce(Window window, long now) {
    long start = Math.min(now, window.start());
    return new DueTime(new Window(start, window.end()), start);
  }

  /** Whether the window has closed, or closes before the message is due. */
  public boolean isTooLate(long now) {
    return window.isClosedAt(Math.max(now, at));
  }

  DueTime orRefuse(long now) {
    if (isTooLate(now)) {
      throw window.closed();
    }
    return this;
  }
}
