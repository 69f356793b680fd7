package dev.embargo.faults;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Replica;
import dev.embargo.harness.TcpProxy.Direction;
import dev.embargo.harness.Wait;
import java.util.Optional;

/** What can happen to the gateway. None of it may repeat a message. */
final class GatewayFaults {
  static final Mishap KILL = Mishap.inTraffic("gateway-killed", 0, GatewayFaults::kill);
  static final Mishap RESTART = Mishap.inTraffic("gateway-restarted", 0, GatewayFaults::restart);
  static final Mishap CUT =
      Mishap.inTraffic("gateway-link-cut", 0, scene -> scene.site.gatewaysBrokerLink.cut());

  private GatewayFaults() {}

  /** While a batch is on its way from it to the broker. */
  private static void kill(Scene scene) {
    Replica gateway = scene.site.gateway;
    try (Fault trap =
        scene.site.gatewaysBrokerLink.tap(
            Direction.TO_SERVER,
            bytes -> {
              if (bytes.contains(Item.LABEL)) {
                gateway.kill();
              }
              return Optional.of(bytes);
            })) {
      Wait.until("a batch to pass the gateway", () -> !gateway.isRunning());
    }
    gateway.launch().awaitReady();
  }

  private static void restart(Scene scene) {
    scene.site.gateway.stop();
    scene.site.gateway.launch().awaitReady();
  }
}
