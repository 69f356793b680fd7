package dev.embargo.store;

import java.util.Arrays;
import java.util.List;

/** The statements that add to a message's history. A detail names fields, never their values. */
public final class HistoryTable {
  /** One thing that happened to one message. */
  public record Entry(long messageId, String kind, String actor, String detail) {}

  private HistoryTable() {}

  public static void add(Tx tx, List<Entry> entries) {
    tx.copy(
        "copy message_event (message_id, kind, actor, detail) from stdin binary",
        entries,
        (out, entry) ->
            out.row(4)
                .bigint(entry.messageId())
                .text(entry.kind())
                .text(entry.actor())
                .text(entry.detail()));
  }

  public static void add(Tx tx, long[] ids, String kind, String actor, String detail) {
    add(tx, Arrays.stream(ids).mapToObj(id -> new Entry(id, kind, actor, detail)).toList());
  }
}
