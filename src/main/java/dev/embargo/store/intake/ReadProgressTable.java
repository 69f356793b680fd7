package dev.embargo.store.intake;

import dev.embargo.config.VirtualHosts;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.MessageRow;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The statement on {@code read_progress}, and the names that it gives to the ways in. */
public final class ReadProgressTable {
  /** How far each way in that some replica has configured has been read. */
  public record Shared(ClockReading clock, Map<String, Long> readUpTo) {}

  /**
   * A time in the future was taken before the clock was set back, and proves nothing. A way in that
   * no replica has spoken of for half a minute is no longer configured.
   */
  private static final String SHARE =
      """
      with ours as (
        insert into read_progress as known
        select way, case when time <= embargo_now() then time else 0 end, embargo_now()
        from unnest(?::text[], ?::bigint[]) told (way, time)
        on conflict (way) do update set watched_at = excluded.watched_at, read_up_to = greatest(
          excluded.read_up_to, case when known.read_up_to <= embargo_now() then known.read_up_to end)
        returning way, read_up_to
      )
      select way, read_up_to, %s from (
        select * from ours
        union all
        select way, read_up_to from read_progress
        where watched_at > embargo_now() - 30000 and way not in (select way from ours)
      ) ways
      """
          .formatted(ClockReading.SQL);

  private ReadProgressTable() {}

  public static String wayOfSource(VirtualHost host, String name) {
    return on(host, "source " + name);
  }

  /** The name of a way in or of a queue, which other hosts may have too. */
  public static String on(VirtualHost host, String name) {
    return name + "\t" + host.stored();
  }

  /** A way in as people know it. */
  public static String describe(String way, VirtualHosts hosts) {
    String[] nameAndHost = way.split("\t", 2);
    return nameAndHost[0] + hosts.suffix(VirtualHost.ofStored(nameAndHost[1]));
  }

  /**
   * The way in that must have been read before a message leaves, as its cancel may be waiting
   * there. Null if it has no key, or came by a way that answers a cancel itself.
   */
  public static @Nullable String wayOf(MessageRow message) {
    String wayIn = message.origin().wayIn();
    if (message.addressing().key() == null) {
      return null;
    }
    if (wayIn.equals(WaysIn.AMQP)) {
      return wayOfSource(message.addressing().vhost(), message.addressing().source());
    }
    return WaysIn.isOutbox(wayIn) ? on(message.addressing().vhost(), wayIn) : null;
  }

  /**
   * Tells the other replicas what this one knows, and learns what they do.
   *
   * @param ours not empty; sorted, so that two replicas lock the rows in one order
   */
  public static Shared share(Tx tx, SortedMap<String, Long> ours) {
    long asked = System.nanoTime();
    Map<String, Long> readUpTo = new HashMap<>();
    ClockReading clock =
        tx.listAlone(
                SHARE,
                row -> {
                  readUpTo.put(row.getString(1), row.getLong(2));
                  return new ClockReading(row.getDouble(3), asked, System.nanoTime());
                },
                ours.keySet().toArray(String[]::new),
                Ids.of(ours.values()))
            .getFirst();
    return new Shared(clock, readUpTo);
  }
}
