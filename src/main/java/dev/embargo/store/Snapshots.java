package dev.embargo.store;

/**
 * Finds the rows of an append-only table that are new since an earlier look. It goes by the
 * transactions that the earlier snapshot could not see, so it misses no late commit and walks no
 * dead rows, however old the oldest open transaction is.
 */
public final class Snapshots {
  /** A snapshot that saw nothing. */
  public static final String NONE = "1:1:";

  private Snapshots() {}

  /**
   * A query on a table with an indexed {@code xid}. Bind the snapshot twice; null finds no rows.
   */
  public static String unseen(String table) {
    return """
    select ctid, * from %1$s where xid >= pg_snapshot_xmax(?::text::pg_snapshot)
    union all
    select ctid, * from %1$s where xid = any(array(select pg_snapshot_xip(?::text::pg_snapshot)))
    """
        .formatted(table);
  }
}
