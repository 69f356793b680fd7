package dev.embargo.store.messages;

import dev.embargo.message.Fingerprint;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Keyring;
import dev.embargo.store.sealing.Seal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The statements that find what a new message repeats or replaces. */
public final class EarlierMessages {
  /** What the rules on duplicates and keys need to know of a stored message. */
  public record Earlier(
      VirtualHost vhost,
      long id,
      Fingerprint fingerprint,
      @Nullable Long keyedDigest,
      @Nullable ScheduleKey key,
      @Nullable Long version,
      String messageId,
      Window window,
      @Nullable String onClose,
      String exchange,
      State state) {}

  /**
   * A message under a key that never passed validation, whether or not it has been discarded since.
   *
   * @param window null if it stated no start
   */
  public record Rejected(
      ScheduleKey key,
      long id,
      @Nullable Window window,
      @Nullable String onClose,
      String exchange,
      State state) {}

  private static final String SELECT =
      """
      select m.id, m.fingerprint_high, m.fingerprint_low, m.keyed_digest, m.tenant, m.key, m.version,
             m.message_id, m.starts_at, m.ends_at,
             coalesce((select state from outcome where id = m.id), 'scheduled'), m.on_close, m.vhost, m.exchange, m.sealed_with
      """;

  private EarlierMessages() {}

  /**
   * Every message with one of these fingerprints, and rarely one whose first half alone matches.
   */
  public static List<Earlier> withFingerprints(Tx tx, List<Fingerprint> wanted) {
    if (wanted.isEmpty()) {
      return List.of();
    }
    LongStream.Builder highHalves = LongStream.builder();
    Map<Fingerprint, Fingerprint> plain = new HashMap<>();
    for (Seal seal : tx.keys.forLookups()) {
      for (Fingerprint fingerprint : wanted) {
        Fingerprint stored = seal.fingerprint(fingerprint);
        highHalves.add(stored.high());
        if (seal.key() != null) {
          plain.put(stored, fingerprint);
        }
      }
    }
    return tx.list(
        SELECT + "from scheduled_message m where fingerprint_high = any(?)",
        row -> read(row, tx.keys, plain),
        highHalves.build().toArray());
  }

  /** The latest message under each key, which is the only one that can be scheduled. */
  public static List<Earlier> latestUnder(Tx tx, Collection<ScheduleKey> keys) {
    return tx.list(
        SELECT
            + """
            from unnest(?::text[], ?::text[], ?::text[]) wanted (key, tenant, vhost),
            -- A range on the key, since with equality the primary key would give the order too.
            lateral (select * from scheduled_message
                     where key between wanted.key and wanted.key and tenant = wanted.tenant and vhost = wanted.vhost and valid
                     order by key desc, id desc limit 1) m
            """,
        row -> read(row, tx.keys, Map.of()),
        KeyColumns.names(keys),
        KeyColumns.tenants(keys),
        KeyColumns.hosts(keys));
  }

  /** The rejected messages under each key that came after the given id, oldest first. */
  public static List<Rejected> rejectedAfter(Tx tx, Map<ScheduleKey, Long> ids) {
    return ids.isEmpty()
        ? List.of()
        : tx.list(
            """
            select wanted.tenant, wanted.key, m.id, coalesce(starts_at, stated_start), coalesce(ends_at, stated_end),
                   on_close, (select state from outcome where id = m.id), wanted.vhost, m.exchange
                from unnest(?::text[], ?::text[], ?::text[], ?::bigint[]) wanted (key, tenant, vhost, id),
            lateral (select * from scheduled_message
                     where (key, tenant, id) > (wanted.key, wanted.tenant, wanted.id)
                       and (key, tenant) <= (wanted.key, wanted.tenant) and key <= wanted.key and vhost = wanted.vhost and not valid offset 0) m
            order by m.id
            """,
            row ->
                new Rejected(
                    KeyColumns.key(row),
                    row.getLong(3),
                    row.getObject(4) == null
                        ? null
                        : Window.of(row.getLong(4), Tx.longOrNull(row, 5)),
                    row.getString(6),
                    row.getString("exchange"),
                    State.of(row.getString(7))),
            KeyColumns.names(ids.keySet()),
            KeyColumns.tenants(ids.keySet()),
            KeyColumns.hosts(ids.keySet()),
            Ids.of(ids.values()));
  }

  /** A sealed fingerprint stays so unless it was asked for. */
  private static Earlier read(ResultSet row, Keyring keys, Map<Fingerprint, Fingerprint> plain)
      throws SQLException {
    Fingerprint stored = new Fingerprint(row.getLong(2), row.getLong(3));
    Long keyedDigest = Tx.longOrNull(row, 4);
    String key = row.getString(6);
    VirtualHost vhost = VirtualHost.ofStored(row.getString("vhost"));
    return new Earlier(
        vhost,
        row.getLong(1),
        plain.getOrDefault(stored, stored),
        keyedDigest == null
            ? null
            : keys.withId(row.getInt("sealed_with")).keyedDigest(row.getLong(1), keyedDigest),
        key == null ? null : new ScheduleKey(vhost, row.getString(5), key),
        Tx.longOrNull(row, 7),
        row.getString(8),
        Window.of(row.getLong(9), Tx.longOrNull(row, 10)),
        row.getString(12),
        row.getString("exchange"),
        State.of(row.getString(11)));
  }
}
