package dev.embargo.release;

/**
 * Announces a round that has been committed.
 *
 * @param lateMillis for each delivery, how long after it was both due and accepted it was published
 * @param refused how many publishes the broker returned or refused
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared; boxing would cost on every message.
public record Released(double[] lateMillis, int refused) {}
