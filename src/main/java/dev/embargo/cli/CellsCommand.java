package dev.embargo.cli;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Names;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Declares the exchanges in front of the cells; the broker does all the rest. A definitions file
 * cannot hold them, since a binding that asks only whether a header is there has no JSON form.
 */
@Command(
    name = "cells",
    description = {
      "Declare the exchanges that spread messages over cells, or add cells to them.",
      "The first call says which cells share the keys. Cells that are added later take messages"
          + " without a key, and every cell gets every cancel."
    },
    footer = "%nExample:%n  embargo cells embargo.cell01 embargo.cell02")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CellsCommand implements Callable<Integer> {
  private static final String HASH = "x-consistent-hash";
  private static final String EQUAL_SHARE = "1";

  @Parameters(
      arity = "1..*",
      paramLabel = "PREFIX",
      description = "Each cell's embargo.prefix. The cells must have been started once.")
  List<String> prefixes;

  @Option(
      names = "--share-keys",
      description = "Give added cells a share of the keys too. This moves keys; see docs/cells.md.")
  boolean shareKeys;

  @Option(
      names = "--by-message-id",
      description =
          "Spread messages without a key by message id, not by routing key. This gives up their order.")
  boolean byMessageId;

  @Option(
      names = "--exchange",
      paramLabel = "NAME",
      description = "What producers publish to. Default: ${DEFAULT-VALUE}.")
  String front = "embargo.cells";

  @Option(
      names = "--outbound",
      paramLabel = "NAME",
      description = "The topic exchange that all cells release to. Default: ${DEFAULT-VALUE}.")
  String outbound = new Names("embargo").outbound();

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "Such as amqps://user:password@host/vhost. Default: EMBARGO_BROKER_URL.")
  @Nullable String broker;

  @Mixin Terminal terminal;

  @Override
  public Integer call() {
    // A broker that rebuilds a ring sorts its bindings, so only that order survives a restart.
    List<String> intakes =
        prefixes.stream().map(prefix -> new Names(prefix).intake()).sorted().distinct().toList();
    try (Connection connection = factory().newConnection("embargo cells")) {
      for (String intake : intakes) {
        if (!exists(connection, intake)) {
          throw Failure.wrongUse("There is no exchange " + intake + "; start that cell first.");
        }
      }
      boolean takeKeys = shareKeys || !exists(connection, front);
      declare(connection.createChannel(), intakes, takeKeys);
      terminal.result(
          Json.object()
              .put("exchange", front)
              .put("sharedKeys", takeKeys)
              .putPOJO("cells", prefixes),
          () ->
              List.of(
                  "%s leads to %s. %s"
                      .formatted(
                          front,
                          String.join(", ", intakes),
                          takeKeys ? "They share the keys." : "No key has moved.")));
      return 0;
    } catch (IOException | TimeoutException failed) {
      throw failed.getCause() instanceof ShutdownSignalException closed
          ? Failure.refused(
              "The broker refused; is rabbitmq_consistent_hash_exchange enabled? It said: "
                  + closed.getMessage())
          : Failure.incomplete("The broker did not let us in: " + failed.getMessage());
    }
  }

  /**
   * The front exchange comes after the ring of keys is whole, so a run that is interrupted before
   * that is still the first. A cell gets cancels before it gets any message.
   */
  private void declare(Channel channel, List<String> intakes, boolean takeKeys) throws IOException {
    String keyed = front + ".keyed";
    String unkeyed = front + ".unkeyed";
    String cancels = front + ".cancels";
    channel.exchangeDeclare(outbound, BuiltinExchangeType.TOPIC, true);
    channel.exchangeDeclare(cancels, BuiltinExchangeType.FANOUT, true);
    channel.exchangeDeclare(
        keyed, HASH, true, false, Map.of("hash-header", DirectiveName.KEY.header()));
    channel.exchangeDeclare(
        unkeyed, HASH, true, false, byMessageId ? Map.of("hash-property", "message_id") : Map.of());
    for (String intake : intakes) {
      channel.exchangeBind(intake, cancels, "");
      channel.exchangeBind(intake, unkeyed, EQUAL_SHARE);
      if (takeKeys) {
        channel.exchangeBind(intake, keyed, EQUAL_SHARE);
      }
    }
    channel.exchangeDeclare(
        front, BuiltinExchangeType.HEADERS, true, false, Map.of("alternate-exchange", unkeyed));
    channel.exchangeBind(cancels, front, "", having(DirectiveName.CANCEL));
    channel.exchangeBind(keyed, front, "", having(DirectiveName.KEY));
  }

  /** A void value matches any. Without "with-x", the broker passes over headers that begin so. */
  private static Map<String, @Nullable Object> having(DirectiveName name) {
    Map<String, @Nullable Object> arguments = new HashMap<>();
    arguments.put("x-match", "all-with-x");
    arguments.put(name.header(), null);
    return arguments;
  }

  private static boolean exists(Connection connection, String exchange) throws IOException {
    Channel channel = connection.createChannel();
    try {
      channel.exchangeDeclarePassive(exchange);
      channel.abort();
      return true;
    } catch (IOException refused) {
      if (refused.getCause() instanceof ShutdownSignalException closed
          && closed.getReason() instanceof AMQP.Channel.Close close
          && close.getReplyCode() == AMQP.NOT_FOUND) {
        return false;
      }
      throw refused;
    }
  }

  private ConnectionFactory factory() {
    String url = broker != null ? broker : System.getenv("EMBARGO_BROKER_URL");
    if (url == null) {
      throw Failure.wrongUse("Say where the broker is, in EMBARGO_BROKER_URL or with --broker.");
    }
    return BrokerUrl.factory(url);
  }
}
