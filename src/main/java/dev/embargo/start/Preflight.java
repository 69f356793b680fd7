package dev.embargo.start;

import dev.embargo.access.Login;
import dev.embargo.access.Tokens;
import dev.embargo.broker.BrokerSettings;
import dev.embargo.config.Settings;
import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.config.WrongSetting;
import dev.embargo.gateway.ListenerSettings;
import dev.embargo.message.Names;
import dev.embargo.parsing.SignedTargets;
import dev.embargo.store.DatabaseLogin;
import dev.embargo.store.intake.OutboxTable;
import dev.embargo.store.sealing.Keyring;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Checks the settings before Quarkus starts, since that may wait minutes for the database. */
final class Preflight {
  private static final int AHEAD_OF_THE_USUAL = 1_000;

  private Preflight() {}

  /**
   * Settings that have passed.
   *
   * @param added those that Quarkus would overlook, and those that follow from the others
   */
  record Checked(SmallRyeConfig config, List<ConfigSource> added) {
    boolean runsGatewayAlone() {
      return config.getConfigMapping(Settings.class).gateway().alone();
    }
  }

  static Checked check(Supplier<SmallRyeConfigBuilder> sources) {
    List<ConfigSource> added = new ArrayList<>(OverlookedSettings.in(sources.get().build()));
    SmallRyeConfig config =
        sources
            .get()
            .withSources(added)
            .withConverter(Boolean.class, AHEAD_OF_THE_USUAL, Preflight::strictly)
            .withMapping(Settings.class)
            .build();
    Settings settings = config.getConfigMapping(Settings.class);
    Names names = new Names(settings.prefix());
    // Each of these refuses what it cannot work with.
    new Sources(settings, names, VirtualHosts.of(settings, config));
    new SignedTargets(settings, names);
    ListenerSettings.of(settings.gateway());
    BrokerSettings.from(config);
    if (!settings.gateway().alone()) {
      added.add(checkService(settings, config));
    }
    return new Checked(config, added);
  }

  /** Returns the settings that follow from the others. */
  private static ConfigSource checkService(Settings settings, SmallRyeConfig config) {
    Login login = Login.of(settings, config);
    new Tokens(settings);
    new Keyring(settings);
    settings.outboxes().forEach(OutboxTable::check);
    DatabaseLogin.checkUrl(config);
    if (settings.retention().isNegative()) {
      throw new WrongSetting("embargo.retention", "must not be negative");
    }

    Map<String, String> implied = new HashMap<>();
    if (login != Login.OIDC) {
      implied.put("quarkus.oidc.tenant-enabled", "false");
    }
    if (login == Login.NONE && config.getOptionalValue(Login.HOST, String.class).isEmpty()) {
      implied.put(Login.HOST, "127.0.0.1");
    }
    return new PropertiesConfigSource(implied, "implied", AddedSettings.ORDINAL);
  }

  /** The usual converter takes every word that it does not know for false. */
  private static @Nullable Boolean strictly(String value) {
    return switch (value.strip().toLowerCase(Locale.ROOT)) {
      case "" -> null;
      case "true", "yes", "y", "on", "1" -> true;
      case "false", "no", "n", "off", "0" -> false;
      default -> throw new IllegalArgumentException("write true or false");
    };
  }
}
