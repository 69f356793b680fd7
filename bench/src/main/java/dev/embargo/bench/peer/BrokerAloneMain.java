package dev.embargo.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.bench.load.ConfirmedChannel;
import dev.embargo.bench.load.ConfirmedChannel.Confirm;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.rig.Servers;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.stream.IntStream;

/**
 * The limit: the stock client publishes each message from memory when it is due. Each line of input
 * is a load, and is answered once the load is ready to go.
 */
public final class BrokerAloneMain {
  private static final int WINDOW = Integer.getInteger("window", 150);

  private BrokerAloneMain() {}

  public static void main(String[] arguments) throws Exception {
    ObjectMapper json = new ObjectMapper();
    try (var connection = Servers.broker().newConnection()) {
      var channel = new ConfirmedChannel(connection, true);
      var loads = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = loads.readLine(); line != null; line = loads.readLine()) {
        if (line.isEmpty()) {
          System.out.println(0);
        } else {
          publish(json.readValue(line, Load.class), channel, arguments[0] + ".outbound");
        }
      }
    }
  }

  private static void publish(Load load, ConfirmedChannel channel, String exchange)
      throws Exception {
    Messages messages = new Messages(load);
    int[] byStart =
        IntStream.range(0, load.count())
            .boxed()
            .sorted(Comparator.comparingLong(load::dueAt))
            .mapToInt(index -> index)
            .toArray();
    var properties = IntStream.range(0, load.count()).mapToObj(messages::properties).toList();
    System.out.println(load.count());
    Deque<Confirm> inFlight = new ArrayDeque<>();
    for (int index : byStart) {
      Time.sleepUntil(load.dueAt(index));
      inFlight.add(
          channel.publish(
              exchange,
              load.shape().routingKey(index),
              properties.get(index),
              messages.body(index)));
      if (inFlight.size() >= WINDOW) {
        inFlight.remove().await();
      }
    }
    for (Confirm confirm : inFlight) {
      confirm.await();
    }
  }
}
