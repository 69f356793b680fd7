package dev.embargo.gateway;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Outage;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where and how the gateway listens.
 *
 * @param tls null without TLS
 */
public record ListenerSettings(
    String host, int port, @Nullable SslContext tls, Set<String> loopbackUsers) {
  static final String PORT = "embargo.gateway.port";
  private static final int HIGHEST_PORT = 65_535;

  /** Empty if the gateway is off. */
  public static Optional<ListenerSettings> of(Settings.Gateway settings) {
    if (settings.port().isEmpty()) {
      if (settings.alone()) {
        throw new WrongSetting(PORT, "must be set for a gateway that runs alone");
      }
      return Optional.empty();
    }
    String port = settings.port().get().strip();
    if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > HIGHEST_PORT) {
      throw new WrongSetting(
          PORT, "must be a port number; on Kubernetes, set enableServiceLinks: false");
    }
    if (settings.secret().isEmpty()) {
      throw new WrongSetting(
          "embargo.gateway.secret", "must be set, to the same text for gateways and service");
    }
    return Optional.of(
        new ListenerSettings(
            settings.host(),
            Integer.parseInt(port),
            tls(settings),
            settings.loopbackUsers().orElse(Set.of())));
  }

  private static @Nullable SslContext tls(Settings.Gateway settings) {
    if (settings.certificate().isEmpty() && settings.key().isEmpty()) {
      return null;
    }
    try {
      PemKeyCertOptions identity =
          new PemKeyCertOptions()
              .setCertValue(read("embargo.gateway.certificate", settings.certificate()))
              .setKeyValue(read("embargo.gateway.key", settings.key()));
      // Vert.x reads more kinds of key than Netty does, and needs an instance only to open files.
      return SslContextBuilder.forServer(identity.getKeyManagerFactory(null)).build();
    } catch (WrongSetting missing) {
      throw missing;
    } catch (Exception unreadable) {
      throw new WrongSetting(
          "embargo.gateway.certificate",
          "and embargo.gateway.key must be PEM files, the key with no password: "
              + Outage.describe(unreadable));
    }
  }

  private static Buffer read(String setting, Optional<String> file) throws IOException {
    if (file.isEmpty() || !Files.isReadable(Path.of(file.get()))) {
      throw new WrongSetting(setting, "must name a file that can be read, for TLS");
    }
    return Buffer.buffer(Files.readAllBytes(Path.of(file.get())));
  }
}
