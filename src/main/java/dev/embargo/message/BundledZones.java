package dev.embargo.message;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The zone rules that the library threetenbp ships, as those of {@code java.time}. */
public final class BundledZones extends ZoneRulesProvider {
  /**
   * Such as 2026e, without the letters that name the library's variant of the years before 1970.
   */
  public static final String VERSION =
      org.threeten.bp.zone.ZoneRulesProvider.getVersions("Europe/London").lastKey().substring(0, 5);

  public static final Set<String> NAMES = Set.copyOf(org.threeten.bp.ZoneId.getAvailableZoneIds());

  /**
   * The zones that changed last, up to this release, and a moment at which that shows. PostgreSQL
   * does not tell its release, so they show whether its rules are older.
   */
  public static final List<String> CHANGED_LAST = List.of("America/Inuvik", "America/Winnipeg");

  public static final Instant CHANGE_SHOWS_AT = Instant.parse("2027-01-15T00:00:00Z");

  private final Set<String> provided;

  private BundledZones(Set<String> provided) {
    this.provided = provided;
  }

  /** Lets {@code java.time} name them. A second call finds none. */
  static synchronized void addThoseThatTheJdkLacks() {
    Set<String> lacking = new HashSet<>(NAMES);
    lacking.removeAll(ZoneId.getAvailableZoneIds());
    // Such as EST, which the JDK leaves out since people mean different things by them.
    lacking.removeIf(name -> !name.contains("/"));
    registerProvider(new BundledZones(lacking));
  }

  public static ZoneRules rules(String name) {
    var rules = org.threeten.bp.ZoneId.of(name).getRules();
    ZoneOffset first = offset(rules.getOffset(org.threeten.bp.Instant.MIN));
    return ZoneRules.of(
        first,
        first,
        List.of(),
        rules.getTransitions().stream().map(BundledZones::transition).toList(),
        rules.getTransitionRules().stream().map(BundledZones::yearly).toList());
  }

  private static ZoneOffsetTransition transition(org.threeten.bp.zone.ZoneOffsetTransition change) {
    ZoneOffset before = offset(change.getOffsetBefore());
    return ZoneOffsetTransition.of(
        LocalDateTime.ofEpochSecond(change.toEpochSecond(), 0, before),
        before,
        offset(change.getOffsetAfter()));
  }

  private static ZoneOffsetTransitionRule yearly(
      org.threeten.bp.zone.ZoneOffsetTransitionRule rule) {
    return ZoneOffsetTransitionRule.of(
        Month.of(rule.getMonth().getValue()),
        rule.getDayOfMonthIndicator(),
        rule.getDayOfWeek() == null ? null : DayOfWeek.of(rule.getDayOfWeek().getValue()),
        LocalTime.ofSecondOfDay(rule.getLocalTime().toSecondOfDay()),
        rule.isMidnightEndOfDay(),
        ZoneOffsetTransitionRule.TimeDefinition.valueOf(rule.getTimeDefinition().name()),
        offset(rule.getStandardOffset()),
        offset(rule.getOffsetBefore()),
        offset(rule.getOffsetAfter()));
  }

  private static ZoneOffset offset(org.threeten.bp.ZoneOffset offset) {
    return ZoneOffset.ofTotalSeconds(offset.getTotalSeconds());
  }

  @Override
  protected Set<String> provideZoneIds() {
    return provided;
  }

  @Override
  protected ZoneRules provideRules(String name, boolean forCaching) {
    return rules(name);
  }

  @Override
  protected NavigableMap<String, ZoneRules> provideVersions(String name) {
    return new TreeMap<>(Map.of(VERSION, rules(name)));
  }
}
