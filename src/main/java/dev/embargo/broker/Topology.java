package dev.embargo.broker;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.config.Names;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares Embargo's exchanges, queues and bindings, and declares them again if they go missing.
 */
@Singleton
public final class Topology {
  @FunctionalInterface
  private interface Declaration {
    void on(Channel channel) throws IOException;
  }

  private static final Duration CHECK_EVERY = Duration.ofSeconds(2);

  private final Broker broker;
  private final Names names;
  private final List<Declaration> declarations = new ArrayList<>();
  private final Outage outage = new Outage("Part of the broker topology");
  private @Nullable Link link;
  private volatile boolean declared;

  Topology(Broker broker, Names names, Sources sources, Settings settings) {
    this.broker = broker;
    this.names = names;
    if (settings.declareTopology()) {
      Stream.of(names.intake(), names.outbound(), names.events())
          .forEach(name -> exchange(name, BuiltinExchangeType.TOPIC));
      exchange(names.control(), BuiltinExchangeType.DIRECT);
      exchange(names.parked(), BuiltinExchangeType.FANOUT);
      queue(names.parked(), Map.of());
      bind(names.parked(), names.parked(), "");
      sources.all().forEach(this::source);
    }
    if (settings.demoQueue()) {
      declarations.add(
          channel ->
              channel.queueDeclare(names.demo(), true, false, false, Map.of("x-max-length", 100)));
      bind(names.demo(), names.outbound(), "demo.#");
    }
  }

  /**
   * A message whose TTL runs out in the queue, or that is too large, is dead-lettered to the
   * detour; a large one goes on from there to be parked. Fanout exchanges leave its routing key
   * alone.
   */
  private void source(Source source) {
    String queue = names.queueOf(source.name());
    String detour = names.detourOf(source.name());
    if (source.isGateway()) {
      exchange(source.exchange(), BuiltinExchangeType.FANOUT);
    }
    exchange(detour, BuiltinExchangeType.FANOUT);
    intakeQueue(detour, names.parked());
    bind(detour, detour, "");
    intakeQueue(queue, detour);
    source.routingKeys().forEach(key -> bind(queue, source.exchange(), key));
  }

  private void intakeQueue(String name, String deadLetters) {
    queue(
        name,
        Map.of(
            "x-single-active-consumer",
            true,
            "x-dead-letter-exchange",
            deadLetters,
            "x-dead-letter-strategy",
            "at-least-once",
            "x-overflow",
            "reject-publish"));
    bind(name, names.control(), name);
  }

  private void queue(String name, Map<String, Object> more) {
    Map<String, Object> arguments = new HashMap<>(more);
    arguments.put("x-queue-type", "quorum");
    // RabbitMQ 4 drops a message after 20 deliveries by default, and 3.10 takes -1 to mean none.
    arguments.put("x-delivery-limit", Integer.MAX_VALUE);
    declarations.add(channel -> channel.queueDeclare(name, true, false, false, arguments));
  }

  private void exchange(String name, BuiltinExchangeType type) {
    declarations.add(channel -> channel.exchangeDeclare(name, type, true));
  }

  private void bind(String queue, String exchange, String key) {
    declarations.add(channel -> channel.queueBind(queue, exchange, key));
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start(
        "topology",
        () -> {
          declare();
          loops.pause(CHECK_EVERY);
        },
        this::disconnect);
  }

  /**
   * Makes every declaration. One that the broker refuses is reported and does not stop the others.
   *
   * @throws Unavailable if the broker cannot be reached
   */
  public synchronized void declare() {
    if (link == null || !link.connection().isOpen()) {
      disconnect();
      link = broker.connect("topology", (bodySize, envelopeSize) -> false);
    }
    try {
      String refusal = null;
      Channel channel = link.connection().createChannel();
      for (Declaration declaration : declarations) {
        try {
          declaration.on(channel);
        } catch (IOException refused) {
          if (channel.isOpen()) {
            throw refused;
          }
          channel = link.connection().createChannel();
          refusal = refusal == null ? Broker.words(refused) : refusal;
        }
      }
      channel.abort();
      declared = true;
      if (refusal == null) {
        outage.end();
      } else {
        outage.begin(refusal);
      }
    } catch (IOException | ShutdownSignalException lost) {
      disconnect();
      throw new Unavailable("RabbitMQ", lost);
    }
  }

  /** How many messages are ready in a queue, or NaN if the broker does not say. */
  public synchronized double depth(String queue) {
    if (link == null) {
      return Double.NaN;
    }
    try (Channel channel = link.connection().createChannel()) {
      return (double) channel.messageCount(queue);
    } catch (IOException | TimeoutException | ShutdownSignalException missingOrLost) {
      return Double.NaN;
    }
  }

  /**
   * What the broker last refused to declare, or that it could not be asked; null if all is well.
   */
  public @Nullable String trouble() {
    return declared ? outage.cause() : "not declared, since RabbitMQ cannot be reached";
  }

  private synchronized void disconnect() {
    if (link != null) {
      link.close();
    }
    link = null;
    declared = false;
  }
}
