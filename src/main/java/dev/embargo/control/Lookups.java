package dev.embargo.control;

import dev.embargo.config.Limits;
import dev.embargo.config.Sources;
import dev.embargo.message.Caller;
import dev.embargo.message.Numbers;
import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.lookup.Filter;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.lookup.Records;
import dev.embargo.store.lookup.Search;
import dev.embargo.store.messages.EarlierMessages;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds messages for a caller, who sees only their own tenant's if they have one. */
@Singleton
public final class Lookups {
  /** Records, and the cursor for what follows them; null at the end. */
  public record Page(List<MessageRecord> items, @Nullable String next) {}

  public static final int LARGEST_PAGE = 1_000;

  private final Database database;

  private final Sources sources;
  private final Limits limits;

  Lookups(Database database, Sources sources, Limits limits) {
    this.database = database;

    this.sources = sources;
    this.limits = limits;
  }

  public Page list(Filter filter, @Nullable String cursor, long limit) {
    int size = Numbers.fromOneTo("limit", limit, LARGEST_PAGE);
    Cursor from = Cursor.decode(cursor);
    return database
        .forSearches()
        .transaction(tx -> {
          Search.Page page = Search.find(tx, filter, from, size);
          return new Page(
              Records.of(tx, page.ids()), page.next() == null ? null : page.next().encode());
        });
  }

  public Records.Detail detail(long id, Caller caller) {
    return database.transaction(tx -> Records.detail(tx, id, caller));
  }

  /** The id of the latest message under a key. */
  public long latestUnder(
      String key, @Nullable String vhost, @Nullable String tenant, Caller caller) {
    List<ScheduleKey> keys = List.of(key(key, vhost, tenant, caller));
    return database.transaction(tx -> EarlierMessages.latestUnder(tx, keys)).stream()
        .findFirst()
        .orElseThrow(ScheduleKey::unknown)
        .id();
  }

  /**
   * Without a virtual host or a tenant, the one that a message scheduled by this caller would get.
   */
  public ScheduleKey key(
      String key, @Nullable String vhost, @Nullable String tenant, Caller caller) {
    String scope =
        Optional.ofNullable(caller.scope(tenant))
            .or(() -> Optional.ofNullable(sources.builtIn().tenant()))
            .orElse("");
    return new ScheduleKey(
        sources.hosts().meant(vhost, caller),
        limits.checkedName("tenant", scope),
        limits.checkedName("key", key));
  }
}
