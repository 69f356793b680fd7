package dev.embargo.parsing;

import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Caller;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.WaysIn;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message, or a change to one, as a person writes it. A map holds only what was mentioned, with
 * null for what was given as null.
 *
 * @param contentType what the kind of payload implies
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record Draft(
    Map<DirectiveName, @Nullable Object> fields,
    Map<Property, @Nullable Object> properties,
    Map<String, @Nullable Object> headers,
    byte @Nullable [] body,
    @Nullable String contentType) {

  /** The new message that this describes, confined to the caller's virtual host and tenant. */
  public Arrival toArrival(Sources sources, Caller caller) {
    Source source =
        sources.builtIn(
            sources.hosts().meant(Objects.toString(fields.get(DirectiveName.VHOST), null), caller));
    if (body == null) {
      throw Refusal.invalid("payload", null, "is required, or else payloadText or payloadBase64");
    }
    Envelope envelope = new Envelope();
    JsonEnvelope.set(envelope, Property.CONTENT_TYPE, contentType);
    properties.forEach((property, value) -> {
      if (value != null) {
        JsonEnvelope.set(envelope, property, value);
      }
    });
    headers.forEach((name, value) -> envelope.headers().add(name, FieldValue.of(value)));
    Map<DirectiveName, Object> given = new EnumMap<>(DirectiveName.class);
    fields.forEach((directiveName, value) -> {
      if (value != null) {
        given.put(directiveName, value);
      }
    });
    if (caller.tenant() == null) {
      return new Arrival(
          source, WaysIn.rest(caller), caller.id(), null, envelope, body, given, Set.of());
    }
    given.put(
        DirectiveName.TENANT,
        Objects.requireNonNull(
            caller.scope(Objects.toString(given.get(DirectiveName.TENANT), null))));
    return new Arrival(
        source.forTenant(null),
        WaysIn.rest(caller),
        caller.id(),
        null,
        envelope,
        body,
        given,
        Set.of());
  }
}
