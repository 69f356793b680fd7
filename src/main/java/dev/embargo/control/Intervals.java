package dev.embargo.control;

import dev.embargo.message.Refusal;
import dev.embargo.message.Zones;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Cuts the span of a forecast into intervals of whole minutes. */
public final class Intervals {
  public static final long MINUTE = 60_000;
  private static final int MOST = 2_000;
  private static final int USUAL = 60;

  private Intervals() {}

  /**
   * The epoch minutes at which the intervals begin, and then the one at which the last ends. By
   * default a day in about 60 intervals. They follow the zone's clock, so a day there always ends
   * at the time at which it began.
   */
  public static List<Long> bounds(
      long from, @Nullable Long to, @Nullable Long intervalMillis, ZoneId zone) {
    if (intervalMillis != null && (intervalMillis < MINUTE || intervalMillis % MINUTE != 0)) {
      throw Refusal.invalid(
          "interval",
          Duration.ofMillis(intervalMillis),
          "must be whole minutes, such as 1m, 1h or 1d");
    }
    long first = Math.floorDiv(from, MINUTE);
    long last = to == null ? first + Duration.ofDays(1).toMinutes() : -Math.floorDiv(-to, MINUTE);
    if (last <= first) {
      throw Refusal.invalid("to", null, "must be later than from, which is now by default");
    }
    long step =
        intervalMillis == null ? (last - first + USUAL - 1) / USUAL : intervalMillis / MINUTE;
    if ((last - first + step - 1) / step > MOST) {
      throw Refusal.invalid(
          "interval", null, "must be longer: a forecast has at most " + MOST + " intervals");
    }
    ZoneRules rules = Zones.rules(zone);
    Instant start = Instant.ofEpochMilli(first * MINUTE);
    LocalDateTime clock = LocalDateTime.ofInstant(start, rules.getOffset(start));
    // A clock change moves a bound by at most a day.
    LongStream between =
        LongStream.rangeClosed(1, (last - first + Duration.ofDays(1).toMinutes()) / step)
            .mapToObj(i -> clock.plusMinutes(i * step))
            .mapToLong(local -> Math.floorDiv(local.toEpochSecond(rules.getOffset(local)), 60))
            .filter(minute -> first < minute && minute < last);
    return LongStream.concat(LongStream.of(first, last), between)
        .sorted()
        .distinct()
        .boxed()
        .toList();
  }
}
