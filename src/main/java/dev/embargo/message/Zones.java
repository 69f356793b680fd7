package dev.embargo.message;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The rules of time zones: the newest of the JDK's, the bundled ones and the database's. A {@link
 * ZoneId} serves only as a name, since its own rules are as old as the JDK.
 */
public final class Zones {
  private static final String JDK_VERSION = ZoneRulesProvider.getVersions("UTC").lastKey();
  private static final boolean BUNDLED_ARE_NEWER = BundledZones.VERSION.compareTo(JDK_VERSION) > 0;
  private static final Map<String, ZoneRules> BUNDLED = new ConcurrentHashMap<>();

  private static volatile Map<String, ZoneRules> fromDatabase = Map.of();

  static {
    BundledZones.addThoseThatTheJdkLacks();
  }

  private Zones() {}

  /** The release of the IANA database that {@link #ownRules} follow. */
  public static String version() {
    return BUNDLED_ARE_NEWER ? BundledZones.VERSION : JDK_VERSION;
  }

  public static Set<String> names() {
    return ZoneId.getAvailableZoneIds();
  }

  /** Throws a {@link DateTimeException} if there is no such zone. */
  public static ZoneId named(String name) {
    return ZoneId.of(name);
  }

  public static ZoneRules rules(ZoneId zone) {
    ZoneRules newer = fromDatabase.get(zone.getId());
    return newer == null ? ownRules(zone) : newer;
  }

  /** The rules whatever the database says. */
  public static ZoneRules ownRules(ZoneId zone) {
    return BUNDLED_ARE_NEWER && BundledZones.NAMES.contains(zone.getId())
        ? BUNDLED.computeIfAbsent(zone.getId(), BundledZones::rules)
        : zone.getRules();
  }

  /** From now on these hold, by the names of their zones, in place of any given before. */
  public static void prefer(Map<String, ZoneRules> newer) {
    fromDatabase = Map.copyOf(newer);
  }

  /**
   * The offset of a local time. One that the clocks skip moves forward by the gap, and {@code
   * later} chooses between the two moments of one that comes twice.
   */
  static ZoneOffset offsetOf(LocalDateTime local, ZoneId zone, boolean later) {
    ZoneRules rules = rules(zone);
    ZoneOffsetTransition change = rules.getTransition(local);
    return change != null && change.isOverlap() && later
        ? change.getOffsetAfter()
        : rules.getOffset(local);
  }
}
