package dev.embargo.harness;

import static dev.embargo.harness.Bytes.int16;
import static dev.embargo.harness.Bytes.int32;
import static dev.embargo.harness.Bytes.join;
import static dev.embargo.harness.Bytes.longString;
import static dev.embargo.harness.Bytes.shortString;
import static dev.embargo.harness.Servers.setting;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Speaks AMQP frame by frame, as a client library would mend or refuse odd bytes. */
public final class RawClient implements AutoCloseable {
  public static final int FRAME_MAX = 131_072;

  private static final int CONNECTION = 10;
  private static final int CHANNEL = 20;
  private static final int BASIC = 60;
  private static final int CONFIRM = 85;
  private static final byte[] EMPTY_TABLE = int32(0);

  /** A message as it was delivered. */
  public record Received(RawEnvelope envelope, String body) {}

  private final Socket socket;
  private final DataInputStream in;

  public RawClient(Broker broker) throws IOException {
    socket = new Socket(setting("RABBITMQ_HOST"), Broker.port());
    socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    String login = "\0" + setting("RABBITMQ_USERNAME") + "\0" + setting("RABBITMQ_PASSWORD");

    socket.getOutputStream().write(Bytes.of('A', 'M', 'Q', 'P', 0, 0, 9, 1));
    expect(CONNECTION, 10); // start
    send(
        CONNECTION,
        11,
        EMPTY_TABLE,
        shortString("PLAIN"),
        longString(Bytes.utf8(login)),
        shortString("en_US"));
    expect(CONNECTION, 30); // tune
    send(CONNECTION, 31, int16(1), int32(FRAME_MAX), int16(0));
    send(CONNECTION, 40, shortString(broker.virtualHost()), Bytes.of(0, 0));
    expect(CONNECTION, 41); // open-ok
    send(CHANNEL, 10, shortString(""));
    expect(CHANNEL, 11); // open-ok
    send(CONFIRM, 10, Bytes.of(0));
    expect(CONFIRM, 11); // select-ok
  }

  /** Publishes a short body to the intake, and waits for the confirm. */
  public void publish(byte[] routingKey, RawEnvelope envelope, String body) throws IOException {
    byte[] content = Bytes.utf8(body);
    send(BASIC, 40, int16(0), shortString(Broker.INTAKE), shortString(routingKey), Bytes.of(1));
    write(
        AMQP.FRAME_HEADER,
        1,
        join(int16(BASIC), int16(0), Bytes.int64(content.length), envelope.encode()));
    write(AMQP.FRAME_BODY, 1, content);
    expect(BASIC, 80); // ack
  }

  /** Takes all that is in a queue now. */
  public List<Received> drain(String queue) throws IOException {
    List<Received> all = new ArrayList<>();
    while (true) {
      send(BASIC, 70, int16(0), shortString(queue), Bytes.of(1));
      if (read().getShort(2) == 72) { // get-empty
        return all;
      }
      RawEnvelope envelope = RawEnvelope.decode(read().position(12));
      all.add(new Received(envelope, UTF_8.decode(read()).toString()));
    }
  }

  private void send(int classId, int methodId, byte[]... arguments) throws IOException {
    write(
        AMQP.FRAME_METHOD,
        classId == CONNECTION ? 0 : 1,
        join(int16(classId), int16(methodId), join(arguments)));
  }

  private void write(int type, int channel, byte[] payload) throws IOException {
    socket
        .getOutputStream()
        .write(join(Bytes.of(type), int16(channel), longString(payload), Bytes.of(AMQP.FRAME_END)));
  }

  private void expect(int classId, int methodId) throws IOException {
    ByteBuffer method = read();
    if (method.getShort() != classId || method.getShort() != methodId) {
      throw new IOException("The broker answered " + UTF_8.decode(method));
    }
  }

  private ByteBuffer read() throws IOException {
    in.skipNBytes(3);
    byte[] payload = in.readNBytes(in.readInt());
    in.skipNBytes(1);
    return ByteBuffer.wrap(payload);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
