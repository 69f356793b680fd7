package dev.embargo.ops;

import dev.embargo.message.BundledZones;
import dev.embargo.message.Zones;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Compares Embargo's zone rules with the database's, which can only be asked for offsets. */
final class ZoneComparison {
  /** The offset, in seconds, of each zone at the epoch second with the same index. */
  @FunctionalInterface
  interface Offsets {
    long[] of(String[] zones, long[] seconds);
  }

  /**
   * @param newer the database's rules, for the zones in which they are the newer ones
   * @param older the zones in which the database is behind
   */
  record Result(Map<String, ZoneRules> newer, SortedSet<String> older) {
    String describe() {
      return Zones.version()
          + listed("; PostgreSQL's newer rules hold for ", newer.keySet())
          + listed("; PostgreSQL has older rules, which do not hold, for ", older);
    }

    private static String listed(String lead, Collection<String> zones) {
      return zones.isEmpty() ? "" : lead + String.join(", ", zones);
    }
  }

  private static final long WEEK = Duration.ofDays(7).toSeconds();

  /** A change is seldom announced more than a year ahead. */
  private static final long COMPARED = 105 * WEEK;

  /** As far as a start may lie ahead. */
  private static final int WEEKS_COPIED = 5_220;

  private final Offsets database;
  private final long now;

  ZoneComparison(Offsets database, Instant now) {
    this.database = database;
    this.now = now.getEpochSecond();
  }

  Result compare(List<String> knownToTheDatabase) {
    List<String> common =
        knownToTheDatabase.stream()
            .filter(Zones.names()::contains)
            .filter(BundledZones.NAMES::contains)
            .toList();
    SortedSet<String> older = differing(common, name -> Zones.ownRules(Zones.named(name)));
    Map<String, ZoneRules> newer = new TreeMap<>();
    if (common.containsAll(BundledZones.CHANGED_LAST) && knowsTheLastChange()) {
      // Where it differs only from a JDK that is newer still, it is behind all the same.
      differing(older, BundledZones::rules).forEach(name -> newer.put(name, copy(name)));
      older.removeAll(newer.keySet());
    }
    return new Result(newer, older);
  }

  private boolean knowsTheLastChange() {
    Instant at = BundledZones.CHANGE_SHOWS_AT;
    return BundledZones.CHANGED_LAST.stream()
        .allMatch(name ->
            offsets(name, at.getEpochSecond())[0]
                == BundledZones.rules(name).getOffset(at).getTotalSeconds());
  }

  /** Asks for every fourth week, and for both sides of each clock change that the rules have. */
  private SortedSet<String> differing(Collection<String> names, Function<String, ZoneRules> ours) {
    record Sample(String zone, long second, int offset) {}
    List<Sample> samples = new ArrayList<>();
    for (String name : names) {
      ZoneRules rules = ours.apply(name);
      LongStream.concat(
              LongStream.iterate(now, at -> at < now + COMPARED, at -> at + 4 * WEEK),
              changes(rules).flatMap(at -> LongStream.of(at - 1, at)))
          .forEach(at ->
              samples.add(
                  new Sample(
                      name, at, rules.getOffset(Instant.ofEpochSecond(at)).getTotalSeconds())));
    }
    long[] theirs =
        database.of(
            samples.stream().map(Sample::zone).toArray(String[]::new),
            samples.stream().mapToLong(Sample::second).toArray());
    SortedSet<String> differing = new TreeSet<>();
    for (int i = 0; i < theirs.length; i++) {
      if (theirs[i] != samples.get(i).offset()) {
        differing.add(samples.get(i).zone());
      }
    }
    return differing;
  }

  private LongStream changes(ZoneRules rules) {
    return LongStream.iterate(
            now,
            at -> at < now + COMPARED,
            at -> {
              ZoneOffsetTransition next = rules.nextTransition(Instant.ofEpochSecond(at));
              return next == null ? Long.MAX_VALUE : next.toEpochSecond();
            })
        .skip(1);
  }

  /** Finds the weeks in which the offset changes, and halves all of them down to the second. */
  private ZoneRules copy(String name) {
    long[] weeks = LongStream.range(-53, WEEKS_COPIED).map(week -> now + week * WEEK).toArray();
    long[] weekly = offsets(name, weeks);
    int[] changing =
        IntStream.range(1, weeks.length).filter(i -> weekly[i] != weekly[i - 1]).toArray();
    long[] lastBefore = Arrays.stream(changing).mapToLong(i -> weeks[i - 1]).toArray();
    for (long step = Long.highestOneBit(WEEK); step > 0; step /= 2) {
      long ahead = step;
      long[] tried = Arrays.stream(lastBefore).map(at -> at + ahead).toArray();
      long[] found = offsets(name, tried);
      for (int i = 0; i < tried.length; i++) {
        if (tried[i] < weeks[changing[i]] && found[i] == weekly[changing[i] - 1]) {
          lastBefore[i] = tried[i];
        }
      }
    }
    List<ZoneOffsetTransition> transitions = new ArrayList<>();
    for (int i = 0; i < changing.length; i++) {
      ZoneOffset before = offset(weekly[changing[i] - 1]);
      transitions.add(
          ZoneOffsetTransition.of(
              LocalDateTime.ofEpochSecond(lastBefore[i] + 1, 0, before),
              before,
              offset(weekly[changing[i]])));
    }
    return ZoneRules.of(offset(weekly[0]), offset(weekly[0]), List.of(), transitions, List.of());
  }

  private long[] offsets(String name, long... seconds) {
    String[] zones = new String[seconds.length];
    Arrays.fill(zones, name);
    return database.of(zones, seconds);
  }

  private static ZoneOffset offset(long seconds) {
    return ZoneOffset.ofTotalSeconds(Math.toIntExact(seconds));
  }
}
