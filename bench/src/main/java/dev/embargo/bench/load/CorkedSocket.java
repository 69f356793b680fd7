package dev.embargo.bench.load;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** A socket that can hold back flushes, because the AMQP client makes a system call per message. */
final class CorkedSocket extends Socket {
  private volatile boolean corked;
  private @Nullable OutputStream output;

  void cork() {
    corked = true;
  }

  void uncork() throws IOException {
    corked = false;
    if (output != null) {
      output.flush();
    }
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    output =
        new BufferedOutputStream(super.getOutputStream(), 1 << 16) {
          @Override
          public synchronized void flush() throws IOException {
            if (!corked) {
              super.flush();
            }
          }
        };
    return output;
  }

  /** Hands this socket, unconnected, to the AMQP client. */
  SocketFactory factory() {
    return new SocketFactory() {
      @Override
      public Socket createSocket() {
        return CorkedSocket.this;
      }

      @Override
      public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
      }

      @Override
      public Socket createSocket(String host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
      }

      @Override
      public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
      }

      @Override
      public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
      }
    };
  }
}
