package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.Headers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Follows the opening of a connection, and keeps one of its channels for the gateway. */
final class Handshake {
  static final ByteBuf PROTOCOL = constant(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});

  /** The broker takes this for 0-9-1 too, and old Python clients send it. */
  static final ByteBuf OLD_PROTOCOL = constant(new byte[] {'A', 'M', 'Q', 'P', 1, 1, 0, 9});

  /** Room for a login with a long token. */
  private static final int FRAME_MAX_AT_FIRST = 32 << 10;

  /** Frames are held whole, so a broker that allows larger ones is not followed. */
  static final int LARGEST_FRAME_MAX = 1 << 20;

  private static final int MOST_CHANNELS = 65_535;

  private Set<String> barredUsers = Set.of();
  private int frameMax = FRAME_MAX_AT_FIRST;
  private int offeredFrameMax = FRAME_MAX_AT_FIRST;
  private int brokersChannelMax = 1;
  private int spareChannel = 1;
  private String virtualHost = "";
  private final List<Frame> steps = new ArrayList<>(3);
  private int expected = Method.CONNECTION_START_OK;

  private static ByteBuf constant(byte[] bytes) {
    return Unpooled.wrappedBuffer(bytes).asReadOnly();
  }

  /** Names the users that the broker would refuse if it saw the client's own address. */
  void bar(Set<String> users) {
    barredUsers = users;
  }

  int frameMax() {
    return frameMax;
  }

  /** The client's channels lie below it. */
  int spareChannel() {
    return spareChannel;
  }

  String virtualHost() {
    return virtualHost;
  }

  /** Changes the broker's {@code connection.tune} in place. */
  void offer(Frame tune) {
    ByteBuf limits = tune.arguments();
    brokersChannelMax = within(limits.getUnsignedShort(0), MOST_CHANNELS);
    offeredFrameMax = within(limits.getUnsignedInt(2), LARGEST_FRAME_MAX);
    limits.setShort(0, Math.max(1, brokersChannelMax - 1)).setInt(2, offeredFrameMax);
  }

  /**
   * Takes the client's {@code start-ok}, {@code tune-ok} or {@code open}, and may change it in
   * place. Each counts once, so that the virtual host that is signed is the one that was opened.
   */
  void follow(Frame frame) {
    if (frame.channel() != 0 || frame.method() != expected) {
      throw new ConnectionError(
          AMQP.COMMAND_INVALID, "COMMAND_INVALID - a step of the handshake is out of its turn");
    }
    switch (expected) {
      case Method.CONNECTION_START_OK -> {
        checkLogin(frame);
        expected = Method.CONNECTION_TUNE_OK;
      }
      case Method.CONNECTION_TUNE_OK -> {
        agree(frame);
        expected = Method.CONNECTION_OPEN;
      }
      default -> {
        virtualHost = Frame.readText(frame.arguments());
        expected = Method.NONE;
      }
    }
    steps.add(frame.copy());
  }

  /** Puts the secret of a {@code connection.update-secret} in the place of the login's. */
  void renewLogin(Frame update) {
    if (steps.isEmpty()) {
      return;
    }
    ByteBuf login = steps.getFirst().arguments();
    ByteBuf properties = login.readSlice(Integer.BYTES + login.getInt(0));
    List<String> users = namedUsers(Frame.readText(login), login);
    if (users.isEmpty()) {
      return;
    }
    byte[] user = ("\0" + users.getLast() + "\0").getBytes(UTF_8);
    ByteBuf in = update.arguments();
    ByteBuf secret = in.readSlice(in.readInt());
    steps.set(
        0,
        Frame.method(
            0,
            Method.CONNECTION_START_OK,
            out -> {
              Frame.writeShortString(out.writeBytes(properties), "PLAIN".getBytes(UTF_8));
              out.writeInt(user.length + secret.readableBytes()).writeBytes(user);
              // What is left of the old login is its locale.
              out.writeBytes(secret).writeBytes(login);
            }));
  }

  /** What the client has sent to open its connection, its login included. */
  ByteBuf again() {
    ByteBuf all = Frame.onHeap().writeBytes(PROTOCOL.duplicate());
    steps.forEach(step -> all.writeBytes(step.bytes().duplicate()));
    return all;
  }

  private void agree(Frame tuneOk) {
    ByteBuf limits = tuneOk.arguments();
    int clientsChannelMax = within(limits.getUnsignedShort(0), MOST_CHANNELS);
    spareChannel = Math.min(clientsChannelMax + 1, brokersChannelMax);
    frameMax = within(limits.getUnsignedInt(2), offeredFrameMax);
    limits.setShort(0, spareChannel).setInt(2, frameMax);
  }

  /** Zero means no limit. */
  private static int within(long limit, int most) {
    return limit == 0 ? most : (int) Math.min(limit, most);
  }

  private void checkLogin(Frame startOk) {
    if (barredUsers.isEmpty()) {
      return;
    }
    ByteBuf in = startOk.arguments();
    in.skipBytes(in.readInt());
    String mechanism = Frame.readText(in);
    List<String> users = namedUsers(mechanism, in);
    // ANONYMOUS, for one, logs in as guest.
    if (users.isEmpty()) {
      throw refused("only PLAIN and AMQPLAIN logins are taken from another machine");
    }
    for (String user : users) {
      if (barredUsers.contains(user)) {
        throw refused("user '" + user + "' can only connect via localhost");
      }
    }
  }

  private static List<String> namedUsers(String mechanism, ByteBuf response) {
    return switch (mechanism) {
      case "PLAIN" ->
          Arrays.stream(response.readSlice(response.readInt()).toString(UTF_8).split("\0", -1))
              .limit(2)
              .toList();
      case "AMQPLAIN" ->
          Headers.readFrom(Frame.readTable(response)).entries().stream()
              .filter(entry -> entry.name().equals("LOGIN") && !entry.value().nestsDeeperThan(0))
              .map(entry -> entry.value().read())
              .map(user -> user instanceof byte[] raw ? new String(raw, UTF_8) : "" + user)
              .toList();
      default -> List.of();
    };
  }

  private static ConnectionError refused(String reason) {
    return new ConnectionError(AMQP.ACCESS_REFUSED, "ACCESS_REFUSED - " + reason);
  }
}
