package dev.embargo.parsing;

import dev.embargo.config.Source;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message as any way in hands it over, before it is validated.
 *
 * @param wayIn how it came, as its history will say
 * @param sender the id of the caller who sent it, if it came with a login
 * @param routingKey the one that it came with, which holds unless another is named
 * @param fields what was said beside the envelope, under REST's names
 * @param overridden what {@code fields} alone decide, whatever the headers and the body say
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record Arrival(
    Source source,
    String wayIn,
    @Nullable String sender,
    @Nullable String routingKey,
    Envelope envelope,
    byte[] body,
    Map<DirectiveName, Object> fields,
    Set<DirectiveName> overridden) {
  public Arrival(
      Source source, String wayIn, @Nullable String routingKey, Envelope envelope, byte[] body) {
    this(source, wayIn, null, routingKey, envelope, body, Map.of(), Set.of());
  }

  /** The same message, as a source reads it once it has taken these fields from its wrapping. */
  Arrival opened(Source by, Map<DirectiveName, Object> found, Set<DirectiveName> decided) {
    return new Arrival(by, wayIn, sender, routingKey, envelope, body, found, decided);
  }
}
