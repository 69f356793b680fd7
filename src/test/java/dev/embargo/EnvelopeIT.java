package dev.embargo;

import static dev.embargo.harness.Bytes.utf8;
import static dev.embargo.harness.RawEnvelope.APP_ID;
import static dev.embargo.harness.RawEnvelope.CORRELATION_ID;
import static dev.embargo.harness.RawEnvelope.DELIVERY_MODE;
import static dev.embargo.harness.RawEnvelope.MESSAGE_ID;
import static dev.embargo.harness.RawEnvelope.TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Bytes;
import dev.embargo.harness.RawClient;
import dev.embargo.harness.RawClient.Received;
import dev.embargo.harness.RawEnvelope;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares, byte for byte, what Embargo releases with what a queue beside its intake receives. */
class EnvelopeIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private static final int ENVELOPE_LIMIT = 64 * 1024;
  private static final byte[] NOT_UTF8 = Bytes.of('a', 0xFF, 0xC3);

  private final String route = UUID.randomUUID().toString();
  private RawClient client;

  @BeforeEach
  void bindQueues() throws IOException {
    bind("direct", Broker.INTAKE);
    bind("released", Broker.OUTBOUND);
    client = new RawClient(sandbox.broker());
  }

  @AfterEach
  void deleteQueues() throws IOException {
    client.close();
    sandbox.broker().onChannel(channel -> channel.queueDelete("direct"));
    sandbox.broker().onChannel(channel -> channel.queueDelete("released"));
  }

  @Test
  void generatedEnvelopesLeaveAsTheyCame() throws IOException {
    Random random = new Random(1);
    int count = 300;

    for (int i = 0; i < count; i++) {
      client.publish(utf8(route), RawEnvelope.random(random), "message " + i);
    }

    assertAsDirect(awaitReleased(count));
  }

  static Stream<Arguments> oddButKept() {
    return Stream.of(
        argumentSet("nested to the limit", new RawEnvelope().header("deep", Bytes.nested(16))),
        argumentSet("as large as the limit", ofSize(ENVELOPE_LIMIT)),
        argumentSet("NUL in the ids", withIds(utf8("a\0b"))),
        argumentSet("ids that are not UTF-8", withIds(NOT_UTF8)),
        argumentSet("the longest ids", withIds(utf8("i".repeat(255)))),
        argumentSet(
            "one name twice",
            new RawEnvelope().header("n", Bytes.of('B', 255)).header("n", Bytes.of('b', 255))),
        argumentSet(
            "a timestamp past any calendar",
            new RawEnvelope().header("t", Bytes.join(Bytes.of('T'), Bytes.int64(-1)))),
        argumentSet(
            "an x-death that no broker wrote",
            new RawEnvelope().header("x-death", Bytes.sized('A', Bytes.of('t', 1)))));
  }

  @ParameterizedTest
  @MethodSource
  void oddButKept(RawEnvelope odd) throws IOException {
    publishBetweenGoodOnes(utf8(route), odd);

    List<Received> released = awaitReleased(3);
    assertThat(released).extracting(Received::body).containsExactly("before", "odd", "after");
    assertAsDirect(released);
  }

  static Stream<Arguments> oddAndRejectedAlone() {
    byte[] key = utf8("odd");
    return Stream.of(
        argumentSet("nested past the limit", key, deep("deep", 17), "limits.nesting"),
        argumentSet("nested very deeply", key, deep("deep", 10_000), "limits.nesting"),
        argumentSet("a very deep delay", key, deep("x-delay", 10_000), "limits.nesting"),
        argumentSet("a byte too large", key, ofSize(ENVELOPE_LIMIT + 1), "limits.envelope"),
        argumentSet("a full frame", key, ofSize(RawClient.FRAME_MAX - 20), "limits.envelope"),
        argumentSet("NUL in the routing key", utf8("a\0b"), named(), "without NUL"),
        argumentSet("a routing key that is not UTF-8", NOT_UTF8, named(), "valid UTF-8"),
        argumentSet(
            "a key that is not UTF-8",
            key,
            named().header("x-schedule-key", Bytes.sized('S', NOT_UTF8)),
            "valid UTF-8"),
        argumentSet(
            "NUL in the tenant",
            key,
            named().header("x-tenant", Bytes.sized('S', utf8("a\0b"))),
            "without NUL"));
  }

  @ParameterizedTest
  @MethodSource
  void oddAndRejectedAlone(byte[] routingKey, RawEnvelope odd, String cause) throws IOException {
    publishBetweenGoodOnes(routingKey, odd);

    JsonNode record =
        sandbox.api().awaitByMessageId(new String(odd.get(MESSAGE_ID), UTF_8), "rejected");
    assertThat(record.path("reason").asText()).contains(cause);
    assertThat(awaitReleased(2)).extracting(Received::body).containsExactly("before", "after");
  }

  private void bind(String queue, String exchange) {
    sandbox
        .broker()
        .onChannel(channel -> {
          channel.queueDeclare(queue, true, false, false, null);
          return channel.queueBind(queue, exchange, route);
        });
  }

  private void publishBetweenGoodOnes(byte[] routingKey, RawEnvelope odd) throws IOException {
    client.publish(utf8(route), new RawEnvelope(), "before");
    client.publish(routingKey, odd, "odd");
    client.publish(utf8(route), new RawEnvelope(), "after");
  }

  /** All that has left by the time that so many are recorded as delivered. */
  private List<Received> awaitReleased(int count) throws IOException {
    Map<String, String> delivered = Map.of("routingKey", route, "state", "delivered");
    Wait.untilAsserted(() -> assertThat(sandbox.api().list(delivered).size()).isEqualTo(count));
    List<Received> released = client.drain("released");
    assertThat(released.size()).isEqualTo(count);
    return released;
  }

  private void assertAsDirect(List<Received> released) throws IOException {
    // A priority lets a message overtake in the intake queue.
    List<Received> actual = released.stream().sorted(comparing(Received::body)).toList();
    List<Received> direct = new ArrayList<>(client.drain("direct"));
    direct.sort(comparing(Received::body));
    assertThat(actual.stream().map(Received::body).toList())
        .isEqualTo(direct.stream().map(Received::body).toList());
    for (int i = 0; i < direct.size(); i++) {
      RawEnvelope got = actual.get(i).envelope();
      RawEnvelope expected = direct.get(i).envelope().with(DELIVERY_MODE, Bytes.of(2));
      if (expected.get(MESSAGE_ID).length == 0) {
        assertThat(got.get(MESSAGE_ID)).isNotEmpty();
        expected.with(MESSAGE_ID, got.get(MESSAGE_ID));
      }
      assertThat(got.describe("x-embargo-id", "x-embargo-due-at"))
          .as(direct.get(i).body())
          .containsExactlyInAnyOrderElementsOf(expected.describe());
    }
  }

  private static RawEnvelope named() {
    return new RawEnvelope().with(MESSAGE_ID, utf8(UUID.randomUUID().toString()));
  }

  private static RawEnvelope withIds(byte[] id) {
    return new RawEnvelope()
        .with(MESSAGE_ID, id)
        .with(CORRELATION_ID, id)
        .with(TYPE, id)
        .with(APP_ID, id);
  }

  private static RawEnvelope deep(String header, int levels) {
    return named().header(header, Bytes.nested(levels));
  }

  private static RawEnvelope ofSize(int size) {
    int bare = named().header("filler", Bytes.sized('x', new byte[0])).encode().length;
    return named().header("filler", Bytes.sized('x', new byte[size - bare]));
  }
}
