package dev.embargo.store.lookup;

import dev.embargo.message.Caller;
import dev.embargo.message.Envelope;
import dev.embargo.message.Scope;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.Standing;
import java.util.List;
import java.util.Objects;

/** Loads the records that people see. */
public final class Records {
  /** Everything about a message but its body. The events are the latest, oldest first. */
  public record Detail(
      MessageRecord message,
      List<Standing.Event> events,
      List<ReadingTable.Reading> readings,
      Envelope envelope) {}

  private static final int MOST_EVENTS = 200;

  private Records() {}

  /** The records of those messages that are still kept, in the order of the ids. */
  public static List<MessageRecord> of(Tx tx, List<Long> ids) {
    return tx.list(
        """
        select record.* from unnest(?::bigint[]) with ordinality given (id, place),
        lateral (select * from message_record where id = given.id offset 0) record order by place\
        """,
        row -> MessageRecord.read(tx, row),
        Ids.of(ids));
  }

  public static Detail detail(Tx tx, long id, Caller caller) {
    MessageRecord message =
        of(tx, List.of(id)).stream()
            .filter(found -> caller.maySee(VirtualHost.ofStored(found.vhost()), found.tenant()))
            .findFirst()
            .orElseThrow(Ids::unknown);
    return new Detail(
        message,
        HistoryTable.latest(tx, id, MOST_EVENTS),
        ReadingTable.ofMessage(
            tx, id, Scope.EVERYTHING, new ReadingTable.Page(false, Long.MAX_VALUE, MOST_EVENTS)),
        Envelope.decodeOrEmpty(envelope(tx, id)));
  }

  /** Empty if the envelope is damaged. */
  private static byte[] envelope(Tx tx, long id) {
    return tx.first(
            "select sealed_with, envelope from scheduled_message where id = ?",
            row ->
                Objects.requireNonNullElse(
                    tx.keys.withId(row.getInt(1)).openEnvelope(id, row.getBytes(2)), new byte[0]),
            id)
        .orElseThrow(Ids::unknown);
  }
}
