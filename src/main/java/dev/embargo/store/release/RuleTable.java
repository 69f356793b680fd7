package dev.embargo.store.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.message.OpenHours;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The statements on {@code destination_rule}. Hold {@link Locks#rules} to change a rule. */
public final class RuleTable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private RuleTable() {}

  public static List<Rule> all(Tx tx, VirtualHost host) {
    return tx.list(
        """
        select id, exchange, routing_key, paused, paused_until, hours, per_second, unroutable_ok, holding, paid_until
        from destination_rule where vhost = ? order by exchange, routing_key nulls first
        """,
        RuleTable::read,
        host.stored());
  }

  /** The time up to which each rate has been used, by its rule's lane. */
  public static Map<Integer, Double> paidUntil(Tx tx) {
    return tx.map(
        "select id, paid_until from destination_rule where per_second is not null",
        row -> Map.entry(row.getInt(1), row.getDouble(2)));
  }

  /** For the round that holds the lock on the rules' lanes. */
  public static void pay(Tx tx, Map<Integer, Double> paidUntil) {
    if (!paidUntil.isEmpty()) {
      tx.update(
          """
          update destination_rule set paid_until = paid.until
          from unnest(?::int[], ?::float8[]) paid (id, until) where destination_rule.id = paid.id
          """,
          paidUntil.keySet().stream().mapToInt(Integer::intValue).toArray(),
          paidUntil.values().stream().mapToDouble(Double::doubleValue).toArray());
    }
  }

  /**
   * Stores all but the lane and what is paid, and returns the lane. A rule that was not holding
   * gets a new one, so that lanes are numbered in the order in which they came into use.
   */
  public static int save(Tx tx, VirtualHost host, Rule rule) {
    tx.update(
        "delete from destination_rule where vhost = ? and exchange = ? and routing_key is not distinct from ?::text and not holding",
        host.stored(),
        rule.exchange(),
        rule.routingKey());
    long until = rule.pausedUntil();
    return tx.one(
        """
        insert into destination_rule as old
          (vhost, exchange, routing_key, paused, paused_until, hours, per_second, unroutable_ok, holding)
        values (?, ?, ?::text, ?, ?::bigint, ?::text, ?::float8, ?, ?)
        on conflict (vhost, exchange, routing_key) do update
        set paused = excluded.paused, paused_until = excluded.paused_until, hours = excluded.hours,
            per_second = excluded.per_second, unroutable_ok = excluded.unroutable_ok,
            paid_until = least(old.paid_until, embargo_now())
        returning id
        """,
        row -> row.getInt(1),
        host.stored(),
        rule.exchange(),
        rule.routingKey(),
        until != 0,
        until == 0 || until == Window.NEVER ? null : until,
        rule.hours() == null ? null : JSON.valueToTree(rule.hours()).toString(),
        rule.perSecond(),
        rule.unroutableOk(),
        rule.holding());
  }

  private static final String SPENT =
      """
       (not paused or paused_until <= embargo_now()) and hours is null and per_second is null
      and (holding or not unroutable_ok)
      and not exists (select from timer where lane = destination_rule.id offset 0)
      and not exists (select from rule_overlap where destination_rule.id = any(rules)
                      and exists (select from timer where lane = rule_overlap.id offset 0))
      """;

  /** Whether {@link #clearSpent} has anything to do; this needs no lock. */
  public static boolean anySpent(Tx tx) {
    return tx.longs("select id from destination_rule where" + SPENT).length > 0;
  }

  /**
   * Closes the empty lanes of rules that no longer hold anything back, and drops rules that say
   * nothing. A pattern's lanes close all at once, so that no message is left off its way.
   */
  public static void clearSpent(Tx tx) {
    tx.update(
        "update destination_rule set holding = false, paused = false, paused_until = null where"
            + SPENT);
    tx.update(
        "delete from rule_overlap where rules && array(select id from destination_rule where not holding)");
    tx.update("delete from destination_rule where not holding and not unroutable_ok");
  }

  private static Rule read(ResultSet row) throws SQLException {
    return new Rule(
        row.getInt(1),
        row.getString(2),
        row.getString(3),
        row.getBoolean(4) ? Objects.requireNonNullElse(Tx.longOrNull(row, 5), Window.NEVER) : 0,
        hours(row.getString(6)),
        row.getObject(7, Double.class),
        row.getBoolean(8),
        row.getBoolean(9),
        row.getDouble(10));
  }

  private static @Nullable OpenHours hours(@Nullable String json) {
    try {
      return json == null ? null : JSON.readValue(json, OpenHours.class);
    } catch (JsonProcessingException damaged) {
      throw new IllegalStateException("A destination's stored hours cannot be read", damaged);
    }
  }
}
