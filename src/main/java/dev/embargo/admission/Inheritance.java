package dev.embargo.admission;

import dev.embargo.message.Addressing;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import org.jspecify.annotations.Nullable;

/** What a correction takes over from its key, as far as it does not say otherwise. */
record Inheritance(Window window, @Nullable String onClose) {
  static Inheritance none(long now) {
    return new Inheritance(new Window(now, Window.NEVER), null);
  }

  /** The window of a message that arrived within the millisecond {@code arrival}. */
  Window windowOf(Instruction.Schedule message, long arrival) {
    StatedWindow stated = message.window();
    if (!stated.statesStart() && window.start() == Window.UNREADABLE.start()) {
      throw Refusal.invalid(
          Reason.START_UNKNOWN,
          DirectiveName.START.field(),
          null,
          "is missing, and the start of an earlier message under this key could not be read; state the start in x-visible-from or x-delay (0 for now)");
    }
    Window resolved = stated.resolve(arrival, window);
    // A start of its own begins a new window, unless the old end is when the story is to be closed.
    boolean keepsEnd =
        !stated.statesStart()
            || stated.startsAtOnce()
            || (onClose != null
                && message.addressing().onClose() == null
                && resolved.start() < window.end());
    return stated.end() != null || keepsEnd ? resolved : new Window(resolved.start(), Window.NEVER);
  }

  Addressing addressingOf(Instruction.Schedule message) {
    Addressing own = message.addressing();
    return own.onClose() == null && onClose != null ? own.withOnClose(onClose) : own;
  }
}
