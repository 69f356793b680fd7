package dev.embargo.control;

import dev.embargo.config.Limits;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.Destination;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.HeldTimers;
import dev.embargo.store.LaneTable;
import dev.embargo.store.Locks;
import dev.embargo.store.Rule;
import dev.embargo.store.RuleTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Pauses, limits and resumes an exchange, or one routing key on it. */
@Singleton
public final class Destinations {
  /** The settings of a destination. With no routing key, they hold for the whole exchange. */
  public record Setting(
      String exchange,
      @Nullable String routingKey,
      boolean paused,
      @Nullable Double perSecond,
      boolean acceptUnroutable) {
    boolean saysSomething() {
      return paused || perSecond != null || acceptUnroutable;
    }
  }

  /** A destination's settings, and its backlog if they hold messages back. */
  public record Status(
      String vhost,
      String exchange,
      @Nullable String routingKey,
      boolean paused,
      @Nullable Double perSecond,
      boolean acceptUnroutable,
      @Nullable BacklogForecast backlog) {}

  /** Of all backlogs together, so many messages are counted; the rest are sampled. */
  private static final int MOST_COUNTED = 10_000;

  private static final int LEAST_COUNTED_EACH = 500;

  /** Every release reads all rules. */
  private static final int MOST_RULES = 500;

  private static final double SLOWEST_RATE = 1.0 / 86_400;
  private static final double FASTEST_RATE = 1_000_000;

  private final Database database;
  private final Limits limits;
  private final VirtualHosts hosts;

  Destinations(Database database, Limits limits, VirtualHosts hosts) {
    this.database = database;
    this.limits = limits;
    this.hosts = hosts;
  }

  /** Of one virtual host, or with null of all that the caller may see. */
  public List<Status> all(@Nullable String vhost, Caller caller) {
    refuseTenants(caller);
    return hosts.all().stream()
        .filter(caller.scope(vhost, null)::covers)
        .flatMap(host -> all(host).stream())
        .toList();
  }

  private List<Status> all(VirtualHost host) {
    return database.transaction(
        tx -> {
          List<Rule> rules = RuleTable.all(tx, host);
          long now = ClockReading.now(tx);
          int left = MOST_COUNTED;
          List<Status> all = new ArrayList<>();
          for (Rule rule : rules) {
            BacklogForecast backlog = null;
            if (rule.paused() || rule.perSecond() != null) {
              backlog = forecast(tx, rule, rules, now, Math.max(left, LEAST_COUNTED_EACH));
              left -= (int) Math.min(left, backlog.waiting());
            }
            if (backlog != null || rule.unroutableOk()) {
              all.add(
                  new Status(
                      host.name(),
                      rule.exchange(),
                      rule.routingKey(),
                      rule.paused(),
                      rule.perSecond(),
                      rule.unroutableOk(),
                      backlog));
            }
          }
          return all;
        });
  }

  /** Under the rule itself and that of its exchange. */
  private static BacklogForecast forecast(Tx tx, Rule own, List<Rule> rules, long now, int exact) {
    List<HeldTimers.Run> backlog = HeldTimers.due(tx, own.lane(), now, exact);
    boolean estimated = backlog.size() >= exact;
    List<Rule> governing =
        rules.stream()
            .filter(rule -> rule.exchange().equals(own.exchange()))
            .filter(rule -> rule.equals(own) || rule.routingKey() == null)
            .toList();
    if (governing.stream().anyMatch(Rule::paused)) {
      return BacklogForecast.paused(backlog, estimated);
    }
    Rule slowest = Collections.min(governing, Comparator.comparingDouble(Destinations::rate));
    return BacklogForecast.paced(backlog, estimated, now, slowest.paidUntil(), rate(slowest));
  }

  private static double rate(Rule rule) {
    return Objects.requireNonNullElse(rule.perSecond(), Double.POSITIVE_INFINITY);
  }

  public List<Setting> settings(VirtualHost host, Caller caller) {
    refuseTenants(caller);
    return database.statements(tx -> read(tx, host));
  }

  private static List<Setting> read(Tx tx, VirtualHost host) {
    return RuleTable.all(tx, host).stream()
        .map(
            rule ->
                new Setting(
                    rule.exchange(),
                    rule.routingKey(),
                    rule.paused(),
                    rule.perSecond(),
                    rule.unroutableOk()))
        .filter(Setting::saysSomething)
        .toList();
  }

  /** Changes a destination's settings. Once this returns, no replica acts on the old ones. */
  public Setting change(
      @Nullable String vhost,
      String exchange,
      @Nullable String routingKey,
      UnaryOperator<Setting> change,
      Caller caller) {
    refuseTenants(caller);
    VirtualHost host = hosts.meant(vhost, caller);
    Setting blank =
        new Setting(
            new Destination(limits.checkedName("exchange", exchange), "").exchange(),
            routingKey == null ? null : limits.checkedName("routingKey", routingKey),
            false,
            null,
            false);
    return database.transaction(
        tx -> {
          Locks.rules(tx);
          List<Setting> all = read(tx, host);
          Setting old =
              all.stream()
                  .filter(
                      one ->
                          one.exchange().equals(blank.exchange())
                              && Objects.equals(one.routingKey(), routingKey))
                  .findFirst()
                  .orElse(blank);
          Setting setting = change.apply(old);
          Double rate = setting.perSecond();
          if (rate != null && !(rate >= SLOWEST_RATE && rate <= FASTEST_RATE)) {
            throw Refusal.invalid(
                "perSecond", rate, "must be from one a day to a million; null lifts the limit");
          }
          if (!old.saysSomething() && setting.saysSomething() && all.size() >= MOST_RULES) {
            throw Refusal.of(
                Refusal.Kind.CONFLICT, "At most " + MOST_RULES + " destinations can have settings");
          }
          RuleTable.save(
              tx,
              host,
              blank.exchange(),
              routingKey,
              setting.paused(),
              rate,
              setting.acceptUnroutable());
          RuleTable.all(tx, host).stream()
              .filter(rule -> rule.holding() && rule.exchange().equals(blank.exchange()))
              .forEach(rule -> LaneTable.wake(tx, rule.lane()));
          return setting;
        });
  }

  private static void refuseTenants(Caller caller) {
    if (caller.tenant() != null) {
      throw Refusal.of(
          Refusal.Kind.FORBIDDEN,
          "Destinations are shared by all tenants, so a tenant's token has no access to them");
    }
  }
}
