package dev.embargo.control;

import dev.embargo.message.OpenTimes;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.release.Rules;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Tx;
import dev.embargo.store.release.HeldTimers;
import dev.embargo.store.release.Rule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says how the rules of one virtual host stand at one moment, and forecasts their backlogs. */
final class RuleStatuses {
  /** Of all backlogs together, so many messages are counted; the rest are sampled. */
  private static final int MOST_COUNTED = 10_000;

  private static final int LEAST_COUNTED_EACH = 500;

  private final Tx tx;
  private final VirtualHost host;
  private final Rules rules;
  private final long now;
  private long counted;

  RuleStatuses(Tx tx, VirtualHost host) {
    this.tx = tx;
    this.host = host;
    this.rules = Rules.read(tx, host, "");
    this.now = ClockReading.now(tx);
  }

  List<Destinations.Status> all() {
    List<Destinations.Status> all = new ArrayList<>();
    for (Rule rule : rules.all()) {
      Destinations.Setting setting = Destinations.Setting.of(rule, now);
      if (setting.saysSomething()) {
        all.add(status(rule, setting));
      }
    }
    return all;
  }

  private Destinations.Status status(Rule rule, Destinations.Setting setting) {
    List<Rule> covering = rules.covering(rule);
    OpenTimes.Span span = rules.timesOf(covering).spanFrom(now);
    boolean open = span.from() == now;
    return new Destinations.Status(
        host.name(),
        rule.exchange(),
        rule.routingKey(),
        setting.paused(),
        setting.until(),
        setting.perSecond(),
        setting.acceptUnroutable(),
        setting.hours(),
        setting.etag(),
        open,
        open ? null : instant(span.from()),
        instant(span.until()),
        covering.stream()
            .filter(other -> other.lane() != rule.lane())
            .filter(other -> !open && rules.timesOf(List.of(other)).spanFrom(now).from() > now)
            .map(other -> new Destinations.Name(other.exchange(), other.routingKey()))
            .toList(),
        setting.holdsBack()
            ? rules.lanesOf(rule).stream()
                .map(lane -> forecast(lane, covering))
                .reduce(BacklogForecast::plus)
                .orElseThrow()
            : null);
  }

  private BacklogForecast forecast(int lane, List<Rule> covering) {
    int exact = (int) Math.max(MOST_COUNTED - counted, LEAST_COUNTED_EACH);
    List<HeldTimers.Run> backlog = HeldTimers.due(tx, lane, now, exact);
    List<Rule> binding = new ArrayList<>(covering);
    rules.governing(lane).stream().filter(rule -> !covering.contains(rule)).forEach(binding::add);
    Rule slowest = Collections.min(binding, Comparator.comparingDouble(RuleStatuses::rate));
    BacklogForecast forecast =
        BacklogForecast.of(
            backlog,
            backlog.size() >= exact,
            now,
            rules.timesOf(binding),
            slowest.paidUntil(),
            rate(slowest));
    counted += forecast.waiting();
    return forecast;
  }

  private static double rate(Rule rule) {
    return Objects.requireNonNullElse(rule.perSecond(), Double.POSITIVE_INFINITY);
  }

  private static @Nullable Instant instant(long moment) {
    return moment == Window.NEVER ? null : Instant.ofEpochMilli(moment);
  }
}
