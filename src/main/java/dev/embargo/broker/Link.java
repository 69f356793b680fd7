package dev.embargo.broker;

import com.rabbitmq.client.Connection;

/** A connection to the broker with the wire under it. */
record Link(Connection connection, Wire wire) implements AutoCloseable {
  private static final int CLOSE_TIMEOUT_MILLIS = 2_000;

  /** Closes in order, so that the broker reads the last acknowledgements. */
  @Override
  public void close() {
    connection.abort(CLOSE_TIMEOUT_MILLIS);
    wire.close();
  }
}
