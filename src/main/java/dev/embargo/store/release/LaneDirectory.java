package dev.embargo.store.release;

import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the lanes of each virtual host, which never change once the host has been seen. */
public final class LaneDirectory {
  /** Every lane that can hold timers. */
  public static final String ALL =
      """
      select first_lane + number from virtual_host,
        (select generate_series(0, lanes - 1) from lane_count union all values (%d), (%d)) own (number)
      union all select id from destination_rule where holding union all select id from rule_overlap\
      """
          .formatted(Lanes.RETRYING, Lanes.PARKED);

  private final Map<VirtualHost, Lanes> known = new ConcurrentHashMap<>();
  private final Database database;

  public LaneDirectory(Database database) {
    this.database = database;
  }

  public Lanes of(VirtualHost host) {
    Lanes lanes = known.get(host);
    if (lanes == null) {
      // On a connection of another kind, since the caller may be in a transaction.
      lanes =
          database
              .forChores()
              .statements(tx ->
                  tx.one(
                      """
                      insert into virtual_host as old (vhost) values (?) on conflict (vhost) do update set vhost = old.vhost
                      returning first_lane, (select lanes from lane_count)\
                      """,
                      row -> new Lanes(host, row.getInt(1), row.getInt(2)),
                      host.stored()));
      known.put(host, lanes);
    }
    return lanes;
  }
}
