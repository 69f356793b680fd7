package dev.embargo.store.release;

import dev.embargo.message.OpenHours;
import org.jspecify.annotations.Nullable;

/**
 * How one exchange, or the routing keys on it that match a pattern, are released.
 *
 * @param lane where the messages that it holds back wait
 * @param pausedUntil zero if it is not paused, and the largest value if its pause has no end
 * @param holding whether that lane is in use, which it stays until it is empty
 * @param paidUntil the time up to which the rate has been used
 */
public record Rule(
    int lane,
    String exchange,
    @Nullable String routingKey,
    long pausedUntil,
    @Nullable OpenHours hours,
    @Nullable Double perSecond,
    boolean unroutableOk,
    boolean holding,
    double paidUntil) {}
