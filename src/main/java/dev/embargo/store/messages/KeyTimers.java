package dev.embargo.store.messages;

import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The timers that an instruction under a key may change: its latest message and closing events. */
public final class KeyTimers {
  private KeyTimers() {}

  /** Locks those that are free, and gives one that is not for each key that has any such. */
  public static Map<ScheduleKey, Long> lockOrFindHeld(Tx tx, Collection<ScheduleKey> keys) {
    List<EarlierMessages.Earlier> latest = EarlierMessages.latestUnder(tx, keys);
    List<ScheduleKey> used = latest.stream().map(one -> Objects.requireNonNull(one.key())).toList();
    Map<ScheduleKey, Long> held = new HashMap<>();
    if (!used.isEmpty()) {
      tx.list(
              """
              select latest.tenant, latest.key, own.id, latest.vhost
              from unnest(?::text[], ?::text[], ?::text[], ?::bigint[]) latest (key, tenant, vhost, id),
              lateral (select latest.id union all
                       select closing_event_id from closing_event
                       where key = latest.key and tenant = latest.tenant and vhost = latest.vhost offset 0) own (id)
              where exists (select from timer where id = own.id offset 0)
                and not exists (select from timer where id = own.id offset 0 for update skip locked)
              """,
              row -> Map.entry(KeyColumns.key(row), row.getLong(3)),
              KeyColumns.names(used),
              KeyColumns.tenants(used),
              KeyColumns.hosts(used),
              Ids.of(latest, EarlierMessages.Earlier::id))
          .forEach(timer -> held.put(timer.getKey(), timer.getValue()));
    }
    return held;
  }
}
