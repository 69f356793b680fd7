package dev.embargo.bench.scenario;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A consumer that fails each message once, with a back-off and with a retry of its own making. */
record BackOffs(Embargo embargo, Trials trials) {
  private static final String QUEUE = "bench.picky";
  private static final String DEAD = "amq.fanout";
  private static final String ATTEMPT = "x-embargo-attempt";
  private static final int WAIT_MILLIS = 200;

  static Map<String, String> settings() {
    return Map.of(
        "EMBARGO_SOURCES_PICKY_EXCHANGE", DEAD,
        "EMBARGO_SOURCES_PICKY_BACKOFF", WAIT_MILLIS + "ms",
        "EMBARGO_SOURCES_PICKY_QUEUES", QUEUE);
  }

  void measure() throws Exception {
    int count = trials.effort().of(30_000);
    for (boolean rejecting : List.of(false, true)) {
      seconds(Math.max(1, count / 3), rejecting);
    }
    double resubmitted = seconds(count, false);
    double rejected = seconds(count, true);
    trials.report(
        new Figure("Rejected messages that come back", "x the rate of publishing them again")
            .atLeast(0.7),
        resubmitted / rejected,
        "%,d in %.2f s; %.2f s when published again with x-delay"
            .formatted(count, rejected, resubmitted));
  }

  /** From the first failure until every message has come back. */
  private double seconds(int count, boolean rejecting) throws Exception {
    try (var connection = embargo.broker().newConnection()) {
      Channel channel = connection.createChannel();
      channel.queueDelete(QUEUE);
      channel.queueDeclare(QUEUE, true, false, false, Map.of("x-dead-letter-exchange", DEAD));
      channel.queueBind(QUEUE, embargo.outbound(), "picky");
      fill(count);
      BitSet back = new BitSet();
      AtomicLong returned = new AtomicLong();
      channel.basicQos(1_000);
      long began = Time.micros();
      channel.basicConsume(
          QUEUE,
          false,
          (consumer, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            AMQP.BasicProperties properties = delivery.getProperties();
            if (properties.getHeaders() != null && properties.getHeaders().containsKey(ATTEMPT)) {
              channel.basicAck(tag, false);
              int number = Integer.parseInt(properties.getType());
              returned.addAndGet(back.get(number) ? 0 : 1);
              back.set(number);
            } else if (rejecting) {
              channel.basicReject(tag, false);
            } else {
              channel.basicPublish(
                  embargo.kind() + ".intake",
                  "picky",
                  properties.builder().headers(Map.of("x-delay", WAIT_MILLIS, ATTEMPT, 2)).build(),
                  delivery.getBody());
              channel.basicAck(tag, false);
            }
          },
          consumer -> {});
      Time.awaitCount("messages that came back", count, returned::get);
      double seconds = Time.secondsSince(began);
      channel.queueDelete(QUEUE);
      return seconds;
    }
  }

  private void fill(int count) throws Exception {
    long run = Time.micros();
    Servers.onBroker(
        embargo.broker(),
        channel -> {
          channel.confirmSelect();
          for (int i = 0; i < count; i++) {
            var properties =
                new AMQP.BasicProperties.Builder()
                    .deliveryMode(2)
                    .messageId(run + "-" + i)
                    .type(Integer.toString(i));
            channel.basicPublish(embargo.outbound(), "picky", properties.build(), new byte[256]);
          }
          channel.waitForConfirmsOrDie();
        });
  }
}
