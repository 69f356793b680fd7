package dev.embargo.store;

import dev.embargo.message.VirtualHost;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements on {@code destination_rule}. Hold {@link Locks#rules} to change a rule. */
public final class RuleTable {
  private static final String SELECT =
      "select id, exchange, routing_key, paused, per_second, unroutable_ok, holding, paid_until from destination_rule ";

  private RuleTable() {}

  public static List<Rule> all(Tx tx, VirtualHost host) {
    return tx.list(
        SELECT + "where vhost = ? order by exchange, routing_key nulls first",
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

  public static void save(
      Tx tx,
      VirtualHost host,
      String exchange,
      @Nullable String routingKey,
      boolean paused,
      @Nullable Double perSecond,
      boolean unroutableOk) {
    tx.update(
        """
        insert into destination_rule as old (vhost, exchange, routing_key, paused, per_second, unroutable_ok, holding)
        values (?, ?, ?::text, ?, ?::float8, ?, ?)
        on conflict (vhost, exchange, routing_key) do update
        set paused = excluded.paused, per_second = excluded.per_second, unroutable_ok = excluded.unroutable_ok,
            holding = old.holding or excluded.holding, paid_until = least(old.paid_until, embargo_now())
        """,
        host.stored(),
        exchange,
        routingKey,
        paused,
        perSecond,
        unroutableOk,
        paused || perSecond != null);
  }

  private static final String SPENT =
      """
       not paused and per_second is null and (holding or not unroutable_ok)
      and not exists (select from timer where lane = destination_rule.id offset 0)
      """;

  /** Whether {@link #clearSpent} has anything to do; this needs no lock. */
  public static boolean anySpent(Tx tx) {
    return tx.longs("select id from destination_rule where" + SPENT).length > 0;
  }

  /**
   * Closes the empty lanes of rules that no longer hold anything back, and drops rules that say
   * nothing.
   */
  public static void clearSpent(Tx tx) {
    tx.update("update destination_rule set holding = false where" + SPENT);
    tx.update("delete from destination_rule where not holding and not unroutable_ok");
  }

  private static Rule read(ResultSet row) throws SQLException {
    return new Rule(
        row.getInt(1),
        row.getString(2),
        row.getString(3),
        row.getBoolean(4),
        row.getObject(5, Double.class),
        row.getBoolean(6),
        row.getBoolean(7),
        row.getDouble(8));
  }
}
