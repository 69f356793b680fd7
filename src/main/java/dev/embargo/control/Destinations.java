package dev.embargo.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Limits;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.Destination;
import dev.embargo.message.OpenHours;
import dev.embargo.message.Precondition;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.release.Rules;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import dev.embargo.store.release.LaneTable;
import dev.embargo.store.release.OverlapTable;
import dev.embargo.store.release.Rule;
import dev.embargo.store.release.RuleTable;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sets when and how fast an exchange, or some routing keys on it, are released. */
@Singleton
public final class Destinations {
  /**
   * The settings of a destination. With no routing key, they hold for the whole exchange.
   *
   * @param until when the pause ends by itself
   */
  public record Setting(
      String exchange,
      @Nullable String routingKey,
      boolean paused,
      @Nullable Instant until,
      @Nullable Double perSecond,
      boolean acceptUnroutable,
      @Nullable OpenHours hours) {
    static Setting of(Rule rule, long now) {
      long until = rule.pausedUntil();
      return new Setting(
              rule.exchange(),
              rule.routingKey(),
              until != 0,
              until == 0 || until == Window.NEVER ? null : Instant.ofEpochMilli(until),
              rule.perSecond(),
              rule.unroutableOk(),
              rule.hours())
          .at(now);
    }

    /** These settings without a pause that is over by then. */
    public Setting at(long now) {
      return until == null || until.toEpochMilli() > now
          ? this
          : new Setting(exchange, routingKey, false, null, perSecond, acceptUnroutable, hours);
    }

    boolean holdsBack() {
      return paused || perSecond != null || hours != null;
    }

    public boolean saysSomething() {
      return holdsBack() || acceptUnroutable;
    }

    public String etag() {
      return Precondition.etag(UUID.nameUUIDFromBytes(toString().getBytes(UTF_8)));
    }
  }

  /** Whose settings are meant. */
  public record Name(String exchange, @Nullable String routingKey) {}

  /**
   * A destination's settings, and its backlog if they hold messages back.
   *
   * @param open whether its own settings, and all that cover it, let messages leave now
   * @param closesAt the end of the present opening, or else of the next
   * @param heldBy the other destinations that cover it and are not open
   */
  public record Status(
      String vhost,
      String exchange,
      @Nullable String routingKey,
      boolean paused,
      @Nullable Instant until,
      @Nullable Double perSecond,
      boolean acceptUnroutable,
      @Nullable OpenHours hours,
      String etag,
      boolean open,
      @Nullable Instant opensAt,
      @Nullable Instant closesAt,
      List<Name> heldBy,
      @Nullable BacklogForecast backlog) {}

  /** Every release reads all rules. */
  private static final int MOST_RULES = 500;

  /** Each is a lane that every release of held messages looks at. */
  private static final int MOST_OVERLAPS = 500;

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
    return database.transaction(tx -> new RuleStatuses(tx, host).all());
  }

  public List<Setting> settings(VirtualHost host, Caller caller) {
    refuseTenants(caller);
    return database.statements(tx -> read(tx, host));
  }

  private static List<Setting> read(Tx tx, VirtualHost host) {
    long now = ClockReading.now(tx);
    return RuleTable.all(tx, host).stream()
        .map(rule -> Setting.of(rule, now))
        .filter(Setting::saysSomething)
        .toList();
  }

  /** Changes a destination's settings. Once this returns, no replica acts on the old ones. */
  public Setting change(
      @Nullable String vhost,
      String exchange,
      @Nullable String routingKey,
      Precondition precondition,
      UnaryOperator<Setting> change,
      Caller caller) {
    refuseTenants(caller);
    VirtualHost host = hosts.meant(vhost, caller);
    Setting blank =
        new Setting(
            Destination.exchangeNamed(limits.checkedName("exchange", exchange)),
            routingKey == null ? null : limits.checkedName("routingKey", routingKey),
            false,
            null,
            null,
            false,
            null);
    return database.transaction(tx -> {
      Locks.rules(tx);
      List<Setting> all = read(tx, host);
      Setting old =
          all.stream()
              .filter(one ->
                  one.exchange().equals(blank.exchange())
                      && Objects.equals(one.routingKey(), routingKey))
              .findFirst()
              .orElse(blank);
      precondition.check(old.saysSomething() ? old.etag() : null);
      Setting setting = checked(change.apply(old), old, ClockReading.now(tx));
      if (!old.saysSomething() && setting.saysSomething() && all.size() >= MOST_RULES) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT, "At most " + MOST_RULES + " destinations can have settings");
      }
      save(tx, host, setting);
      return setting;
    });
  }

  private static Setting checked(Setting wanted, Setting old, long now) {
    Double rate = wanted.perSecond();
    if (rate != null && !(rate >= SLOWEST_RATE && rate <= FASTEST_RATE)) {
      throw Refusal.invalid(
          "perSecond", rate, "must be from one a day to a million; null lifts the limit");
    }
    Instant until = wanted.until();
    if (until != null && !wanted.paused()) {
      throw Refusal.invalid("until", until, "is the end of a pause, so paused must be true");
    }
    if (until != null && until.toEpochMilli() <= now && !until.equals(old.until())) {
      throw Refusal.invalid("until", until, "has passed, so nothing would be paused");
    }
    OpenHours hours = wanted.hours();
    return new Setting(
        old.exchange(),
        old.routingKey(),
        wanted.paused(),
        until,
        rate,
        wanted.acceptUnroutable(),
        hours == null ? null : hours.checked());
  }

  private static void save(Tx tx, VirtualHost host, Setting setting) {
    String key = setting.routingKey();
    long until = setting.until() == null ? Window.NEVER : setting.until().toEpochMilli();
    int lane =
        RuleTable.save(
            tx,
            host,
            new Rule(
                0,
                setting.exchange(),
                key,
                setting.paused() ? until : 0,
                setting.hours(),
                setting.perSecond(),
                setting.acceptUnroutable(),
                setting.holdsBack(),
                0));
    Rules rules = Rules.read(tx, host, "");
    if (key != null && setting.holdsBack()) {
      List<List<Integer>> more = rules.overlapsFor(lane, setting.exchange(), key);
      if (rules.overlapCount() + more.size() > MOST_OVERLAPS) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT,
            "Patterns can overlap in at most "
                + MOST_OVERLAPS
                + " combinations; use a narrower pattern, or remove another");
      }
      OverlapTable.add(tx, more);
    }
    // One worker serves the lanes of all rules.
    rules.all().stream()
        .filter(Rule::holding)
        .findFirst()
        .ifPresent(rule -> LaneTable.wake(tx, rule.lane()));
  }

  private static void refuseTenants(Caller caller) {
    if (caller.tenant() != null) {
      throw Refusal.of(
          Refusal.Kind.FORBIDDEN,
          "Destinations are shared by all tenants, so a tenant's token has no access to them");
    }
  }
}
