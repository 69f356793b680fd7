package dev.embargo.broker;

import com.rabbitmq.client.Address;
import dev.embargo.config.WrongSetting;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;

/** Where RabbitMQ is, by the names that the Quarkus connector reads too. */
public record BrokerSettings(
    List<Address> addresses,
    String username,
    String password,
    String virtualHost,
    boolean tls,
    Optional<String> trustStore,
    Optional<String> trustStorePassword) {
  public static BrokerSettings from(Config config) {
    Function<String, Optional<String>> setting =
        name -> config.getOptionalValue("rabbitmq-" + name, String.class);
    boolean tls = config.getOptionalValue("rabbitmq-ssl", Boolean.class).orElse(false);
    String port = setting.apply("port").orElse(tls ? "5671" : "5672");
    if (!port.matches("\\d{1,5}")) {
      throw new WrongSetting(
          "rabbitmq-port", "must be a number; on Kubernetes, set enableServiceLinks: false");
    }
    List<Address> addresses =
        setting
            .apply("addresses")
            .map(list -> List.of(Address.parseAddresses(list)))
            .orElse(
                List.of(
                    new Address(
                        setting.apply("host").orElse("localhost"), Integer.parseInt(port))));
    return new BrokerSettings(
        addresses,
        setting.apply("username").orElse("guest"),
        setting.apply("password").orElse("guest"),
        setting.apply("virtual-host").orElse("/"),
        tls,
        setting.apply("trust-store-path"),
        setting.apply("trust-store-password"));
  }

  @Override
  public String toString() {
    return username + "@" + addresses;
  }
}
