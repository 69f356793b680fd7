package dev.embargo.transfer;

import dev.embargo.control.Destinations;
import org.jspecify.annotations.Nullable;

/** A destination's settings in an export, with the fields that the HTTP API gives them. */
public record RuleLine(
    int embargo, String kind, @Nullable String vhost, Destinations.@Nullable Setting rule) {}
