package dev.embargo.broker;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A channel for declarations, and a new one each time that the broker refuses one and closes it.
 */
final class Channels implements AutoCloseable {
  private final Connection connection;
  private @Nullable Channel channel;

  Channels(Connection connection) {
    this.connection = connection;
  }

  /** Whether the broker said no, as opposed to saying nothing or closing the connection. */
  static boolean isRefusal(IOException failure) {
    return failure.getCause() instanceof ShutdownSignalException signal && !signal.isHardError();
  }

  Channel get() throws IOException {
    if (channel == null || !channel.isOpen()) {
      channel = connection.createChannel();
    }
    return channel;
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.abort();
    }
  }
}
