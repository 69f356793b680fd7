package dev.embargo.gateway;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;

/** What the gateway counts. No label comes from a client. */
final class GatewayMetrics {
  final Counter passed;
  final Counter delayed;
  final Counter refused;
  final Counter tried;
  final Counter failed;

  GatewayMetrics(MeterRegistry registry, Supplier<Number> connections) {
    passed = publishes(registry, "passed");
    delayed = publishes(registry, "delayed");
    refused = publishes(registry, "refused");
    tried =
        Counter.builder("embargo.gateway.trials")
            .description("Publishes that the gateway tried, to learn a client's rights")
            .register(registry);
    failed =
        Counter.builder("embargo.gateway.failures")
            .description("Connections that the gateway ended with an error")
            .register(registry);
    Gauge.builder("embargo.gateway.connections", connections)
        .description("Clients that are connected to the gateway")
        .register(registry);
  }

  private static Counter publishes(MeterRegistry registry, String result) {
    return Counter.builder("embargo.gateway.publishes")
        .description("Publishes through the gateway")
        .tag("result", result)
        .register(registry);
  }
}
