package dev.embargo.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Program;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Programs that were written for the plugin, and are given the gateway's address. */
class PluginProgramsIT {
  private static final String FOLDER = "src/test/resources/plugin-programs/";
  private static final GatewayPort port = new GatewayPort();

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(port::inside);

  @Test
  void pika() {
    assertDelays("pika", Program.python(sandbox.broker(), FOLDER + "with_pika.py"));
  }

  @Test
  void amqplib() {
    assertDelays("amqplib", Program.node(sandbox.broker(), FOLDER + "with-amqplib.js"));
  }

  @Test
  void nest() {
    assertDelays(
        "nest",
        Program.node(sandbox.broker(), FOLDER + "with-nest.js")
            .env("NODE_PATH", Servers.setting("CLIENTS_NEST")));
  }

  @Test
  void springAmqp() {
    assertDelays("spring", Program.java(sandbox.broker(), FOLDER + "WithSpringAmqp.java"));
  }

  @Test
  void springCloudStream() {
    assertDelays(
        "stream",
        Program.java(sandbox.broker(), FOLDER + "stream/DelayedStream.java")
            .env("CLASSPATH", Servers.setting("CLIENTS_STREAM") + "/*"));
  }

  /** Each delays one message by a second on an exchange of each type, and prints its arrival. */
  private static void assertDelays(String name, Program program) {
    String output = program.env("AMQP_URL", port.url(sandbox.broker())).run();

    for (String type : List.of("direct", "topic", "fanout", "headers")) {
      String exchange = name + "." + type;
      Matcher arrival = Pattern.compile(exchange + " after (\\d+) ms").matcher(output);
      assertThat(arrival.find()).as("%s in:%n%s", exchange, output).isTrue();
      assertThat(Integer.parseInt(arrival.group(1))).isGreaterThanOrEqualTo(1000);
      assertThat(sandbox.api().list(Map.of("exchange", exchange))).hasSize(1);
      // The broker refuses this unless the exchange has that type.
      sandbox.broker().onChannel(channel -> channel.exchangeDeclare(exchange, type, true));
    }
  }
}
