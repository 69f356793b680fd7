package dev.embargo.store.messages;

import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements on {@code key_version}. */
public final class KeyVersionTable {
  /** The highest version that a key has seen. */
  public record Version(ScheduleKey key, long version) {}

  private KeyVersionTable() {}

  public static Map<ScheduleKey, Long> of(Tx tx, Collection<ScheduleKey> keys) {
    return keys.isEmpty()
        ? Map.of()
        : tx.map(
            """
            select wanted.tenant, wanted.key, seen.version, wanted.vhost from unnest(?::text[], ?::text[], ?::text[]) wanted (key, tenant, vhost),
            lateral (select version from key_version where key = wanted.key and tenant = wanted.tenant and vhost = wanted.vhost offset 0) seen
            """,
            row -> Map.entry(KeyColumns.key(row), row.getLong(3)),
            KeyColumns.names(keys),
            KeyColumns.tenants(keys),
            KeyColumns.hosts(keys));
  }

  public static void save(Tx tx, Map<ScheduleKey, Long> versions) {
    if (!versions.isEmpty()) {
      tx.update(
          """
          insert into key_version (key, tenant, vhost, version, seen_at)
          select *, embargo_now() from unnest(?::text[], ?::text[], ?::text[], ?::bigint[])
          on conflict (key, tenant, vhost) do update set version = excluded.version, seen_at = excluded.seen_at
          """,
          KeyColumns.names(versions.keySet()),
          KeyColumns.tenants(versions.keySet()),
          KeyColumns.hosts(versions.keySet()),
          Ids.of(versions.values()));
    }
  }

  /** In the order of the table's key. */
  public static List<Version> after(Tx tx, @Nullable ScheduleKey after, int limit) {
    return tx.list(
        "select tenant, key, version, vhost from key_version where (key, tenant, vhost) > (?, ?, ?) order by key, tenant, vhost limit ?",
        row -> new Version(KeyColumns.key(row), row.getLong(3)),
        after == null ? "" : after.name(),
        after == null ? "" : after.tenant(),
        after == null ? "" : after.vhost().stored(),
        limit);
  }

  public static int purge(Tx tx, Duration retention, int limit) {
    return tx.update(
        """
        delete from key_version where ctid = any(array(
          select ctid from key_version where seen_at < (select embargo_now()) - ?
          order by seen_at limit ? for update skip locked))
        """,
        retention.toMillis(),
        limit);
  }
}
