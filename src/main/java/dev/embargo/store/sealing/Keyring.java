package dev.embargo.store.sealing;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Unavailable;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * The keys of {@code embargo.encryption.keys}. The first seals, and each opens what it has sealed.
 */
@Singleton
public final class Keyring {
  public static final String SETTING = "embargo.encryption.keys";

  /** Stands in the list like a key, for content that is not encrypted. */
  private static final String NONE = "none";

  public static final Keyring EMPTY = new Keyring(List.of());
  private static final Logger LOG = Logger.getLogger(Keyring.class);

  private final List<Seal> listed = new ArrayList<>();
  private final Map<Integer, Seal> byId = new HashMap<>();
  private final Set<Integer> missed = ConcurrentHashMap.newKeySet();
  private volatile boolean plainRowsLeft = true;

  @Inject
  public Keyring(Settings settings) {
    this(settings.encryption().keys().orElse(List.of()));
  }

  Keyring(List<String> keys) {
    for (String key : keys.isEmpty() ? List.of(NONE) : keys) {
      Seal seal = parse(key.strip(), listed.size() + 1);
      if (byId.put(seal.id(), seal) != null) {
        throw new WrongSetting(SETTING, "repeats an earlier key as its key " + (listed.size() + 1));
      }
      listed.add(seal);
    }
    byId.put(Seal.NONE.id(), Seal.NONE);
    byId.put(Seal.DAMAGED.id(), Seal.DAMAGED);
  }

  private static Seal parse(String key, int number) {
    if (key.equalsIgnoreCase(NONE)) {
      return Seal.NONE;
    }
    if (!key.matches("\\p{XDigit}{64}")) {
      throw new WrongSetting(
          SETTING,
          "must list keys of 64 hex digits, as from openssl rand -hex 32, with commas between them; key %d is not one"
              .formatted(number));
    }
    return Seal.of(HexFormat.of().parseHex(key));
  }

  /** What people know a key by. */
  static String nameOf(int id) {
    return id == Seal.NONE.id() ? NONE : HexFormat.of().toHexDigits(id);
  }

  public String currentName() {
    return nameOf(current().id());
  }

  /** False if content is neither sealed nor opened. */
  public boolean hasKeys() {
    return listed.size() > 1 || current().key() != null;
  }

  public Seal current() {
    return listed.getFirst();
  }

  /** A key can be missing only if another replica has begun to use it since this one started. */
  public boolean canOpen(int id) {
    boolean known = knows(id);
    if (!known && missed.add(id)) {
      LOG.errorf(
          "Another replica seals with key %s, which %s lacks here; what it has sealed is left to it",
          nameOf(id), SETTING);
    }
    return known;
  }

  boolean knows(int id) {
    return byId.containsKey(id);
  }

  public Seal withId(int id) {
    if (!canOpen(id)) {
      throw new Unavailable("This replica lacks encryption key " + nameOf(id));
    }
    return Objects.requireNonNull(byId.get(id));
  }

  /** Every form in which a fingerprint may be stored. Each costs a look into the index. */
  public List<Seal> forLookups() {
    return plainRowsLeft && !listed.contains(Seal.NONE)
        ? Stream.concat(listed.stream(), Stream.of(Seal.NONE)).toList()
        : listed;
  }

  void noteInUse(Collection<Integer> ids) {
    plainRowsLeft = ids.contains(Seal.NONE.id());
  }
}
