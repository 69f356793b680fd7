package dev.embargo.store.messages;

import dev.embargo.message.ScheduleKey;
import dev.embargo.message.VirtualHost;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;

/** A key as the three columns that hold it: read from a row, or as arrays for {@code unnest}. */
public final class KeyColumns {
  private KeyColumns() {}

  /** Of a row that begins with the tenant and the key, and has a column named vhost. */
  public static ScheduleKey key(ResultSet row) throws SQLException {
    return new ScheduleKey(
        VirtualHost.ofStored(row.getString("vhost")), row.getString(1), row.getString(2));
  }

  public static String[] hosts(Collection<ScheduleKey> keys) {
    return keys.stream().map(key -> key.vhost().stored()).toArray(String[]::new);
  }

  public static String[] names(Collection<ScheduleKey> keys) {
    return keys.stream().map(ScheduleKey::name).toArray(String[]::new);
  }

  public static String[] tenants(Collection<ScheduleKey> keys) {
    return keys.stream().map(ScheduleKey::tenant).toArray(String[]::new);
  }
}
