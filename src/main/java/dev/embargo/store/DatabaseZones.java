package dev.embargo.store;

import java.util.List;

/** What PostgreSQL knows of time zones. */
public final class DatabaseZones {
  private DatabaseZones() {}

  /** Without names such as CET, which it would take for an abbreviation with a fixed offset. */
  public static List<String> names(Tx tx) {
    return tx.list(
        "select name from pg_timezone_names except select abbrev from pg_timezone_abbrevs",
        row -> row.getString(1));
  }

  /** The offset, in seconds, of each zone at the epoch second with the same index. */
  public static long[] offsets(Tx tx, String[] zones, long[] seconds) {
    return tx.longs(
        """
        select date_part('epoch', to_timestamp(at) at time zone zone)::bigint - at
        from unnest(?::text[], ?::bigint[]) with ordinality asked (zone, at, place)
        order by place\
        """,
        zones,
        seconds);
  }
}
