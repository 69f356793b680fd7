package dev.embargo.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.lifecycle.Changed;
import dev.embargo.message.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one call of a bulk action did.
 *
 * @param refused how many messages were left as they are, by reason
 * @param earlier of a reschedule, how many leave earlier than was planned
 * @param atOnce how many of those are due at once
 * @param next null when the whole selection is through
 */
public record BulkReport(
    long matched,
    long changed,
    Map<String, Long> refused,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long earlier,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long atOnce,
    @Nullable String next) {
  static final BulkReport NOTHING = counts(0, 0);

  private static final int MOST_REASONS = 20;

  static BulkReport counts(long matched, long changed) {
    return new BulkReport(matched, changed, Map.of(), null, null, null);
  }

  /** Messages that needed no change are not counted. */
  static BulkReport of(BulkStep step, int changed, List<Refusal> refused) {
    return new BulkReport(
        (long) changed + refused.size(),
        step.dryRun() ? 0 : changed,
        refused.stream()
            .collect(
                Collectors.groupingBy(Refusal::reason, LinkedHashMap::new, Collectors.counting())),
        null,
        null,
        null);
  }

  static BulkReport of(BulkStep step, Changed changed) {
    return of(step, changed.count(), changed.refused());
  }

  BulkReport withEarlier(long count, long dueAtOnce) {
    return new BulkReport(matched, changed, refused, count, dueAtOnce, next);
  }

  BulkReport goingOnAt(@Nullable String cursor) {
    return new BulkReport(matched, changed, refused, earlier, atOnce, cursor);
  }

  BulkReport plus(BulkReport other) {
    Map<String, Long> reasons = new LinkedHashMap<>(refused);
    other.refused.forEach((reason, count) ->
        reasons.merge(
            reasons.size() < MOST_REASONS || reasons.containsKey(reason)
                ? reason
                : "Other reasons.",
            count,
            Long::sum));
    return new BulkReport(
        matched + other.matched,
        changed + other.changed,
        reasons,
        sum(earlier, other.earlier),
        sum(atOnce, other.atOnce),
        null);
  }

  private static @Nullable Long sum(@Nullable Long one, @Nullable Long other) {
    return one == null ? other : other == null ? one : Long.valueOf(one + other);
  }
}
