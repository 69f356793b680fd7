package dev.embargo.release;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;

/** How long a refused message waits for each next attempt, and when it has had its last. */
@Singleton
final class BackOff {
  private final long first;
  private final long longest;
  private final long mostAttempts;

  @Inject
  BackOff(Settings settings) {
    this(
        settings.retry().firstWait().toMillis(),
        settings.retry().longestWait().toMillis(),
        settings.retry().giveUpAfter().toMillis());
  }

  BackOff(long first, long longest, long giveUpAfter) {
    this.first = first;
    this.longest = longest;
    if (first <= 0 || longest < first) {
      throw new WrongSetting(
          "embargo.retry.first-wait", "must be positive and at most embargo.retry.longest-wait");
    }
    // Counting attempts, not hours, keeps an outage or a pause from using up a message's time.
    long left = giveUpAfter;
    int attempts = 1;
    for (; left > 0 && waitAfter(attempts) < longest; attempts++) {
      left -= waitAfter(attempts);
    }
    this.mostAttempts = attempts + (Math.max(0, left) + longest - 1) / longest;
  }

  /** The wait in milliseconds after that many failed attempts. */
  long waitAfter(int attempts) {
    return (long) Math.min((double) longest, first * Math.pow(2, attempts - 1));
  }

  boolean isExhaustedAfter(int attempts) {
    return attempts >= mostAttempts;
  }
}
