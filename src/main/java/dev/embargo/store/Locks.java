package dev.embargo.store;

import dev.embargo.loop.Timeouts;

/**
 * The advisory locks, all of which end with their transaction. Their first key is {@code
 * embargo_lock_space()}, which differs from schema to schema.
 */
public final class Locks {
  /** The first key of an outbox's lock. All that read one table share it, whatever their schema. */
  public static final int OUTBOXES = 0x454D4248;

  /** Shared by every release, and taken alone to change a rule. Lanes use their own numbers. */
  public static final int RULES = -1;

  private static final int INSTRUCTIONS = -2;

  private Locks() {}

  /** Puts keyed instructions, edits and retries of all replicas in one order. */
  public static void instructions(Tx tx) {
    take(tx, INSTRUCTIONS);
  }

  /** Waits for every release in progress, and keeps new ones from starting. */
  public static void rules(Tx tx) {
    take(tx, RULES);
  }

  private static void take(Tx tx, int lock) {
    tx.update("select pg_advisory_xact_lock(embargo_lock_space(), ?)", lock);
  }

  /**
   * Ends transactions in our schema that have run for longer than any should. A replica that
   * freezes in the middle of a statement is not idle, so no time-out of the server frees its locks.
   */
  public static int evictFrozen(Tx tx) {
    return tx.longs(
            """
            select pg_terminate_backend(pid)::int from pg_stat_activity
            where datname = current_database() and usename = current_user
              and application_name = current_setting('application_name')
              and xact_start < now() - ? * interval '1 millisecond'
            """,
            Timeouts.LONGEST_TRANSACTION.toMillis())
        .length;
  }
}
