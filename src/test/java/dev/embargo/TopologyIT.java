package dev.embargo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @ParameterizedTest
  @ValueSource(strings = {"embargo.intake", "embargo.outbound", "embargo.events"})
  void exchangesAreDurableTopics(String name) {
    assertThat(listed("list_exchanges", name, "type", "durable")).containsExactly("topic", "true");
  }

  @Test
  void theIntakeIsAQuorumQueueThatOneReplicaReadsAtATime() {
    List<String> intake = listed("list_queues", "embargo.intake", "type", "durable", "arguments");

    assertThat(intake).startsWith("quorum", "true");
    assertThat(intake.get(2)).contains("{\"x-single-active-consumer\",true}");
  }

  @Test
  void theParkedQueueIsAQuorumQueue() {
    assertThat(listed("list_queues", "embargo.parked", "type", "durable"))
        .containsExactly("quorum", "true");
  }

  @Test
  void aDeletedIntakeQueueIsDeclaredAgain() {
    sandbox.broker().onChannel(channel -> channel.queueDelete(Broker.INTAKE));

    sandbox.broker().awaitConsumer(Broker.INTAKE);

    assertThatAMessageCrosses("after-queue");
  }

  @Test
  void aDeletedIntakeExchangeIsDeclaredAndBoundAgain() {
    sandbox.broker().onChannel(channel -> channel.exchangeDelete(Broker.INTAKE));

    Wait.until("the intake exchange", () -> sandbox.broker().hasExchange(Broker.INTAKE));

    assertThatAMessageCrosses("after-exchange");
  }

  @Test
  void aDeletedOutboundExchangeIsDeclaredAgainAndItsMessageWaits() {
    sandbox.broker().onChannel(channel -> channel.exchangeDelete(Broker.OUTBOUND));
    sandbox.broker().publish(AmqpMessage.to("homeless").id("homeless"));

    Wait.until("the outbound exchange", () -> sandbox.broker().hasExchange(Broker.OUTBOUND));

    assertThat(sandbox.broker().inbox("homeless").awaitOne().messageId()).isEqualTo("homeless");
  }

  private static void assertThatAMessageCrosses(String id) {
    Inbox inbox = sandbox.broker().inbox(id);
    // The binding follows the declaration by a moment, and until then a publish is returned.
    Wait.untilAsserted(() ->
        assertThatNoException()
            .isThrownBy(() -> sandbox.broker().publish(AmqpMessage.to(id).id(id))));
    assertThat(inbox.awaitOne().messageId()).isEqualTo(id);
  }

  /** The columns that rabbitmqctl shows for the exchange or queue of this name. */
  private static List<String> listed(String command, String name, String... columns) {
    List<String> arguments =
        new ArrayList<>(List.of(command, "--silent", "-p", sandbox.broker().virtualHost(), "name"));
    arguments.addAll(List.of(columns));
    return Servers.services("rabbitmqctl", arguments.toArray(String[]::new))
        .lines()
        .filter(line -> line.startsWith(name + "\t"))
        .flatMap(line -> Stream.of(line.split("\t", -1)).skip(1))
        .toList();
  }
}
