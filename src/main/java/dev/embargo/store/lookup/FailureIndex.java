package dev.embargo.store.lookup;

import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.Scope;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Tx;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Failed, rejected and retrying messages by cause, which is a hash of their code and offending
 * field. The statements step through an index from one cause to the next, so a flood of one does
 * not hide another.
 */
public final class FailureIndex {
  /** The two tables that hold such messages, each with the condition of its index by cause. */
  public enum Place {
    ENDED("outcome where num_nulls(kept_from) = 1", "embargo_cause(code, field)"),
    RETRYING("timer where code is not null", "embargo_cause(code, null)");

    final String rows;
    final String cause;

    Place(String rows, String cause) {
      this.cause = cause;
      this.rows = rows;
    }
  }

  /** A cause that occurs, and how often in the tenant that was asked for, up to a few. */
  public record Found(long cause, int atLeast) {}

  /** How many messages of a group go to one destination. */
  public record Share(String vhost, String exchange, String routingKey, int count) {}

  /**
   * The messages with one cause, and the commonest of their {@code destinationCount} destinations.
   */
  public record Group(
      State state,
      Reason code,
      String reason,
      int count,
      int destinationCount,
      List<Share> destinations) {}

  private static final int FEW = 20;
  private static final int MOST_DESTINATIONS = 10;

  private FailureIndex() {}

  public static String encode(long cause) {
    return HexFormat.of().toHexDigits(cause);
  }

  static long decode(String cause) {
    if (!cause.matches("\\p{XDigit}{16}")) {
      throw Refusal.invalid("cause", cause, "must be the cause of a group that /problems lists");
    }
    return HexFormat.fromHexDigitsToLong(cause);
  }

  public static List<Found> distinct(Tx tx, Place place, Scope scope, int limit) {
    return tx.list(
        """
        with recursive causes (cause) as (
          (select %2$s from %1$s order by 1 limit 1)
          union all
          select (select %2$s from %1$s and %2$s > cause order by 1 limit 1)
          from causes where cause is not null
        )
        select cause, (select count(*) from (
          select from %1$s and %2$s = cause and tenant between ? and ? and starts_with(vhost, ?)
          order by tenant, id limit ?) few)
        from causes where cause is not null limit ?\
        """
            .formatted(place.rows, place.cause),
        row -> new Found(row.getLong(1), row.getInt(2)),
        least(scope.tenant()),
        greatest(scope.tenant()),
        scope.hosts(),
        FEW,
        limit);
  }

  /** Counts no further than {@code most}. Empty if the last such message has just gone. */
  public static Optional<Group> group(Tx tx, Place place, long cause, Scope scope, int most) {
    List<Group> rows =
        tx.list(
            """
            select min(state), min(code), min(reason), sum(count(*)) over (), count(*) over (),
                   exchange, routing_key, count(*), vhost
            from (select id from %1$s and %2$s = ? and tenant between ? and ? and starts_with(vhost, ?)
                  order by tenant desc, id desc limit ?) latest,
            lateral (select state, code, reason, vhost, exchange, routing_key from message_record
                     where id = latest.id offset 0) message
            group by vhost, exchange, routing_key order by count(*) desc, vhost, exchange, routing_key limit ?\
            """
                .formatted(place.rows, place.cause),
            row ->
                new Group(
                    State.of(row.getString(1)),
                    Reason.of(row.getString(2)),
                    row.getString(3),
                    row.getInt(4),
                    row.getInt(5),
                    List.of(
                        new Share(
                            VirtualHost.ofStored(row.getString(9)).name(),
                            row.getString(6),
                            row.getString(7),
                            row.getInt(8)))),
            cause,
            least(scope.tenant()),
            greatest(scope.tenant()),
            scope.hosts(),
            most,
            MOST_DESTINATIONS);
    List<Share> shares = rows.stream().flatMap(row -> row.destinations().stream()).toList();
    return rows.stream()
        .findFirst()
        .map(first ->
            new Group(
                first.state(),
                first.code(),
                first.reason(),
                first.count(),
                first.destinationCount(),
                shares));
  }

  /** How many messages wait for their next attempt, up to {@code most}. */
  public static int retrying(Tx tx, Scope scope, int most) {
    return tx.one(
        "select count(*) from (select from %s and tenant between ? and ? and starts_with(vhost, ?) order by %s limit ?) retrying"
            .formatted(Place.RETRYING.rows, Place.RETRYING.cause),
        row -> row.getInt(1),
        least(scope.tenant()),
        greatest(scope.tenant()),
        scope.hosts(),
        most);
  }

  static String least(@Nullable String tenant) {
    return Objects.requireNonNullElse(tenant, "");
  }

  private static String greatest(@Nullable String tenant) {
    return Objects.requireNonNullElse(tenant, IndexWalk.LAST_CHARACTER);
  }
}
