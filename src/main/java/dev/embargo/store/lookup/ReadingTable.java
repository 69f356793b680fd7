package dev.embargo.store.lookup;

import dev.embargo.message.Caller;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.Scope;
import dev.embargo.store.Tx;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * The statements on who was shown content. One reader's readings of one thing count once an hour.
 */
public final class ReadingTable {
  /** What was shown. */
  public enum What {
    HEADERS("Read the header values."),
    VALUE("Read the offending value."),
    BODY("Read the body."),
    EXPORT("Exported it, with its body and header values."),
    SCHEDULE("Read the schedule's message.");

    public final String sentence;

    What(String sentence) {
      this.sentence = sentence;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One reading on record.
   *
   * @param messageId 0 for a schedule's message
   * @param beforeStart by the start that the message had then, or by the one that it has now
   */
  public record Reading(
      long number,
      long at,
      String readerId,
      String reader,
      What what,
      long messageId,
      boolean beforeStart) {}

  /** Announces readings that have just gone on record, by message id or by a schedule's name. */
  public record Recorded(Caller reader, What what, List<String> subjects) {}

  /** Which readings to find: the newest with a number below {@code before}. */
  public record Page(boolean onlyBeforeStart, long before, int limit) {}

  private static final String INSERT =
      "insert into content_reading (at, kept_from, reader, name, what, message_id, early, tenant, schedule, key, vhost) ";

  private ReadingTable() {}

  /** In the order of the ids, so that two requests of one reader do not deadlock. */
  public static void add(Tx tx, long[] ids, What what, Caller reader) {
    announce(
        tx,
        reader,
        what,
        tx.list(
            INSERT
                + """
                select now, now, ?, ?, ?, id, coalesce(starts_at > now, true), tenant, '', key, vhost
                from embargo_now() now, scheduled_message where id = any(?) order by id
                on conflict do nothing returning message_id
                """,
            row -> row.getString(1),
            reader.id(),
            reader.name(),
            what.label(),
            ids));
  }

  /** A schedule's message is that of occurrences to come, so it is always read before a start. */
  public static void add(Tx tx, ScheduleKey schedule, What what, Caller reader) {
    announce(
        tx,
        reader,
        what,
        tx.list(
            INSERT
                + "select now, now, ?, ?, ?, 0, true, ?, ?, null, ? from embargo_now() now on conflict do nothing returning schedule",
            row -> row.getString(1),
            reader.id(),
            reader.name(),
            what.label(),
            schedule.tenant(),
            schedule.name(),
            schedule.vhost().stored()));
  }

  private static void announce(Tx tx, Caller reader, What what, List<String> subjects) {
    if (!subjects.isEmpty()) {
      tx.announce(new Recorded(reader, what, subjects));
    }
  }

  public static List<Reading> ofMessage(Tx tx, long id, Scope scope, Page page) {
    return find(tx, "message_id = ? and coalesce(tenant = ?::text, true)", id, scope, page);
  }

  public static List<Reading> underKey(Tx tx, ScheduleKey key, Page page) {
    return find(tx, "key = ? and tenant = ?", key.name(), scopeOf(key), page);
  }

  public static List<Reading> ofSchedule(Tx tx, ScheduleKey schedule, Page page) {
    return find(
        tx,
        "message_id = 0 and schedule = ? and tenant = ?",
        schedule.name(),
        scopeOf(schedule),
        page);
  }

  private static Scope scopeOf(ScheduleKey key) {
    return new Scope(key.vhost().stored(), key.tenant());
  }

  private static List<Reading> find(
      Tx tx, String condition, Object subject, Scope scope, Page page) {
    return tx.list(
        """
        select * from (
          select number, at, reader, name, what, message_id,
                 early or coalesce(at < (select starts_at from scheduled_message where id = r.message_id), false) as early
          from content_reading r where %s and starts_with(vhost, ?) offset 0) found
        where (early or not ?) and number < ? order by number desc limit ?
        """
            .formatted(condition),
        row ->
            new Reading(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                What.valueOf(row.getString(5).toUpperCase(Locale.ROOT)),
                row.getLong(6),
                row.getBoolean(7)),
        subject,
        scope.tenant(),
        scope.hosts(),
        page.onlyBeforeStart(),
        page.before(),
        page.limit());
  }

  /**
   * Deletes readings that have been kept long enough, and returns how many it looked at. One stays
   * with its message or schedule, and until the retention has passed since the last start under its
   * key.
   */
  public static int purge(Tx tx, Duration retention, int limit) {
    return tx.one(
        """
        with clock as materialized (select now, now - ? as cut from embargo_now() now),
        old as materialized (
          select number,
                 exists (select from scheduled_message where id = r.message_id offset 0)
                 or exists (select from recurring_schedule where tenant = r.tenant and name = r.schedule and vhost = r.vhost offset 0)
                 or exists (select from scheduled_message
                            where key = r.key and tenant = r.tenant and vhost = r.vhost
                              and starts_at > (select cut from clock) offset 0) as needed
          from content_reading r where kept_from < (select cut from clock) order by kept_from limit ? for update skip locked
        ),
        kept as (
          -- With a short retention, far enough ahead that this purge does not meet it again.
          update content_reading set kept_from = (select greatest(now, cut + 60000) from clock)
          where number = any(array(select number from old where needed))
        ),
        spent as (delete from content_reading where number = any(array(select number from old where not needed)))
        select count(*) from old
        """,
        row -> row.getInt(1),
        retention.toMillis(),
        limit);
  }
}
