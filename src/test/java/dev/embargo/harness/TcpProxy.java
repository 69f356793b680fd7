package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A link to a server on loopback that a test can break, while the server itself stays up. */
public final class TcpProxy implements AutoCloseable {
  /** Sees what one read brings, a character per byte, before it goes on. */
  public interface Tap {
    /** What to pass on instead; nothing resets the connection. */
    Optional<String> relay(String bytes);
  }

  /** Which way bytes travel. */
  public enum Direction {
    TO_SERVER,
    TO_CLIENT
  }

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = Unchecked.get(() -> new ServerSocket(0, 100, LOOPBACK));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Map<Direction, Tap> taps = new ConcurrentHashMap<>();
  private final int serverPort;
  private boolean refusing;
  private boolean silent;

  public TcpProxy(int serverPort) {
    this.serverPort = serverPort;
    inBackground(this::acceptConnections);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Resets the connections that are open now. New ones work. */
  public synchronized void cut() {
    sockets.forEach(this::reset);
  }

  /** Like a server that is down: open connections are reset, and so is every new one. */
  public synchronized Fault refuse() {
    setRefusing(true);
    cut();
    return () -> setRefusing(false);
  }

  /** Like a network partition: nothing crosses, not even a close, and neither side is told. */
  public Fault silence() {
    setSilent(true);
    return () -> setSilent(false);
  }

  public Fault tap(Direction direction, Tap tap) {
    taps.put(direction, tap);
    return () -> taps.remove(direction);
  }

  @Override
  public void close() {
    Unchecked.run(listener::close);
    cut();
    setSilent(false);
  }

  private synchronized void setRefusing(boolean value) {
    refusing = value;
  }

  private synchronized void setSilent(boolean value) {
    silent = value;
    notifyAll();
  }

  private synchronized void waitWhileSilent() {
    while (silent) {
      Unchecked.run(this::wait);
    }
  }

  private void acceptConnections() {
    try {
      while (true) {
        link(listener.accept());
      }
    } catch (IOException closed) {
      cut();
    }
  }

  private synchronized void link(Socket client) {
    if (refusing) {
      reset(client);
      return;
    }
    try {
      Socket server = new Socket(LOOPBACK, serverPort);
      sockets.add(client);
      sockets.add(server);
      inBackground(() -> forward(client, server, Direction.TO_SERVER));
      inBackground(() -> forward(server, client, Direction.TO_CLIENT));
    } catch (IOException serverIsDown) {
      reset(client);
    }
  }

  private void forward(Socket from, Socket to, Direction direction) {
    byte[] buffer = new byte[64 * 1024];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        byte[] passed = tapped(direction, Arrays.copyOf(buffer, length));
        waitWhileSilent();
        to.getOutputStream().write(passed);
      }
      waitWhileSilent();
      to.close();
    } catch (IOException broken) {
      waitWhileSilent();
    }
    reset(from);
    reset(to);
  }

  private byte[] tapped(Direction direction, byte[] bytes) throws IOException {
    Tap tap = taps.get(direction);
    return tap == null
        ? bytes
        : tap.relay(new String(bytes, ISO_8859_1))
            .orElseThrow(() -> new IOException("cut by a tap"))
            .getBytes(ISO_8859_1);
  }

  private void reset(Socket socket) {
    sockets.remove(socket);
    try (socket) {
      socket.setSoLinger(true, 0);
    } catch (IOException alreadyClosed) {
      // Which is all that was wanted.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
