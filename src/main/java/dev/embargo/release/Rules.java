package dev.embargo.release;

import dev.embargo.message.Destination;
import dev.embargo.store.Ids;
import dev.embargo.store.Rule;
import dev.embargo.store.RuleTable;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The destination rules as one round sees them. A message that a rule holds back moves from its
 * hashed lane to the lane of its exchange's rule, then to that of its routing key's rule. It always
 * passes them in that order, so adding or lifting a rule never lets one message overtake another.
 */
final class Rules {
  /** How much of a rate may be saved up and sent at once. */
  private static final double SAVED_MILLIS = 200;

  private static final double SHORTEST_STEP_MILLIS = 20;

  private final Map<String, Rule> byExchange = new HashMap<>();
  private final Map<Destination, Rule> byDestination = new HashMap<>();
  private final @Nullable Rule own;
  private final List<Rule> governing = new ArrayList<>();

  Rules(List<Rule> rules, int lane) {
    for (Rule rule : rules) {
      if (rule.routingKey() == null) {
        byExchange.put(rule.exchange(), rule);
      } else {
        byDestination.put(new Destination(rule.exchange(), rule.routingKey()), rule);
      }
    }
    this.own =
        rules.stream()
            .filter(rule -> rule.lane() == lane && rule.holding())
            .findFirst()
            .orElse(null);
    if (own != null) {
      governing.add(own);
      if (own.routingKey() != null) {
        Optional.ofNullable(byExchange.get(own.exchange())).ifPresent(governing::add);
      }
    }
  }

  boolean ownsLane() {
    return own != null;
  }

  boolean isPaused() {
    return governing.stream().anyMatch(Rule::paused);
  }

  /** The lane that a message goes to next, or null if it is to be published. */
  @Nullable Integer nextLane(Destination destination) {
    Rule forExchange = own == null ? byExchange.get(destination.exchange()) : null;
    if (forExchange != null && forExchange.holding()) {
      return forExchange.lane();
    }
    Rule forKey =
        byDestination.isEmpty() || (own != null && own.routingKey() != null)
            ? null
            : byDestination.get(destination);
    return forKey != null && forKey.holding() ? forKey.lane() : null;
  }

  boolean acceptsUnroutable(Destination destination) {
    return Stream.of(byExchange.get(destination.exchange()), byDestination.get(destination))
        .anyMatch(rule -> rule != null && rule.unroutableOk());
  }

  boolean isLimited() {
    return governing.stream().anyMatch(rule -> rule.perSecond() != null);
  }

  /** Locks the rates that bind this lane, and says how many messages they allow now. */
  int allowance(Tx tx, double now, int most) {
    governing.removeIf(rule -> rule.perSecond() == null);
    if (governing.isEmpty()) {
      return most;
    }
    List<Rule> locked = RuleTable.lock(tx, Ids.of(governing, Rule::lane));
    if (locked.size() < governing.size()) {
      return 0;
    }
    governing.clear();
    governing.addAll(locked);
    double allowed =
        governing.stream()
            .mapToDouble(rule -> (now - unpaidFrom(rule, now)) / millisEach(rule) + 1e-6)
            .min()
            .orElseThrow();
    // Another lane may have used an exchange's rate up to a later reading of the clock than ours.
    return (int) Math.max(0, Math.min(most, allowed));
  }

  /** Uses up the rates for what was published, and returns when they next allow something. */
  double pay(Tx tx, double now, int published) {
    double next = now;
    for (Rule rule : governing) {
      double paidUntil = unpaidFrom(rule, now) + published * millisEach(rule);
      if (published > 0) {
        RuleTable.pay(tx, rule.lane(), paidUntil);
      }
      next = Math.max(next, paidUntil + Math.max(millisEach(rule), SHORTEST_STEP_MILLIS));
    }
    return next;
  }

  private static double unpaidFrom(Rule rule, double now) {
    // A slow rate needs room beyond one message, or every late wake-up would be lost to it.
    return Math.max(
        rule.paidUntil(), now - Math.max(SAVED_MILLIS, millisEach(rule) + SAVED_MILLIS / 2));
  }

  private static double millisEach(Rule rule) {
    return 1000 / Objects.requireNonNull(rule.perSecond());
  }
}
