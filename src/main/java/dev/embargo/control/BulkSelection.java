package dev.embargo.control;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a bulk action is to act on.
 *
 * @param cursor the {@code next} of the previous call, if this one goes on from it
 * @param patience how long this call may work
 * @param actionId tells the action from an earlier one that was asked for in the same words
 */
public record BulkSelection(
    Map<String, ?> filter,
    boolean dryRun,
    @Nullable String cursor,
    Duration patience,
    @Nullable String actionId) {}
