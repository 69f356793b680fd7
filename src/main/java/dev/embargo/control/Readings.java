package dev.embargo.control;

import dev.embargo.message.Caller;
import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.lookup.ReadingTable.What;
import jakarta.inject.Singleton;

/** Puts on record who is shown content. Call it first: what cannot be recorded is not shown. */
@Singleton
public final class Readings {
  private final Database database;

  Readings(Database database) {
    this.database = database;
  }

  public void record(Caller reader, What what, long... ids) {
    if (ids.length > 0) {
      database.change(tx -> ReadingTable.add(tx, ids, what, reader));
    }
  }

  public void record(Caller reader, What what, ScheduleKey schedule) {
    database.change(tx -> ReadingTable.add(tx, schedule, what, reader));
  }
}
