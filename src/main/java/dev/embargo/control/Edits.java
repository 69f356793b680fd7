package dev.embargo.control;

import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.lifecycle.LockedMessage;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Moving;
import dev.embargo.message.Caller;
import dev.embargo.message.Content;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Draft;
import dev.embargo.parsing.JsonEnvelope;
import dev.embargo.parsing.Misspellings;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.messages.MessageRow;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes a message that has not been delivered. */
@Singleton
public final class Edits {
  /** A message as an edit at the moment {@code now} would leave it. */
  public record Preview(long now, MessageRow edited) {}

  private static final Set<DirectiveName> EDITABLE =
      EnumSet.of(
          DirectiveName.START,
          DirectiveName.DELAY,
          DirectiveName.END,
          DirectiveName.ZONE,
          DirectiveName.EXCHANGE,
          DirectiveName.ROUTING_KEY);

  private final Database database;
  private final Sources sources;
  private final Limits limits;
  private final Moving moving;

  Edits(Database database, Sources sources, Limits limits, Moving moving) {
    this.database = database;
    this.sources = sources;
    this.limits = limits;
    this.moving = moving;
  }

  /** Applies what the draft mentions. With a revision, only if the message is still at that one. */
  public void edit(long id, Draft change, @Nullable Long revision, Caller caller) {
    List<String> changed = changedFields(change);
    database.change(tx -> {
      LockedMessage locked = MessageLocks.one(tx, id, true, caller);
      long now = ClockReading.now(tx);
      MessageRow edited = checked(locked, change, revision, now, caller);
      moving.edit(
          tx,
          locked,
          edited,
          change.body(),
          now,
          WaysIn.rest(caller),
          "Changed " + String.join(", ", changed) + ".");
    });
  }

  /** Refuses what {@link #edit} would, and changes nothing. */
  public Preview preview(long id, Draft change, Caller caller) {
    changedFields(change);
    return database.transaction(tx -> {
      LockedMessage locked = MessageLocks.one(tx, id, true, caller);
      long now = ClockReading.now(tx);
      MessageRow edited = checked(locked, change, null, now, caller);
      moving.check(new Moving.Change(locked, edited), now);
      return new Preview(now, edited);
    });
  }

  private MessageRow checked(
      LockedMessage locked, Draft change, @Nullable Long revision, long now, Caller caller) {
    State state = locked.state();
    MessageRow old = locked.row();
    if (state != State.SCHEDULED && !state.canBeRetried()) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT, "It is too late to edit: the message is " + state.label());
    }
    if (revision != null && revision != old.origin().revision()) {
      throw new Refusal(
          Refusal.Kind.STALE,
          "If-Match",
          revision,
          "is stale: the message has been changed since; read it again");
    }
    MessageRow edited = edited(old, change, now);
    EditRights.check(caller, state, old, edited, change);
    return edited;
  }

  private static List<String> changedFields(Draft change) {
    List<String> fields = new ArrayList<>();
    change
        .fields()
        .forEach((directiveName, value) -> {
          if (!EDITABLE.contains(directiveName)) {
            throw Refusal.invalid(
                directiveName.field(),
                value,
                "cannot be changed; schedule a new message and cancel this one");
          }
          if (value == null
              && directiveName != DirectiveName.END
              && directiveName != DirectiveName.ZONE) {
            throw Refusal.invalid(
                directiveName.field(),
                null,
                "cannot be removed; leave it out to keep it, or use /release to send the message now");
          }
          fields.add(directiveName.field());
        });
    change.properties().keySet().forEach(property -> fields.add(property.jsonName()));
    if (!change.headers().isEmpty()) {
      fields.add("headers");
    }
    if (change.body() != null) {
      fields.add("payload");
    }
    if (fields.isEmpty()) {
      throw Refusal.of(Refusal.Kind.INVALID, "The edit names nothing to change");
    }
    return fields;
  }

  private MessageRow edited(MessageRow old, Draft change, long now) {
    Source source = sources.of(old.addressing());
    Content content = content(old, change);

    boolean valid = old.identity().valid();
    MessageRow.Identity identity =
        content.messageId().equals(old.content().messageId())
            ? old.identity()
            : MessageRow.Identity.unique(content, valid);
    StatedWindow stated =
        WindowChange.of(change, source, content, valid ? old.content().body() : null);
    return new Placement(
            stated,
            0,
            named(change, DirectiveName.EXCHANGE),
            named(change, DirectiveName.ROUTING_KEY))
        .apply(old, sources, now)
        .with(identity, content);
  }

  private @Nullable String named(Draft change, DirectiveName field) {
    Object value = change.fields().get(field);
    return value == null ? null : limits.checkedName(field.field(), value);
  }

  private Content content(MessageRow old, Draft change) {
    Envelope envelope = Envelope.decodeOrEmpty(old.content().envelope());
    change.properties().forEach((property, value) -> JsonEnvelope.set(envelope, property, value));
    change
        .headers()
        .forEach((name, value) -> {
          if (value == null) {
            envelope.headers().remove(name);
          } else if (DirectiveName.forHeader(name) == DirectiveName.TENANT
              || (old.identity().valid()
                  && (DirectiveName.forHeader(name) != null || Misspellings.isReserved(name)))) {
            throw Refusal.invalid(
                "headers." + name,
                value,
                "is read only when a message arrives; change visibleFrom, visibleTo, exchange or routingKey instead");
          } else {
            envelope.headers().put(name, FieldValue.of(value));
          }
        });
    if (!Content.hasMessageId(envelope)) {
      envelope.setText(Property.MESSAGE_ID, old.content().messageId());
    }
    byte[] body = Objects.requireNonNullElse(change.body(), old.content().body());
    // A rejected message may be past a limit already, and may be mended in several edits.
    if (old.identity().valid()
        || change.body() != null
        || envelope.size() > old.content().envelope().length) {
      limits.check(envelope, body.length);
    }
    return Content.of(envelope, body);
  }
}
