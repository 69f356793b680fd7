package dev.embargo.bench.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import dev.embargo.bench.peer.BrokerAloneMain;
import dev.embargo.bench.peer.PeerMain;
import dev.embargo.bench.rig.Jvm;
import dev.embargo.bench.rig.Servers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A peer, or the broker alone, in a JVM of its own that answers questions on its standard input.
 */
public final class Rival extends Contender {
  private final Jvm jvm;
  private final BufferedReader answers;
  private long handedOver;

  public Rival(Kind kind, Path logs) throws Exception {
    super(kind);
    Servers.recreate(Servers.DATABASE);
    Servers.onBroker(Servers.broker(), this::declare);
    List<String> arguments = new ArrayList<>(List.of("-Xms1g", "-Xmx1g", "-XX:+UseParallelGC"));
    arguments.addAll(Jvm.flags("BENCH_PEER_JAVA_OPTS"));
    Class<?> main = kind == Kind.BROKER ? BrokerAloneMain.class : PeerMain.class;
    arguments.addAll(
        List.of("-cp", System.getProperty("java.class.path"), main.getName(), kind.toString()));
    jvm = new Jvm(arguments, Map.of(), logs.resolve(kind + ".log"), true);
    answers = jvm.process().inputReader(UTF_8);
    ask("");
  }

  private void declare(Channel channel) throws IOException {
    String intake = kind() + ".intake";
    channel.exchangeDeclare(outbound(), "topic", true);
    channel.exchangeDeclare(intake, "topic", true);
    channel.queueDelete(intake);
    channel.queueDeclare(
        intake,
        true,
        false,
        false,
        Map.of(
            "x-queue-type",
            "quorum",
            "x-single-active-consumer",
            true,
            "x-delivery-limit",
            Integer.MAX_VALUE));
    channel.queueBind(intake, intake, "#");
  }

  @Override
  public Way amqp() {
    if (kind() != Kind.BROKER) {
      return super.amqp();
    }
    return new Way(
        "memory", load -> handedOver += ask(new ObjectMapper().writeValueAsString(load)));
  }

  @Override
  long stored() throws IOException {
    return kind() == Kind.BROKER ? handedOver : ask("");
  }

  private long ask(String question) throws IOException {
    Writer questions = jvm.process().outputWriter(UTF_8);
    questions.write(question + "\n");
    questions.flush();
    String answer = answers.readLine();
    if (answer == null) {
      throw jvm.ended();
    }
    return Long.parseLong(answer);
  }

  @Override
  public long pid() {
    return jvm.process().pid();
  }

  @Override
  public void close() throws IOException {
    jvm.close();
  }
}
