package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Names;
import dev.embargo.parsing.Reading;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** One connection's bytes, with no socket. */
class SessionTest {
  private static final int SPARE = 11;
  private static final Map<String, ?> DELAY = Map.of("x-delay", 5);
  private static final Redirection REDIRECTION = redirection();
  private static final GatewayMetrics METRICS =
      new GatewayMetrics(new SimpleMeterRegistry(), () -> 0);

  private static Redirection redirection() {
    Reading reading = new Reading(Map.of("embargo.gateway.secret", "secret-of-a-test-gateway"));
    return new Redirection(new Names("embargo"), reading.sources, reading.targets);
  }

  private static Session begun() {
    Session session = new Session(REDIRECTION, METRICS, new UnpooledByteBufAllocator(false));
    session.fromClient(Unpooled.wrappedBuffer(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1}));
    session.toBroker.discard();
    return session;
  }

  private static Session opened() {
    Session session = begun();
    session.fromClient(wire(Frames.login("PLAIN", new byte[0])));
    session.fromBroker(wire(Frames.limits(Method.CONNECTION_TUNE, 2047, 131_072)));
    session.fromClient(
        wire(
            Frames.limits(Method.CONNECTION_TUNE_OK, SPARE - 1, 4096),
            Frame.method(0, Method.CONNECTION_OPEN, out -> Frames.text(out, "/"))));
    session.toBroker.discard();
    session.toClient.discard();
    return session;
  }

  private static ByteBuf wire(Frame... frames) {
    return Unpooled.wrappedBuffer(Frames.bytes(frames));
  }

  /** Hands bytes over in pieces of any size, as a socket does. */
  private static void inPieces(byte[] bytes, Random random, Consumer<ByteBuf> reader) {
    ByteBuf unread = Unpooled.buffer();
    for (int at = 0, length; at < bytes.length; at += length) {
      length = Math.min(bytes.length - at, 1 + random.nextInt(random.nextBoolean() ? 9 : 900));
      reader.accept(unread.writeBytes(bytes, at, length));
    }
  }

  /** Publishes on three channels, whose frames interleave. */
  private static List<Frame> traffic(Random random, boolean someDelayed) {
    List<Deque<Frame>> channels = new ArrayList<>();
    for (int channel = 1; channel <= 3; channel++) {
      Deque<Frame> frames = new ArrayDeque<>();
      for (int i = random.nextInt(30); i >= 0; i--) {
        int size = 1 + random.nextInt(200);
        boolean delayed = someDelayed && random.nextBoolean();
        String key = (delayed && random.nextInt(40) == 0 ? "barred." : "key.") + random.nextInt(30);
        frames.add(Frames.publish(channel, "jobs", key));
        frames.add(Frames.header(channel, size, delayed ? DELAY : Map.of("x-delay", 0, "n", i)));
        frames.add(Frames.body(channel, size));
      }
      channels.add(frames);
    }
    List<Frame> mixed = new ArrayList<>();
    while (!channels.isEmpty()) {
      mixed.add(channels.get(random.nextInt(channels.size())).remove());
      channels.removeIf(Deque::isEmpty);
    }
    return mixed;
  }

  private static List<Frame> on(int channel, List<Frame> frames) {
    return frames.stream().filter(frame -> frame.channel() == channel).toList();
  }

  @Property(seed = "1", tries = 100)
  void ordinaryTrafficPassesByteForByteBothWaysHoweverItIsCut(@ForAll long seed) {
    Random random = new Random(seed);
    List<Frame> frames = traffic(random, false);
    Session session = opened();

    inPieces(Frames.bytes(frames.toArray(Frame[]::new)), random, session::fromClient);
    inPieces(Frames.bytes(frames.toArray(Frame[]::new)), random, session::fromBroker);

    List<Frame> sent = Frames.take(session.toBroker);
    assertThat(sent).hasSameSizeAs(frames);
    List.of(1, 2, 3).forEach(c -> assertThat(on(c, sent)).isEqualTo(on(c, frames)));
    assertThat(Frames.take(session.toClient)).isEqualTo(frames);
  }

  /** Refuses the routing keys that begin with "barred", and answers when it is told to. */
  private static final class ScriptedBroker {
    final List<Frame> received = new ArrayList<>();
    final Deque<Frame> answers = new ArrayDeque<>();
    boolean closing;

    void read(Session session) {
      for (Frame frame : Frames.take(session.toBroker)) {
        if (frame.channel() != SPARE) {
          received.add(frame);
        } else if (closing) {
          closing = frame.method() != Method.CHANNEL_CLOSE_OK;
        } else if (frame.method() == Method.TX_ROLLBACK) {
          answers.add(Frame.method(SPARE, Method.TX_ROLLBACK_OK));
        } else if (frame.method() == Method.BASIC_PUBLISH && isBarred(frame)) {
          answers.add(new Close(AMQP.ACCESS_REFUSED, "barred", Method.BASIC_PUBLISH).on(SPARE));
          closing = true;
        }
      }
    }

    boolean answer(Session session) {
      read(session);
      Frame answer = answers.poll();
      if (answer != null) {
        session.fromBroker(wire(answer));
      }
      return answer != null;
    }
  }

  private static boolean isBarred(Frame publish) {
    return Publish.read(publish).destination().routingKey().startsWith("barred");
  }

  @Property(seed = "2", tries = 200)
  void eachChannelKeepsItsOrderAndOnlyWhatTheBrokerAllowsIsRedirected(@ForAll long seed) {
    Random random = new Random(seed);
    List<Frame> frames = traffic(random, true);
    Session session = opened();
    ScriptedBroker broker = new ScriptedBroker();

    inPieces(
        Frames.bytes(frames.toArray(Frame[]::new)),
        random,
        piece -> {
          session.fromClient(piece);
          if (random.nextInt(4) == 0) {
            broker.answer(session);
          }
        });
    while (broker.answer(session)) {
      assertThat(session.hasEnded()).isFalse();
    }

    assertThat(session.heldBytes()).isZero();
    assertThat(session.toClient.size()).isZero();
    List.of(1, 2, 3).forEach(c -> assertRedirected(on(c, frames), on(c, broker.received)));
  }

  private static void assertRedirected(List<Frame> original, List<Frame> received) {
    assertThat(received).hasSameSizeAs(original);
    for (int i = 0; i < original.size(); i += 3) {
      Frame header = original.get(i + 1);
      boolean barred = isBarred(original.get(i));
      boolean delayed =
          header.equals(Frames.header(header.channel(), (int) header.bodySize(), DELAY));
      Publish sent = Publish.read(received.get(i));
      assertThat(sent.destination().exchange())
          .isEqualTo(barred ? ChannelErrors.NOWHERE : delayed ? "embargo.gateway" : "jobs");
      assertThat(sent.routingKey()).isEqualTo(Publish.read(original.get(i)).routingKey());
      assertThat(received.get(i + 1).bodySize()).isEqualTo(header.bodySize());
      assertThat(received.get(i + 2)).isEqualTo(original.get(i + 2));
      if (barred) {
        // The broker ignores the rest of that channel.
        return;
      }
    }
  }

  @Property(seed = "3", tries = 3000)
  void damagedBytesPassAsWholeFramesOrEndTheConnectionWithTheCause(@ForAll long seed) {
    Random random = new Random(seed);
    Map<String, Object> headers = new HashMap<>(DELAY);
    headers.putAll(Map.of("CC", List.of("a", Map.of("b", 1.5)), "x-schedule-on-close", "closed"));
    Frame[] frames = {
      Frames.publish(1, "jobs", "key"),
      Frames.header(1, 3, headers),
      Frames.body(1, 3),
      Frames.declare(2, "jobs", random.nextBoolean() ? "x-delayed-message" : "topic")
    };
    boolean atLogin = random.nextInt(5) == 0;
    byte[] bytes =
        atLogin ? Frames.bytes(Frames.login("AMQPLAIN", amqPlain("clerk"))) : Frames.bytes(frames);
    for (int i = random.nextInt(3); i >= 0; i--) {
      bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
    }
    Session session = atLogin ? begun() : opened();
    session.bar(Set.of("guest"));
    ScriptedBroker broker = new ScriptedBroker();

    inPieces(bytes, random, session::fromClient);
    for (int answers = 0; broker.answer(session); answers++) {
      assertThat(answers).isLessThan(frames.length);
    }

    List<Frame> told = Frames.take(session.toClient);
    if (session.hasEnded()) {
      assertThat(told).extracting(Frame::method).containsExactly(Method.CONNECTION_CLOSE);
      assertThat(Close.read(told.get(0)).text()).isEqualTo(session.failure()).contains(" - ");
    } else {
      assertThat(told).isEmpty();
    }
  }

  @Example
  void aClientCannotNameAnotherVirtualHostOnceItHasOpenedOne() {
    Session session = opened();

    session.fromClient(wire(Frame.method(0, Method.CONNECTION_OPEN, out -> Frames.text(out, "b"))));

    assertThat(session.failure()).contains("out of its turn");
  }

  @Example
  void aTrialWaitsForTheAnswerToADeclarationBeforeIt() {
    Session session = opened();
    Frame declare = Frames.declare(1, "jobs", "topic");

    session.fromClient(wire(declare, Frames.publish(1, "jobs", "a"), Frames.header(1, 0, DELAY)));
    assertThat(Frames.take(session.toBroker)).containsExactly(declare);

    session.fromBroker(wire(Frame.method(1, Method.EXCHANGE_DECLARE_OK)));
    assertThat(Frames.take(session.toBroker)).contains(Frames.publish(SPARE, "jobs", "a"));
  }

  @Example
  void aTrialDoesNotWaitForADeclarationOnAChannelThatTheBrokerHasClosed() {
    Session session = opened();
    session.fromBroker(wire(new Close(AMQP.NOT_FOUND, "no queue", Method.NONE).on(1)));

    session.fromClient(
        wire(
            Frames.declare(1, "jobs", "topic"),
            Frames.publish(2, "jobs", "a"),
            Frames.header(2, 0, DELAY)));

    assertThat(Frames.take(session.toBroker)).contains(Frames.publish(SPARE, "jobs", "a"));
  }

  @Example
  void aSecondConnectionLogsInWithTheLatestSecret() {
    for (Frame login :
        List.of(
            Frames.login("PLAIN", "\0clerk\0old".getBytes(UTF_8)),
            Frames.login("AMQPLAIN", amqPlain("clerk")))) {
      Handshake handshake = new Handshake();
      handshake.follow(login);

      for (String secret : List.of("new", "newer")) {
        handshake.renewLogin(
            Frame.method(
                0,
                Method.CONNECTION_UPDATE_SECRET,
                out -> out.writeInt(secret.length()).writeBytes(secret.getBytes(UTF_8))));
      }

      assertThat(Frame.read(handshake.again().skipBytes(8), 4096))
          .isEqualTo(Frames.login("PLAIN", "\0clerk\0newer".getBytes(UTF_8)));
    }
  }

  @Example
  void aUserOfTheBrokersOwnMachineCannotLogInFromElsewhere() {
    assertThat(failureOf(Frames.login("PLAIN", "\0guest\0guest".getBytes(UTF_8))))
        .contains("'guest' can only connect via localhost");
    assertThat(failureOf(Frames.login("AMQPLAIN", amqPlain("guest")))).contains("'guest'");
    assertThat(failureOf(Frames.login("ANONYMOUS", new byte[0]))).contains("only PLAIN");
    assertThat(failureOf(Frames.login("PLAIN", "\0clerk\0guest".getBytes(UTF_8)))).isNull();
    assertThat(failureOf(Frames.login("AMQPLAIN", amqPlain("clerk")))).isNull();
  }

  private static byte[] amqPlain(String user) {
    byte[] table = FieldValue.of(Map.of("LOGIN", user, "PASSWORD", "guest")).encoded();
    return Arrays.copyOfRange(table, 5, table.length);
  }

  private static String failureOf(Frame login) {
    Session session = begun();
    session.bar(Set.of("guest"));
    session.fromClient(wire(login));
    assertThat(Frames.take(session.toBroker).contains(login)).isEqualTo(!session.hasEnded());
    return session.failure();
  }
}
