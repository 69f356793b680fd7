package dev.embargo.broker;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.config.WrongSetting;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * Where RabbitMQ is.
 *
 * @param trust null without TLS
 */
public record BrokerSettings(
    List<Address> addresses,
    String username,
    String password,
    @Nullable TrustManagerFactory trust) {
  private static final int HIGHEST_PORT = 65_535;

  public static BrokerSettings from(Config config) {
    Function<String, Optional<String>> setting =
        name -> config.getOptionalValue("rabbitmq-" + name, String.class);
    boolean tls = config.getOptionalValue("rabbitmq-ssl", Boolean.class).orElse(false);
    Optional<String> trustStore = config.getOptionalValue(TrustStores.SETTING, String.class);
    if (!tls && trustStore.isPresent()) {
      throw new WrongSetting(
          "rabbitmq-ssl", "must be true when there is a trust store, or nothing is encrypted");
    }
    String port = setting.apply("port").orElse(tls ? "5671" : "5672");
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > HIGHEST_PORT) {
      throw new WrongSetting(
          "rabbitmq-port", "must be a port number; on Kubernetes, set enableServiceLinks: false");
    }
    String host = setting.apply("host").orElse("localhost");
    if (host.matches(".*[/@].*|[^:]*:\\d+")) {
      throw new WrongSetting("rabbitmq-host", "must be a host's name alone, not a URL or a port");
    }
    return new BrokerSettings(
        setting
            .apply("addresses")
            .map(list -> addresses(list, tls))
            .orElse(List.of(new Address(host, Integer.parseInt(port)))),
        setting.apply("username").orElse("guest"),
        setting.apply("password").orElse("guest"),
        tls ? TrustStores.read(trustStore, setting.apply("trust-store-password")) : null);
  }

  private static List<Address> addresses(String list, boolean tls) {
    if (!list.matches("( *([\\w.-]+|\\[[\\w:.%]+])(:\\d{1,5})? *(,|$))+")) {
      throw new WrongSetting("rabbitmq-addresses", "must look like host:5672,host:5672");
    }
    return Arrays.stream(Address.parseAddresses(list.strip()))
        .map(one -> new Address(one.getHost(), ConnectionFactory.portOrDefault(one.getPort(), tls)))
        .toList();
  }

  @Override
  public String toString() {
    return username + "@" + addresses;
  }
}
