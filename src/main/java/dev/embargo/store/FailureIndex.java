package dev.embargo.store;

import dev.embargo.message.Destination;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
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

  /** The messages with one cause, and the destinations of a few of them. */
  public record Group(
      State state, Reason code, String reason, int count, List<Destination> destinations) {}

  private record Example(State state, Reason code, String reason, Destination destination) {}

  private static final int FEW = 20;
  private static final int EXAMPLES = 50;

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

  public static List<Found> distinct(Tx tx, Place place, @Nullable String tenant, int limit) {
    return tx.list(
        """
        with recursive causes (cause) as (
          (select %2$s from %1$s order by 1 limit 1)
          union all
          select (select %2$s from %1$s and %2$s > cause order by 1 limit 1)
          from causes where cause is not null
        )
        select cause, (select count(*) from (
          select from %1$s and %2$s = cause and tenant between ? and ?
          order by tenant, id limit ?) few)
        from causes where cause is not null limit ?"""
            .formatted(place.rows, place.cause),
        row -> new Found(row.getLong(1), row.getInt(2)),
        least(tenant),
        greatest(tenant),
        FEW,
        limit);
  }

  /** Counts no further than {@code most}. Empty if the last such message has just gone. */
  public static Optional<Group> group(
      Tx tx, Place place, long cause, @Nullable String tenant, int most) {
    String latest =
        """
        select id from %1$s and %2$s = ? and tenant between ? and ?
        order by tenant desc, id desc limit ?"""
            .formatted(place.rows, place.cause);
    int count =
        tx.one(
            "select count(*) from (%s) latest".formatted(latest),
            row -> row.getInt(1),
            cause,
            least(tenant),
            greatest(tenant),
            most);
    List<Example> examples =
        tx.list(
            """
            select distinct state, reason, exchange, routing_key, code
            from (%s) latest, lateral (select * from message_record where id = latest.id offset 0) message
            order by exchange, routing_key"""
                .formatted(latest),
            row ->
                new Example(
                    State.of(row.getString(1)),
                    Reason.of(row.getString(5)),
                    row.getString(2),
                    new Destination(row.getString(3), row.getString(4))),
            cause,
            least(tenant),
            greatest(tenant),
            EXAMPLES);
    List<Destination> destinations = examples.stream().map(Example::destination).toList();
    return examples.stream()
        .findFirst()
        .map(first -> new Group(first.state(), first.code(), first.reason(), count, destinations));
  }

  static String least(@Nullable String tenant) {
    return Objects.requireNonNullElse(tenant, "");
  }

  private static String greatest(@Nullable String tenant) {
    return Objects.requireNonNullElse(tenant, Search.LAST_CHARACTER);
  }
}
