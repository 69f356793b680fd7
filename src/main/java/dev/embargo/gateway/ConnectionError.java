package dev.embargo.gateway;

import com.rabbitmq.client.AMQP;

/** Ends one connection, and tells its client why. */
final class ConnectionError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int code;

  ConnectionError(int code, String text) {
    super(text, null, false, false);
    this.code = code;
  }

  static ConnectionError ofFrame(String reason) {
    return new ConnectionError(AMQP.FRAME_ERROR, "FRAME_ERROR - " + reason);
  }

  Close close() {
    return new Close(code, String.valueOf(getMessage()), Method.NONE);
  }
}
