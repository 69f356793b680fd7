package dev.embargo.harness;

import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Open hours for a request, made to fit the moments of a test. */
public final class Hours {
  private Hours() {}

  /** Open every day from the one whole second up to the other, and closed for the rest. */
  public static Map<String, Object> between(Instant opens, Instant closes) {
    return Map.of(
        "hours",
        Map.of(
            "zone",
            "+05:45",
            "weekly",
            List.of(
                Map.of("days", List.of("MON-SUN"), "from", clock(opens), "to", clock(closes)))));
  }

  private static String clock(Instant moment) {
    return LocalTime.ofInstant(moment, ZoneOffset.of("+05:45")).withNano(0).toString();
  }
}
