package dev.embargo.gateway;

import com.rabbitmq.client.Address;
import dev.embargo.broker.BrokerSettings;
import dev.embargo.loop.Outage;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Opens sockets to the broker. Clients are spread over the nodes that answer. */
@SuppressWarnings("FutureReturnValueIgnored") // Listeners take the results.
final class Dialler {
  private static final int CONNECT_TIMEOUT_MILLIS = 2_000;

  private final List<Address> addresses;
  private final @Nullable SslContext tls;
  private final AtomicInteger turn = new AtomicInteger();
  private final Outage outage = new Outage("The gateway's way to RabbitMQ");

  Dialler(BrokerSettings settings) {
    this.addresses = settings.addresses();
    this.tls = settings.trust() == null ? null : tls(settings.trust());
  }

  private static SslContext tls(TrustManagerFactory trust) {
    try {
      return SslContextBuilder.forClient()
          .trustManager(trust)
          .endpointIdentificationAlgorithm("HTTPS")
          .build();
    } catch (SSLException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  /** Why the last client could not be connected, or null if it could. */
  @Nullable String trouble() {
    return outage.cause();
  }

  /** Runs one of the two on {@code loop}. */
  void dial(EventLoop loop, Consumer<Channel> connected, Runnable failed) {
    List<Address> order = new ArrayList<>(addresses);
    Collections.rotate(order, turn.getAndIncrement());
    new Attempt(loop, order.iterator(), connected, failed).next();
  }

  private final class Attempt {
    private final EventLoop loop;
    private final Iterator<Address> untried;
    private final Consumer<Channel> connected;
    private final Runnable failed;

    Attempt(
        EventLoop loop, Iterator<Address> untried, Consumer<Channel> connected, Runnable failed) {
      this.loop = loop;
      this.untried = untried;
      this.connected = connected;
      this.failed = failed;
    }

    void next() {
      Address address = untried.next();
      // A slow name server must not hold up the loop's other clients.
      GlobalEventExecutor.INSTANCE.execute(
          () -> connect(address, new InetSocketAddress(address.getHost(), address.getPort())));
    }

    private void connect(Address address, InetSocketAddress resolved) {
      ChannelFuture connecting =
          new Bootstrap()
              .group(loop)
              .channel(NioSocketChannel.class)
              .disableResolver()
              .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
              .option(ChannelOption.SO_KEEPALIVE, true)
              .option(ChannelOption.RCVBUF_ALLOCATOR, Relay.SHORT_TURNS)
              .handler(new ChannelInboundHandlerAdapter())
              .connect(resolved);
      Channel socket = connecting.channel();
      connecting.addListener(tcp -> {
        if (tls == null || !tcp.isSuccess()) {
          finish(address, socket, tcp);
          return;
        }
        SslHandler secured = tls.newHandler(socket.alloc(), address.getHost(), address.getPort());
        socket.pipeline().addLast(secured);
        secured.handshakeFuture().addListener(done -> finish(address, socket, done));
      });
    }

    private void finish(Address address, Channel socket, Future<?> result) {
      if (result.isSuccess()) {
        outage.end();
        connected.accept(socket);
      } else if (untried.hasNext()) {
        next();
      } else {
        outage.begin(address + ": " + Outage.describe(result.cause()));
        loop.execute(failed);
      }
    }
  }
}
