package dev.embargo.gateway;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import dev.embargo.loop.Outage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Joins a client's socket to one of the broker's through a {@link Session}, all on one thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its socket, which ends both.
final class Relay {
  private static final Logger LOG = Logger.getLogger(Relay.class);
  private static final Duration TIME_TO_BEGIN = Duration.ofSeconds(10);

  /** A socket that is closed with bytes unread is reset, and its peer may miss the cause. */
  private static final Duration TIME_TO_READ_THE_CAUSE = Duration.ofSeconds(1);

  private static final Duration TIME_TO_DRAIN = Duration.ofSeconds(30);
  private static final int MOST_HELD = 512 << 10;

  /** A client that reads at all usually makes room sooner, and a login costs the broker more. */
  private static final Duration TIME_TO_MAKE_ROOM = Duration.ofMillis(50);

  private static final Duration PAUSE_AFTER_NO_ANSWER = Duration.ofSeconds(2);

  /** Back-pressure acts between turns, so a turn must not read much. */
  static final RecvByteBufAllocator SHORT_TURNS =
      new AdaptiveRecvByteBufAllocator().maxMessagesPerRead(2);

  private final Channel client;
  private final Session session;
  private final Dialler dialler;
  private final GatewayMetrics metrics;
  private final Set<String> loopbackUsers;
  private @Nullable Channel broker;
  private boolean dialled;
  private boolean ending;
  private boolean grantsWillLapse;
  private boolean tryingElsewhere;

  /** Completes when both sockets are closed. */
  final Promise<Boolean> ended;

  Relay(
      Channel client,
      Session session,
      Dialler dialler,
      GatewayMetrics metrics,
      Set<String> loopbackUsers) {
    this.client = client;
    this.session = session;
    this.dialler = dialler;
    this.metrics = metrics;
    this.loopbackUsers = loopbackUsers;
    this.ended = client.eventLoop().newPromise();
  }

  void begin() {
    client.pipeline().addLast(new Reader(session::fromClient));
    unlessEnded(
        TIME_TO_BEGIN,
        () -> {
          if (!session.hasBegun()) {
            client.close();
          }
        });
  }

  /** May be called from any thread. */
  void close(Close reason) {
    client
        .eventLoop()
        .execute(() -> {
          session.close(reason);
          write();
        });
  }

  private void dial() {
    dialled = true;
    dialler.dial(
        client.eventLoop(),
        connected -> {
          broker = connected;
          if (isLoopback(connected) && !isLoopback(client)) {
            session.bar(loopbackUsers);
          }
          connected.pipeline().addLast(new Reader(session::fromBroker));
          write();
        },
        () -> {
          session.close(Close.forced("Embargo's gateway cannot reach RabbitMQ"));
          unlessEnded(TIME_TO_READ_THE_CAUSE, this::closeBoth);
          write();
        });
  }

  private static boolean isLoopback(Channel socket) {
    return socket.remoteAddress() instanceof InetSocketAddress peer
        && peer.getAddress().isLoopbackAddress();
  }

  /** Writes what the session has gathered, and reads only from a side whose bytes can go on. */
  private void write() {
    write(session.toClient, client);
    if (broker != null) {
      write(session.toBroker, broker);
    } else if (!dialled && session.hasBegun() && !session.hasEnded()) {
      dial();
    }
    boolean full = session.heldBytes() >= MOST_HELD;
    boolean canForward = broker == null ? !dialled : broker.isWritable() && !full;
    client.config().setAutoRead(canForward || session.hasEnded());
    if (broker != null) {
      broker.config().setAutoRead(!isClientBehind());
    }
    if (!tryingElsewhere && isClientBehind() && session.heldBytes() > 0) {
      tryingElsewhere = true;
      after(TIME_TO_MAKE_ROOM, this::tryOnSecondConnection);
    }
    lapseGrants();
    closeWhatIsDone();
  }

  private static void write(Outgoing from, Channel to) {
    ByteBuf bytes = from.take();
    if (bytes != null) {
      to.writeAndFlush(bytes);
    }
  }

  private boolean isClientBehind() {
    return client.isActive() && !client.isWritable();
  }

  private void tryOnSecondConnection() {
    Runnable goOn =
        () -> {
          tryingElsewhere = false;
          session.advance();
          write();
        };
    SecondConnection second = isClientBehind() ? session.trialOnSecondConnection() : null;
    if (second == null) {
      goOn.run();
    } else {
      second.run(
          dialler,
          client.eventLoop(),
          () -> after(second.hasAnswered() ? Duration.ZERO : PAUSE_AFTER_NO_ANSWER, goOn));
    }
  }

  private void lapseGrants() {
    if (!grantsWillLapse && !session.grants.isEmpty()) {
      grantsWillLapse = true;
      after(
          Grants.KEPT_FOR,
          () -> {
            grantsWillLapse = false;
            session.grants.forget();
          });
    }
  }

  private void closeWhatIsDone() {
    boolean brokerLeft = broker != null && !broker.isActive();
    if (!ending && (session.hasEnded() || brokerLeft || !client.isActive())) {
      ending = true;
      String failure = session.failure();
      if (failure != null) {
        metrics.failed.increment();
        LOG.warnf("The gateway ended the connection of %s: %s", client.remoteAddress(), failure);
      }
      unlessEnded(session.hasEnded() ? TIME_TO_READ_THE_CAUSE : TIME_TO_DRAIN, this::closeBoth);
    }
    if (brokerLeft && !session.hasEnded()) {
      closeWhenWritten(client);
    }
    if (!client.isActive()) {
      if (broker == null || brokerLeft) {
        session.discard();
        ended.trySuccess(true);
      } else if (session.heldBytes() == 0 && !session.awaitsBrokersClose()) {
        closeWhenWritten(broker);
      }
    }
  }

  private static void closeWhenWritten(Channel socket) {
    if (socket.isActive()) {
      socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
  }

  private void closeBoth() {
    session.discard();
    client.close();
    if (broker != null) {
      broker.close();
    }
  }

  private Future<?> after(Duration time, Runnable task) {
    return client.eventLoop().schedule(task, time.toMillis(), MILLISECONDS);
  }

  private void unlessEnded(Duration time, Runnable task) {
    Future<?> timer = after(time, task);
    ended.addListener(_ -> timer.cancel(false));
  }

  private final class Reader extends ByteToMessageDecoder {
    private final Consumer<ByteBuf> side;

    Reader(Consumer<ByteBuf> side) {
      this.side = side;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> none) {
      side.accept(in);
    }

    /** The decoder's own would read on, back-pressure or not, as no message has come out of it. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      discardSomeReadBytes();
      write();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      // Not from within the write that changed it.
      context.executor().execute(Relay.this::write);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
      super.channelInactive(context);
      write();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      if (failure instanceof IOException) {
        context.close();
        return;
      }
      String reason = "INTERNAL_ERROR - " + Outage.describe(failure);
      session.fail(new Close(AMQP.INTERNAL_ERROR, reason, Method.NONE));
      write();
    }
  }
}
