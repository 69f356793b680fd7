package dev.embargo.store.lookup;

import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Seal;
import dev.embargo.store.sealing.SealedText;
import java.util.Map;
import java.util.Objects;

/** Adds to records what the view cannot give for a sealed row. */
final class RecordContents {
  private RecordContents() {}

  /** Empty if the envelope is damaged. */
  static byte[] envelope(Tx tx, long id) {
    return tx.first(
            "select sealed_with, envelope from scheduled_message where id = ?",
            row ->
                Objects.requireNonNullElse(
                    tx.keys.withId(row.getInt(1)).openEnvelope(id, row.getBytes(2)), new byte[0]),
            id)
        .orElseThrow(Ids::unknown);
  }

  /** Reads sizes and offending values again, each with its key, which may change at any moment. */
  static void open(Tx tx, Map<Long, MessageRecord> records) {
    if (!tx.keys.hasKeys()) {
      return;
    }
    tx.list(
        """
        select m.id, m.sealed_with, octet_length(m.body), o.sealed_with, o.value from scheduled_message m
        left join lateral (select sealed_with, value from outcome where id = m.id offset 0) o on true
        where m.id = any(?)
        """,
        row -> {
          MessageRecord record = Objects.requireNonNull(records.get(row.getLong(1)));
          String value = row.getString(5);
          record.bodySize =
              row.getObject(3) == null
                  ? null
                  : Integer.valueOf(Seal.bodySize(row.getInt(2), row.getInt(3)));
          record.value =
              value == null || !tx.keys.canOpen(row.getInt(4))
                  ? null
                  : SealedText.OFFENDING_VALUE.open(tx, row.getInt(4), value, record.id);
          return record;
        },
        Ids.of(records.keySet()));
  }
}
