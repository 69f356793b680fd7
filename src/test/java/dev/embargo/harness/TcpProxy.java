package dev.embargo.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A link to a server on loopback that a test can break, while the server itself stays up. */
public final class TcpProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = Unchecked.get(() -> new ServerSocket(0, 100, LOOPBACK));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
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
      inBackground(() -> forward(client, server));
      inBackground(() -> forward(server, client));
    } catch (IOException serverIsDown) {
      reset(client);
    }
  }

  private void forward(Socket from, Socket to) {
    byte[] buffer = new byte[64 * 1024];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        waitWhileSilent();
        to.getOutputStream().write(buffer, 0, length);
      }
      waitWhileSilent();
      to.close();
    } catch (IOException broken) {
      waitWhileSilent();
    }
    reset(from);
    reset(to);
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
