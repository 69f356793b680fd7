package dev.embargo.store.release;

import dev.embargo.message.VirtualHost;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import java.util.List;
import java.util.Map;

/** The statements on {@code rule_overlap}. Hold {@link Locks#rules} to change it. */
public final class OverlapTable {
  private OverlapTable() {}

  /** The lane for each combination of patterns, which is given by their lanes in rising order. */
  public static Map<List<Integer>, Integer> all(Tx tx, VirtualHost host) {
    return tx.map(
        "select rules, id from rule_overlap where rules[1] in (select id from destination_rule where vhost = ?)",
        row -> Map.entry(List.of((Integer[]) row.getArray(1).getArray()), row.getInt(2)),
        host.stored());
  }

  public static void add(Tx tx, List<List<Integer>> combinations) {
    tx.update(
        """
        insert into rule_overlap (id, rules)
        select nextval(pg_get_serial_sequence('destination_rule', 'id')), translate(listed, '[]', '{}')::int[]
        from unnest(?::text[]) listed
        """,
        (Object) combinations.stream().map(List::toString).toArray(String[]::new));
  }
}
