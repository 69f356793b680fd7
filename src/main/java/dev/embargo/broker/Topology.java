package dev.embargo.broker;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Names;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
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
public final class Topology {
  @FunctionalInterface
  private interface Declaration {
    void on(Channels channels) throws IOException;
  }

  private static final Duration CHECK_EVERY = Duration.ofSeconds(2);

  /** From 4.3, a reader on a node that is cut off would otherwise stay the reader for a minute. */
  private static final Map<String, Object> QUICK_TAKE_OVER =
      Map.of("x-consumer-disconnected-timeout", 1_000);

  private final Broker broker;
  private final Names names;
  private final List<Declaration> declarations = new ArrayList<>();
  private final String suffix;
  private final Outage outage;
  private @Nullable Link link;
  private volatile boolean declared;

  Topology(
      Broker broker,
      VirtualHost host,
      Names names,
      Sources sources,
      Settings settings,
      Database database) {
    this.broker = broker;
    this.names = names;
    this.suffix = sources.hosts().suffix(host);
    this.outage = new Outage("Part of the broker topology" + suffix);
    if (settings.declareTopology()) {
      Stream.of(names.intake(), names.outbound(), names.events())
          .forEach(name -> exchange(name, BuiltinExchangeType.TOPIC));
      exchange(names.control(), BuiltinExchangeType.DIRECT);
      exchange(names.direct(), BuiltinExchangeType.DIRECT);
      parking(database);
      sources.on(host).forEach(this::source);
    }
    if (settings.demoQueue() && host.equals(sources.hosts().byDefault())) {
      declarations.add(channels ->
          channels
              .get()
              .queueDeclare(names.demo(), true, false, false, Map.of("x-max-length", 100)));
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

  /**
   * What a detour dead-letters goes to the rescue queue, and from there to be parked if it is too
   * large. What expires when it is parked goes round again.
   */
  private void parking(Database database) {
    String toParked = names.rescue() + ".parked";
    Stream.of(names.parked(), names.rescue(), toParked)
        .forEach(name -> exchange(name, BuiltinExchangeType.FANOUT));
    queue(names.parked(), Map.of(), keepingDeadLetters(names.parked()));
    bind(names.parked(), toParked, "");
    readQueue(names.rescue(), toParked);
    bind(names.rescue(), names.rescue(), "");
    RescueRoute route = new RescueRoute(names);
    declarations.add(channels -> route.set(channels.get(), database.trouble() == null));
    // Version 0.1.0 made this binding, by which a message went to a queue where it could expire.
    declarations.add(channels -> channels.get().queueUnbind(names.parked(), names.parked(), ""));
  }

  private void intakeQueue(String name, String deadLetters) {
    readQueue(name, deadLetters);
    bind(name, names.control(), name);
  }

  private void readQueue(String name, String deadLetters) {
    Map<String, Object> arguments = new HashMap<>(keepingDeadLetters(deadLetters));
    arguments.put("x-single-active-consumer", true);
    queue(name, arguments, QUICK_TAKE_OVER);
  }

  private static Map<String, Object> keepingDeadLetters(String exchange) {
    return Map.of(
        "x-dead-letter-exchange", exchange,
        "x-dead-letter-strategy", "at-least-once",
        "x-overflow", "reject-publish");
  }

  private void queue(String name, Map<String, Object> needed, Map<String, Object> preferred) {
    declarations.add(new QuorumQueue(name, needed, preferred)::declare);
  }

  private void exchange(String name, BuiltinExchangeType type) {
    declarations.add(channels -> channels.get().exchangeDeclare(name, type, true));
  }

  private void bind(String queue, String exchange, String key) {
    declarations.add(channels -> channels.get().queueBind(queue, exchange, key));
  }

  void start(Loops loops) {
    loops.start(
        "topology" + suffix,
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
    try (Channels channels = new Channels(link.connection())) {
      String refusal = null;
      for (Declaration declaration : declarations) {
        try {
          declaration.on(channels);
        } catch (IOException refused) {
          if (!Channels.isRefusal(refused)) {
            throw refused;
          }
          refusal = refusal == null ? Broker.words(refused) : refusal;
        }
      }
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
