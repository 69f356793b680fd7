package dev.embargo.store.release;

import dev.embargo.message.Destination;
import dev.embargo.store.messages.Position;
import org.jspecify.annotations.Nullable;

/** A row of {@code refusing_destination}; the migration explains its columns. */
public record RefusingDestination(
    Destination destination,
    int refusals,
    int stride,
    @Nullable Position through,
    long probeAt,
    long lookAt,
    String words) {}
