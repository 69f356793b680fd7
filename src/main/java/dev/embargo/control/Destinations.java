package dev.embargo.control;

import dev.embargo.config.Limits;
import dev.embargo.message.Caller;
import dev.embargo.message.Destination;
import dev.embargo.message.Refusal;
import dev.embargo.store.Database;
import dev.embargo.store.LaneTable;
import dev.embargo.store.Locks;
import dev.embargo.store.RuleTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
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

  /** Every release reads all rules. */
  private static final int MOST_RULES = 500;

  private static final double SLOWEST_RATE = 1.0 / 86_400;
  private static final double FASTEST_RATE = 1_000_000;

  private final Database database;
  private final Limits limits;

  Destinations(Database database, Limits limits) {
    this.database = database;
    this.limits = limits;
  }

  public List<Setting> all(Caller caller) {
    refuseTenants(caller);
    return database.transaction(Destinations::read);
  }

  private static List<Setting> read(Tx tx) {
    return RuleTable.all(tx).stream()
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
      String exchange, @Nullable String routingKey, UnaryOperator<Setting> change, Caller caller) {
    refuseTenants(caller);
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
          List<Setting> all = read(tx);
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
              tx, blank.exchange(), routingKey, setting.paused(), rate, setting.acceptUnroutable());
          RuleTable.all(tx).stream()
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
