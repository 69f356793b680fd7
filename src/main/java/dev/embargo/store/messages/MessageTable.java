package dev.embargo.store.messages;

import dev.embargo.message.Addressing;
import dev.embargo.message.Caller;
import dev.embargo.message.Content;
import dev.embargo.message.Destination;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Resealing;
import dev.embargo.store.sealing.Seal;
import dev.embargo.store.sealing.SealedMessage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements on {@code scheduled_message} that write messages, or read them whole. */
public final class MessageTable {
  /** The clock, and the first of {@link Ids#BLOCK} ids that no one else will use. */
  public record Reservation(long now, long firstId) {}

  private static final String COLUMNS =
      """
      id, accepted_at, way_in, revision, fingerprint_high, fingerprint_low, keyed_digest, valid,
      starts_at, ends_at, source, tenant, key, version, on_close, exchange, routing_key,
      message_id, correlation_id, type, app_id, envelope, scheduled_by, closes, stated_start, stated_end, replays, vhost\
      """;
  private static final byte[] NO_BYTES = {};

  private MessageTable() {}

  public static Reservation reserve(Tx tx) {
    return tx.one(
        "select embargo_now(), nextval('message_id_block')",
        row -> new Reservation(row.getLong(1), row.getLong(2)));
  }

  public static void insert(Tx tx, List<MessageRow> rows) {
    tx.copy(
        "copy scheduled_message (" + COLUMNS + ", body, sealed_with, queue) from stdin binary",
        rows,
        (out, row) -> {
          MessageRow.Identity identity = row.identity();
          Addressing addressing = row.addressing();
          Content content = row.content();
          Window stated = row.statedWindow();
          SealedMessage sealed =
              SealedMessage.Opened.of(row, row.parked() ? null : content.body())
                  .seal(row.id(), tx.keys.current());
          out.row(31)
              .bigint(row.id())
              .bigint(row.origin().acceptedAt())
              .text(row.origin().wayIn())
              .integer(row.origin().revision());
          out.bigint(sealed.fingerprint().high())
              .bigint(sealed.fingerprint().low())
              .bigint(sealed.keyedDigest())
              .bool(identity.valid());
          out.bigint(row.startsAt()).bigint(row.endsAt());
          out.text(addressing.source())
              .text(addressing.tenant())
              .text(addressing.key())
              .bigint(addressing.version())
              .text(addressing.onClose());
          out.text(addressing.destination().exchange()).text(addressing.destination().routingKey());
          out.text(content.messageId())
              .text(content.correlationId())
              .text(content.type())
              .text(content.appId());
          out.bytes(sealed.envelope()).text(row.origin().sender()).bigint(row.origin().closes());
          out.bigint(stated == null ? null : Long.valueOf(stated.start()))
              .bigint(stated == null ? null : stated.endOrNull())
              .bigint(row.origin().replays())
              .text(addressing.vhost().stored());
          out.bytes(sealed.body()).integer(sealed.sealedWith()).text(addressing.queue());
        });
  }

  /** Reads messages in the order of their ids; without {@code bodies}, each has an empty one. */
  public static List<MessageRow> read(Tx tx, long[] ids, boolean bodies) {
    return tx.list(
        "select "
            + COLUMNS
            + ", case when ? then body end, body is null, sealed_with, queue from scheduled_message where id = any(?) order by id",
        row -> {
          SealedMessage.Opened opened =
              new SealedMessage(
                      row.getLong(1),
                      row.getInt(31),
                      new Fingerprint(row.getLong(5), row.getLong(6)),
                      Tx.longOrNull(row, 7),
                      row.getBytes(22),
                      row.getBytes(29))
                  .open(tx.keys);
          return new MessageRow(
              row.getLong(1),
              new MessageRow.Origin(
                  row.getLong(2),
                  row.getString(3),
                  row.getInt(4),
                  row.getString(23),
                  Tx.longOrNull(row, 24),
                  Tx.longOrNull(row, 27)),
              new MessageRow.Identity(
                  opened.fingerprint(), opened.keyedDigest(), row.getBoolean(8)),
              Tx.longOrNull(row, 9),
              Tx.longOrNull(row, 10),
              new Addressing(
                  VirtualHost.ofStored(row.getString(28)),
                  row.getString(11),
                  row.getString(12),
                  row.getString(13),
                  Tx.longOrNull(row, 14),
                  row.getString(15),
                  new Destination(row.getString(16), row.getString(17)),
                  row.getString("queue")),
              new Content(
                  opened.envelope(),
                  Objects.requireNonNullElse(opened.body(), NO_BYTES),
                  row.getString(18),
                  row.getString(19),
                  row.getString(20),
                  row.getString(21)),
              row.getBoolean(30),
              row.getObject(25) == null
                  ? null
                  : Window.of(row.getLong(25), Tx.longOrNull(row, 26)));
        },
        bodies,
        ids);
  }

  /** One message that the caller may see. */
  public static MessageRow read(Tx tx, long id, boolean body, Caller caller) {
    return read(tx, new long[] {id}, body).stream()
        .filter(row -> caller.maySee(row.addressing()))
        .findFirst()
        .orElseThrow(Ids::unknown);
  }

  /** Stores an edit. A null body leaves the stored one as it is. */
  public static void rewrite(Tx tx, MessageRow row, byte @Nullable [] body) {
    Content content = row.content();
    Resealing.prepareForEdit(tx, row.id());
    SealedMessage sealed = SealedMessage.Opened.of(row, body).seal(row.id(), tx.keys.current());
    tx.update(
        """
        update scheduled_message
        set revision = revision + 1, fingerprint_high = ?, fingerprint_low = ?, keyed_digest = null,
            starts_at = ?::bigint, ends_at = ?::bigint, exchange = ?, routing_key = ?, message_id = ?,
            correlation_id = ?::text, type = ?::text, app_id = ?::text, envelope = ?,
            body = coalesce(?::bytea, body)
        where id = ?
        """,
        sealed.fingerprint().high(),
        sealed.fingerprint().low(),
        row.startsAt(),
        row.endsAt(),
        row.addressing().destination().exchange(),
        row.addressing().destination().routingKey(),
        content.messageId(),
        content.correlationId(),
        content.type(),
        content.appId(),
        sealed.envelope(),
        sealed.body(),
        row.id());
  }

  /** Stores the windows and destinations that these messages now have. */
  public static void move(Tx tx, List<MessageRow> rows) {
    tx.update(
        """
        update scheduled_message m
        set revision = revision + 1, keyed_digest = null, starts_at = moved.starts_at, ends_at = moved.ends_at,
            exchange = moved.exchange, routing_key = moved.routing_key
        from unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::text[])
             moved (id, starts_at, ends_at, exchange, routing_key)
        where m.id = moved.id
        """,
        Ids.of(rows, MessageRow::id),
        rows.stream().map(MessageRow::startsAt).toArray(Long[]::new),
        rows.stream().map(MessageRow::endsAt).toArray(Long[]::new),
        rows.stream().map(row -> row.addressing().destination().exchange()).toArray(String[]::new),
        rows.stream()
            .map(row -> row.addressing().destination().routingKey())
            .toArray(String[]::new));
  }

  /** Counts one repeat for each time that an id is listed. */
  public static void countRepeats(Tx tx, List<Long> ids) {
    countRepeats(tx, ids.stream().collect(Collectors.groupingBy(id -> id, Collectors.counting())));
  }

  /** Adds to the repeats of messages, by their ids. */
  public static void countRepeats(Tx tx, Map<Long, Long> repeats) {
    Map<Long, List<Long>> byCount =
        repeats.keySet().stream().collect(Collectors.groupingBy(repeats::get));
    byCount.forEach((count, those) ->
        tx.update(
            "update scheduled_message set repeats = repeats + ? where id = any(?)",
            count,
            Ids.of(those)));
  }

  /** Frees the fingerprints of messages whose repeats now count as new ones. */
  public static void retire(Tx tx, List<Long> ids) {
    if (!ids.isEmpty()) {
      tx.update(
          "update scheduled_message set fingerprint_low = fingerprint_low # id, keyed_digest = null where id = any(?)",
          Ids.of(ids));
    }
  }

  /** The replays of these messages and of their closing events. */
  public static long[] replaysOf(Tx tx, long[] originals) {
    return originals.length == 0
        ? originals
        : tx.longs(
            """
            select id from scheduled_message
            where replays = any(?::bigint[] || array(select closing_event_id from closing_event where message_id = any(?)))\
            """,
            originals,
            originals);
  }

  /** Takes messages out of the store, so that they can be written again or never were. */
  public static void remove(Tx tx, long[] ids) {
    tx.update(
        """
        with timers as (delete from timer where id = any(?)),
             outcomes as (delete from outcome where id = any(?))
        delete from scheduled_message where id = any(?)
        """,
        ids,
        ids,
        ids);
  }

  /** The bytes of each message's envelope and body. */
  public static Map<Long, Integer> sizes(Tx tx, long[] ids) {
    return tx.map(
        "select id, sealed_with, octet_length(envelope), coalesce(octet_length(body), 0) from scheduled_message where id = any(?)",
        row ->
            Map.entry(
                row.getLong(1),
                Seal.envelopeSize(row.getInt(2), row.getInt(3))
                    + Seal.bodySize(row.getInt(2), row.getInt(4))),
        ids);
  }
}
