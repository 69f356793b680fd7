package dev.embargo.broker;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.message.Names;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The route from the detours to the rescue queue, which exists only while a replica can read it.
 *
 * <p>A TTL policy reaches every queue, and the broker lets no message expire into one queue twice.
 * The one place where a message outlasts any outage is a queue's dead letters that have no route:
 * the broker keeps those, and tries again every three minutes.
 *
 * <p>So the route leads through an exchange that deletes itself with its last binding. Each replica
 * binds an exclusive queue to it, which gets no message and goes with the replica's connection.
 * Messages go on by the alternate exchange, which does not count as a binding.
 */
final class RescueRoute {
  private final Names names;
  private String ownQueue = "";
  private @Nullable Connection connection;

  RescueRoute(Names names) {
    this.names = names;
  }

  void set(Channel channel, boolean open) throws IOException {
    // The broker may not yet know that the last connection has gone, and keep its queue locked.
    if (!channel.getConnection().equals(connection)) {
      connection = channel.getConnection();
      ownQueue = names.rescue() + "." + UUID.randomUUID();
    }
    if (!open) {
      channel.queueDelete(ownQueue);
      return;
    }
    String route = names.rescue() + ".route";
    channel.queueDeclare(ownQueue, false, true, false, Map.of("x-queue-type", "classic"));
    channel.exchangeDeclare(
        route,
        BuiltinExchangeType.DIRECT,
        true,
        true,
        Map.of("alternate-exchange", names.rescue()));
    channel.queueBind(ownQueue, route, ownQueue);
    channel.exchangeBind(route, names.parked(), "");
  }
}
