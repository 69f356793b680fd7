package dev.embargo.store;

import org.jspecify.annotations.Nullable;

/**
 * How one exchange, or one routing key on it, is released.
 *
 * @param lane where the messages that it holds back wait
 * @param holding whether that lane is in use, which it stays until it is empty
 * @param paidUntil the time up to which the rate has been used
 */
public record Rule(
    int lane,
    String exchange,
    @Nullable String routingKey,
    boolean paused,
    @Nullable Double perSecond,
    boolean unroutableOk,
    boolean holding,
    double paidUntil) {}
