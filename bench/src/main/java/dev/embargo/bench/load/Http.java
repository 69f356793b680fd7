package dev.embargo.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;

/** One keep-alive HTTP/1.1 connection. A full client would cost as much CPU as the service. */
public final class Http implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A reply of any status. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Reply(int status, byte[] body) {}

  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private final String headers;

  /** Connects to a port on loopback. Each of the extra header lines ends in CRLF. */
  public Http(int port, String extraHeaders) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(120_000);
    in = new BufferedInputStream(socket.getInputStream());
    out = new BufferedOutputStream(socket.getOutputStream());
    headers = "Host: localhost:" + port + "\r\nContent-Type: application/json\r\n" + extraHeaders;
  }

  public JsonNode json(String method, String path, String body) throws IOException {
    return JSON.readTree(call(method, path, body));
  }

  /** Returns the body of a 2xx reply, and fails on any other. */
  public String call(String method, String path, String body) throws IOException {
    Reply reply = send(method, path, body.getBytes(UTF_8));
    String text = new String(reply.body(), UTF_8);
    if (reply.status() / 100 != 2) {
      throw new IOException(method + " " + path + " answered " + reply.status() + ": " + text);
    }
    return text;
  }

  public Reply send(String method, String path, byte[] body) throws IOException {
    begin(method, path, "Content-Length: " + body.length, body);
    int status = Integer.parseInt(line().split(" ", -1)[1]);
    return new Reply(status, readBody());
  }

  /** Sends a request as far as it is given, and reads nothing. */
  public void begin(String method, String path, String lengthHeader, byte[] bytes)
      throws IOException {
    String head = method + " " + path + " HTTP/1.1\r\n" + headers + lengthHeader;
    out.write((head + "\r\n\r\n").getBytes(UTF_8));
    out.write(bytes);
    out.flush();
  }

  private byte[] readBody() throws IOException {
    int length = 0;
    boolean chunked = false;
    for (String header = line(); !header.isEmpty(); header = line()) {
      if (isNamed(header, "content-length:")) {
        length = Integer.parseInt(header.substring(header.indexOf(':') + 1).trim());
      }
      chunked |= isNamed(header, "transfer-encoding:");
    }
    if (!chunked) {
      return in.readNBytes(length);
    }
    var body = new ByteArrayOutputStream();
    do {
      length = Integer.parseInt(line(), 16);
      body.writeBytes(in.readNBytes(length));
      in.skipNBytes(2);
    } while (length > 0);
    return body.toByteArray();
  }

  private static boolean isNamed(String header, String name) {
    return header.regionMatches(true, 0, name, 0, name.length());
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder(64);
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The service closed the connection");
      }
      line.append((char) next);
    }
    in.skipNBytes(1);
    return line.toString();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
