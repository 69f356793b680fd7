package dev.embargo.transfer;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/** The highest version that a key has seen, which may be that of a cancel. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record VersionLine(
    int embargo,
    String kind,
    @Nullable String key,
    @Nullable String tenant,
    @Nullable String vhost,
    @Nullable Long version) {}
