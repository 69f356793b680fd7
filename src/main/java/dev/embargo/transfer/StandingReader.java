package dev.embargo.transfer;

import static dev.embargo.transfer.LineValues.count;
import static dev.embargo.transfer.LineValues.id;
import static dev.embargo.transfer.LineValues.millis;
import static dev.embargo.transfer.LineValues.name;
import static dev.embargo.transfer.LineValues.required;
import static dev.embargo.transfer.LineValues.text;
import static java.util.Objects.requireNonNullElse;

import dev.embargo.message.Destination;
import dev.embargo.message.Ending;
import dev.embargo.message.Numbers;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.store.messages.Standing;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks what an export says has become of a message: its ending, its timer and its history. */
final class StandingReader {
  private StandingReader() {}

  static Standing read(MessageLine line, State state, long now) {
    boolean mayHaveLeft = Boolean.TRUE.equals(line.mayHaveLeft());
    Ending ending =
        switch (state) {
          case SCHEDULED -> null;
          case DELIVERED -> Ending.DELIVERED;
          default ->
              new Ending(
                  state,
                  code(required("code", line.code())),
                  required("reason", text(line.reason())),
                  name(line.field()),
                  name(line.value()),
                  mayHaveLeft);
        };
    List<Standing.Event> history = new ArrayList<>();
    for (MessageLine.Event given :
        requireNonNullElse(line.history(), List.<MessageLine.@Nullable Event>of())) {
      MessageLine.Event event = required("history", given);
      history.add(
          new Standing.Event(
              required("history.at", millis("history.at", event.at())),
              required("history.event", name(event.event())),
              text(event.by()),
              requireNonNullElse(text(event.detail()), ""),
              event.action() == null
                  ? null
                  : Long.valueOf(Numbers.whole("history.action", event.action())),
              before(event.before())));
    }
    Standing.Former former = line.former();
    Long endedAt = millis("endedAt", line.endedAt());
    return new Standing(
        ending,
        endedAt == null ? null : Long.valueOf(Math.min(now, endedAt)),
        count("attempts", line.attempts()),
        count("repeats", line.repeats()),
        millis("dueAt", line.dueAt()),
        id("turn", line.turn()),
        millis("lapsesAt", line.lapsesAt()),
        mayHaveLeft,
        former == null
            ? null
            : new Standing.Former(
                code(required("former.code", former.code())).code(), text(former.reason())),
        history);
  }

  private static Standing.@Nullable Before before(MessageLine.@Nullable Before old) {
    return old == null
        ? null
        : new Standing.Before(
            millis("before.visibleFrom", old.visibleFrom()),
            millis("before.visibleTo", old.visibleTo()),
            new Destination(
                required("before.exchange", name(old.exchange())),
                required("before.routingKey", name(old.routingKey()))));
  }

  private static Reason code(String code) {
    try {
      return Reason.of(code);
    } catch (IllegalArgumentException unknown) {
      throw Refusal.invalid("code", code, "is not a code that this version knows");
    }
  }
}
