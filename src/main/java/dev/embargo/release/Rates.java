package dev.embargo.release;

import dev.embargo.message.OpenTimes;
import dev.embargo.store.release.Rule;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the rate limits and the open times allow in one round, and how much it has used. */
final class Rates {
  /** How much of a rate may be saved up and sent at once. */
  private static final double SAVED_MILLIS = 200;

  /** All rates are granted at the same moments, so that one claim serves them all. */
  private static final double TICK_MILLIS = 50;

  private static final double ROUNDING = 1e-3;

  private final Rules rules;
  private final Map<Integer, Double> paidBefore;
  private final Map<Integer, Double> paid = new HashMap<>();
  private final Map<Integer, OpenTimes.Span> spans = new HashMap<>();

  /** Takes the time up to which each rate has been used, by its rule's lane. */
  Rates(Rules rules, Map<Integer, Double> paidUntil) {
    this.rules = rules;
    this.paidBefore = paidUntil;
  }

  /**
   * Shares a claim of about {@code most} timers among lanes. Where they share an exchange's rate,
   * the first are served first. A lane that may have none is left out.
   */
  Map<Integer, Integer> share(List<Integer> lanes, double now, int most) {
    Map<Integer, Integer> shares = new LinkedHashMap<>();
    Map<Integer, Integer> promised = new HashMap<>();
    int left = most;
    for (int lane : lanes) {
      int share = isOpen(lane, now) ? Math.min(left, Math.max(1, most / lanes.size())) : 0;
      for (Rule rule : rules.governing(lane)) {
        share = Math.min(share, allowance(rule, now) - promised.getOrDefault(rule.lane(), 0));
      }
      if (share > 0) {
        shares.put(lane, share);
        left -= share;
        for (Rule rule : rules.governing(lane)) {
          promised.merge(rule.lane(), share, Integer::sum);
        }
      }
    }
    return shares;
  }

  private int allowance(Rule rule, double now) {
    Double perSecond = rule.perSecond();
    if (perSecond == null) {
      return Integer.MAX_VALUE;
    }
    double tick = Math.floor(now / TICK_MILLIS) * TICK_MILLIS;
    return (int)
        Math.max(0, (tick - unpaidFrom(rule, perSecond, now)) * perSecond / 1000 + ROUNDING);
  }

  /** The first time from now at which a lane may have something. */
  double nextAllowed(int lane, double now) {
    double next = Math.max(now, (double) span(lane, now).from());
    for (Rule rule : rules.governing(lane)) {
      Double perSecond = rule.perSecond();
      if (perSecond != null && allowance(rule, now) == 0) {
        double covered = unpaidFrom(rule, perSecond, now) + 1000 / perSecond;
        next = Math.max(next, Math.ceil(covered / TICK_MILLIS) * TICK_MILLIS);
      }
    }
    return next;
  }

  /** From when nothing more may be published from a lane. */
  long closesAt(int lane, double now) {
    return isOpen(lane, now) ? span(lane, now).until() : (long) now;
  }

  private boolean isOpen(int lane, double now) {
    return (double) span(lane, now).from() <= now;
  }

  private OpenTimes.Span span(int lane, double now) {
    OpenTimes.Span span = spans.get(lane);
    if (span == null || now >= (double) span.until()) {
      span = rules.times(lane).spanFrom((long) now);
      // The next reading of the clock can be a little earlier, and must not close the lane again.
      span = (double) span.from() <= now ? new OpenTimes.Span(0, span.until()) : span;
      spans.put(lane, span);
    }
    return span;
  }

  /** Uses up the rates for one publish from a lane. */
  void pay(int lane, double now) {
    for (Rule rule : rules.governing(lane)) {
      Double perSecond = rule.perSecond();
      if (perSecond != null) {
        paid.put(rule.lane(), unpaidFrom(rule, perSecond, now) + 1000 / perSecond);
      }
    }
  }

  /** The rates that this round has used, and up to which time. */
  Map<Integer, Double> paid() {
    return paid;
  }

  private double unpaidFrom(Rule rule, double perSecond, double now) {
    double paidUntil = paid.getOrDefault(rule.lane(), paidBefore.getOrDefault(rule.lane(), 0.0));
    // A slow rate needs room beyond one message, or every late wake-up would be lost to it.
    return Math.max(paidUntil, now - Math.max(SAVED_MILLIS, 1000 / perSecond + SAVED_MILLIS / 2));
  }
}
