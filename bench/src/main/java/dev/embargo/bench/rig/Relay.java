package dev.embargo.bench.rig;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Makes a server on loopback seem further away. It adds delay, and takes no bandwidth away. */
public final class Relay implements AutoCloseable {
  /** No bytes mark the end of a stream. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Piece(byte[] bytes, long dueNanos) {}

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private volatile long oneWayNanos;

  public Relay(int serverPort) throws IOException {
    inBackground(
        listener,
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            pass(client, server);
            pass(server, client);
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void addToRoundTrips(Duration delay) {
    oneWayNanos = delay.toNanos() / 2;
  }

  private void pass(Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    BlockingQueue<Piece> underway = new LinkedBlockingQueue<>();
    inBackground(
        () -> underway.add(new Piece(new byte[0], 0)),
        () -> {
          InputStream in = from.getInputStream();
          byte[] buffer = new byte[64 << 10];
          for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
            byte[] bytes = Arrays.copyOf(buffer, length);
            long delay = oneWayNanos;
            // Without a delay, a hand-over between threads would count against the near run.
            if (delay == 0) {
              to.getOutputStream().write(bytes);
            } else {
              underway.add(new Piece(bytes, System.nanoTime() + delay));
            }
          }
        });
    inBackground(
        to,
        () -> {
          for (Piece piece = underway.take(); piece.bytes.length > 0; piece = underway.take()) {
            while (piece.dueNanos - System.nanoTime() > 0) {
              LockSupport.parkNanos(piece.dueNanos - System.nanoTime());
            }
            to.getOutputStream().write(piece.bytes);
          }
        });
  }

  private static void inBackground(AutoCloseable afterwards, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try (afterwards) {
                work.run();
              } catch (Exception hungUp) {
                // A closed socket is how each of these threads ends.
              }
            },
            "relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
