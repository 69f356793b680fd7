package dev.embargo.config;

import dev.embargo.message.Delays;
import dev.embargo.message.Refusal;
import java.util.List;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * How a source gives back to consumers what they have rejected.
 *
 * @param waits in milliseconds, before the second attempt and each later one
 * @param jitter the share by which a wait may be longer
 * @param queues those that it may return a message to
 */
public record BackOffPlan(List<Long> waits, double jitter, Wildcards queues) {
  /** Null for an ordinary source. */
  static @Nullable BackOffPlan of(String name, Settings.SourceSettings settings) {
    String prefix = "embargo.sources." + name + ".";
    if (settings.backoff().isEmpty()) {
      refuse(settings.queues().isPresent(), prefix + "queues", "needs backoff");
      refuse(settings.jitter() != 0, prefix + "jitter", "needs backoff");
      return null;
    }
    refuse(
        name.equals(Source.BUILT_IN),
        prefix + "backoff",
        "needs a source of its own, on a dead-letter exchange");
    refuse(
        settings.queues().isEmpty(),
        prefix + "queues",
        "must list the queues that messages may return to");
    refuse(
        !(settings.jitter() >= 0 && settings.jitter() <= 1),
        prefix + "jitter",
        "must be from 0 to 1");
    String unused =
        "cannot be set with backoff, which returns a message as it was to its own queue";
    refuse(settings.targetExchange().isPresent(), prefix + "target-exchange", unused);
    refuse(settings.targetRoutingKey().isPresent(), prefix + "target-routing-key", unused);
    refuse(settings.key().isPresent(), prefix + "key", unused);
    refuse(settings.defaultWindow().isPresent(), prefix + "default-window", unused);
    refuse(settings.requireWindow(), prefix + "require-window", unused);
    return new BackOffPlan(
        settings.backoff().get().stream().map(wait -> millis(prefix + "backoff", wait)).toList(),
        settings.jitter(),
        Wildcards.of(settings.queues()));
  }

  private static void refuse(boolean wrong, String setting, String why) {
    if (wrong) {
      throw new WrongSetting(setting, why);
    }
  }

  /** A bare number would be seconds in other settings and milliseconds in a delay. */
  private static long millis(String setting, String wait) {
    String rule = "must list waits above zero, each with its unit, as in 30s,5m,1h";
    try {
      long millis = Delays.millis(setting, wait.strip());
      refuse(millis == 0 || wait.chars().noneMatch(Character::isLetter), setting, rule);
      return millis;
    } catch (Refusal unreadable) {
      throw new WrongSetting(setting, rule);
    }
  }

  /** The wait after an attempt has failed, the first being 1. Empty after the last. */
  public OptionalLong waitAfter(int attempt, RandomGenerator random) {
    if (attempt > waits.size()) {
      return OptionalLong.empty();
    }
    long wait = waits.get(attempt - 1);
    return OptionalLong.of(wait + (long) ((double) wait * jitter * random.nextDouble()));
  }
}
