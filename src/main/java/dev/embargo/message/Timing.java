package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * When a recurring schedule fires: by a cron text or at an interval. Times are in milliseconds.
 *
 * @param startAt the earliest time, from which an interval counts
 * @param endAt the latest time, which is included
 */
public record Timing(
    @Nullable String cron,
    @Nullable Long every,
    String zone,
    @Nullable Long startAt,
    @Nullable Long endAt) {}
