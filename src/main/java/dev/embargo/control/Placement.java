package dev.embargo.control;

import dev.embargo.config.Sources;
import dev.embargo.message.Addressing;
import dev.embargo.message.Delays;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.store.messages.MessageRow;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change of where and when messages go, by an edit or in bulk. What it does not name stays.
 *
 * @param shift milliseconds to move each message's own start and end by
 */
public record Placement(
    StatedWindow window, long shift, @Nullable String exchange, @Nullable String routingKey) {
  MessageRow apply(MessageRow old, Sources sources, long now) {
    Addressing addressing = old.addressing().with(destination(old, sources));
    if (!old.identity().valid()) {
      return ofRejected(old, addressing, now);
    }
    Window moved = window.resolve(now, shifted(old.window(), now));
    if (moved.start() >= moved.end()) {
      throw Refusal.invalid(
          "visibleTo", Instant.ofEpochMilli(moved.end()), "must be later than the start");
    }
    if (old.origin().replays() != null && moved.end() > old.window().end()) {
      throw Refusal.invalid(
          "visibleTo",
          null,
          "of a replay cannot be moved later, since it is the end of its original");
    }
    if (addressing.queue() != null && shift > 0 && moved.hasEnd()) {
      throw Refusal.invalid(
          "shift", null, "cannot move the end of a message that a consumer has already had");
    }
    sources.checkClosingEvent(addressing);
    return new MessageRow(old.id(), old.origin(), old.identity(), moved, addressing, old.content());
  }

  private Window shifted(Window old, long now) {
    if (shift > 0 && old.start() + shift - now > Delays.LONGEST) {
      throw Refusal.invalid("shift", null, "would put the start more than 100 years ahead");
    }
    return new Window(old.start() + shift, old.hasEnd() ? old.end() + shift : Window.NEVER);
  }

  /** Whatever no edit has set is read from the message again when it is retried. */
  private MessageRow ofRejected(MessageRow old, Addressing addressing, long now) {
    if (shift != 0) {
      throw Refusal.invalid(
          "shift", null, "cannot move a rejected message, which has no window; give visibleFrom");
    }
    Window stated = window.resolve(now, new Window(now, Window.NEVER));
    return new MessageRow(
        old.id(),
        old.origin(),
        old.identity(),
        window.statesStart() ? Long.valueOf(stated.start()) : old.startsAt(),
        window.end() != null ? Long.valueOf(stated.end()) : old.endsAt(),
        addressing,
        old.content(),
        old.parked(),
        old.statedWindow());
  }

  private Destination destination(MessageRow old, Sources sources) {
    Destination was = old.addressing().destination();
    Destination destination =
        new Destination(
            Objects.requireNonNullElse(exchange, was.exchange()),
            Objects.requireNonNullElse(routingKey, was.routingKey()));
    String queue = old.addressing().queue();
    if (queue != null && !destination.exchange().equals(was.exchange())) {
      throw Refusal.invalid(
          "exchange", exchange, "cannot be changed, since the message goes to one queue alone");
    }
    return queue != null || destination.equals(was)
        ? destination
        : sources.checked(
            sources.of(old.addressing()), destination, DirectiveName.EXCHANGE.field());
  }
}
