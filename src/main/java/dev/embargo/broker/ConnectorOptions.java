package dev.embargo.broker;

import io.smallrye.reactive.messaging.ClientCustomizer;
import io.vertx.core.net.TrustOptions;
import io.vertx.rabbitmq.RabbitMQOptions;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/**
 * Gives the connector that carries the notices the same broker and trust as every other connection.
 * By itself it reads no PEM file, and keeps to port 5672 under TLS.
 */
@Singleton
final class ConnectorOptions implements ClientCustomizer<RabbitMQOptions> {
  private final BrokerSettings settings;

  ConnectorOptions(Config config) {
    this.settings = BrokerSettings.from(config);
  }

  @Override
  public RabbitMQOptions customize(String channel, Config ofChannel, RabbitMQOptions options) {
    options.setAddresses(settings.addresses()).setTrustAll(false);
    if (settings.trust() != null) {
      options.setTrustOptions(TrustOptions.wrap(settings.trust()));
    }
    return options;
  }
}
