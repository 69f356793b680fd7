package dev.embargo.store.release;

import java.util.Map;
import java.util.stream.Stream;

/**
 * Up to which due time the keyed timers of each way in may leave, because any cancel for them has
 * been read.
 *
 * @param otherwise the time for a way in that is not listed
 */
public record Gates(Map<String, Long> byWay, long otherwise) {
  public static final Gates OPEN = new Gates(Map.of(), Long.MAX_VALUE);

  public long of(String way) {
    return byWay.getOrDefault(way, otherwise);
  }

  /** The earliest due time that these gates let out and the former held, or else the largest. */
  public long firstOpenedSince(Gates former) {
    return Stream.concat(byWay.keySet().stream(), former.byWay.keySet().stream())
        .filter(way -> of(way) > former.of(way))
        .mapToLong(way -> former.of(way) + 1)
        .reduce(otherwise > former.otherwise ? former.otherwise + 1 : Long.MAX_VALUE, Math::min);
  }
}
