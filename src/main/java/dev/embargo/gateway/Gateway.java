package dev.embargo.gateway;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.embargo.broker.BrokerSettings;
import dev.embargo.config.Settings;
import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.config.WrongSetting;
import dev.embargo.loop.Outage;
import dev.embargo.message.Names;
import dev.embargo.parsing.SignedTargets;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The AMQP 0-9-1 listener that applications dial instead of the broker. */
@SuppressWarnings("FutureReturnValueIgnored") // Listeners take the results.
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Gateway.class);
  private static final Duration TIME_FOR_CLIENTS_TO_GO = Duration.ofSeconds(5);

  private final Set<Relay> relays = ConcurrentHashMap.newKeySet();
  private final ListenerSettings listening;
  private final Redirection redirection;
  private final Dialler dialler;
  private final GatewayMetrics metrics;
  private final EventLoopGroup loops =
      new NioEventLoopGroup(
          Runtime.getRuntime().availableProcessors(), new DefaultThreadFactory("gateway"));
  private final Channel listener;

  /** Begins to listen. */
  public Gateway(
      ListenerSettings listening, Settings settings, Config config, MeterRegistry registry) {
    Names names = new Names(settings.prefix());
    this.listening = listening;
    this.redirection =
        new Redirection(
            names,
            new Sources(settings, names, VirtualHosts.of(settings, config)),
            new SignedTargets(settings, names));
    this.dialler = new Dialler(BrokerSettings.from(config));
    this.metrics = new GatewayMetrics(registry, relays::size);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.RCVBUF_ALLOCATOR, Relay.SHORT_TURNS)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    accept(client);
                  }
                })
            .bind(new InetSocketAddress(listening.host(), listening.port()))
            .awaitUninterruptibly();
    String address = listening.host() + ":" + listening.port();
    if (!bound.isSuccess()) {
      loops.shutdownGracefully(0, 0, SECONDS);
      throw new WrongSetting(
          ListenerSettings.PORT,
          "or its host is not free to listen on: "
              + address
              + ", "
              + Outage.describe(bound.cause()));
    }
    this.listener = bound.channel();
    LOG.infof("The gateway listens on %s%s", address, listening.tls() == null ? "" : ", with TLS");
  }

  private void accept(Channel client) {
    if (listening.tls() != null) {
      client.pipeline().addLast(listening.tls().newHandler(client.alloc()));
    }
    Session session = new Session(redirection, metrics, client.alloc());
    Relay relay = new Relay(client, session, dialler, metrics, listening.loopbackUsers());
    relays.add(relay);
    relay.ended.addListener(_ -> relays.remove(relay));
    relay.begin();
  }

  public boolean isListening() {
    return listener.isActive();
  }

  /** Why the last client could not be connected to the broker, or null if it could. */
  public @Nullable String trouble() {
    return dialler.trouble();
  }

  /** Asks every client to go, as a broker that shuts down does, and gives them time to. */
  @Override
  public void close() {
    listener.close().awaitUninterruptibly();
    relays.forEach(relay -> relay.close(Close.forced("Embargo's gateway is shutting down")));
    long deadline = System.nanoTime() + TIME_FOR_CLIENTS_TO_GO.toNanos();
    for (Relay relay : List.copyOf(relays)) {
      relay.ended.awaitUninterruptibly(deadline - System.nanoTime(), NANOSECONDS);
    }
    loops.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
  }
}
