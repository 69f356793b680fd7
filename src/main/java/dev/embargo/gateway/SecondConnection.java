package dev.embargo.gateway;

import com.rabbitmq.client.AMQP;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Makes one trial on a connection of its own, with the client's login. On the client's connection
 * the answer can lie behind deliveries that it does not read, perhaps until it has finished the
 * very publish that waits for the answer.
 */
@SuppressWarnings("FutureReturnValueIgnored") // However it ends, the socket closes.
final class SecondConnection extends ByteToMessageDecoder {
  private static final int LONGEST_SECONDS = 10;

  private final ByteBuf request;
  private final SpareChannel.Answer answer;
  private boolean answered;

  /** The request holds everything from the protocol header to the rollback. */
  SecondConnection(ByteBuf request, SpareChannel.Answer answer) {
    this.request = request;
    this.answer = answer;
  }

  boolean hasAnswered() {
    return answered;
  }

  /** Runs {@code ended} on the loop, with or without an answer. */
  void run(Dialler dialler, EventLoop loop, Runnable ended) {
    dialler.dial(loop, socket -> begin(socket, ended), ended);
  }

  private void begin(Channel socket, Runnable ended) {
    var limit =
        socket.eventLoop().schedule(() -> socket.close(), LONGEST_SECONDS, TimeUnit.SECONDS);
    socket
        .closeFuture()
        .addListener(_ -> {
          limit.cancel(false);
          ended.run();
        });
    socket.pipeline().addLast(this);
    socket.writeAndFlush(request);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> none) {
    Frame frame = Frame.read(in, Handshake.LARGEST_FRAME_MAX);
    int method = frame == null ? Method.NONE : frame.method();
    if (frame != null && (method == Method.TX_ROLLBACK_OK || method == Method.CHANNEL_CLOSE)) {
      answered = true;
      answer.accept(method == Method.CHANNEL_CLOSE ? Close.read(frame) : null);
      context.writeAndFlush(new Close(AMQP.REPLY_SUCCESS, "tried", Method.NONE).on(0).bytes());
    } else if (method == Method.CONNECTION_CLOSE || method == Method.CONNECTION_CLOSE_OK) {
      context.close();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    context.close();
  }
}
