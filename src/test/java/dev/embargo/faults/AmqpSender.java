package dev.embargo.faults;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Publishes with confirms. What the broker did not confirm is not sent again. */
final class AmqpSender implements Sender {
  private static final Map<String, String> HEADERS =
      Map.of("visibleFrom", "x-visible-from", "visibleTo", "x-visible-to", "delay", "x-delay");

  interface Dial {
    Connection connect() throws IOException, TimeoutException;
  }

  private final Dial dial;
  private final String exchange;
  private final String trial;
  private final AtomicBoolean returned = new AtomicBoolean();
  private volatile Connection connection;
  private Channel channel;

  AmqpSender(Dial dial, String exchange, String trial) {
    this.dial = dial;
    this.exchange = exchange;
    this.trial = trial;
  }

  @Override
  public List<Step> send(List<Step> steps) throws InterruptedException {
    try {
      if (channel == null || !channel.isOpen()) {
        close();
        connection = dial.connect();
        channel = connection.createChannel();
        channel.confirmSelect();
        channel.addReturnListener(_ -> returned.set(true));
      }
      returned.set(false);
      for (Step step : steps) {
        byte[] body = step.cancel() ? new byte[0] : step.item().body();
        channel.basicPublish(exchange, step.item().routingKey(), true, envelope(step), body);
      }
      return channel.waitForConfirms(Wait.PATIENCE.toMillis()) && !returned.get()
          ? steps
          : List.of();
    } catch (IOException | TimeoutException | ShutdownSignalException unconfirmed) {
      channel = null;
      return List.of();
    }
  }

  private AMQP.BasicProperties envelope(Step step) {
    AMQP.BasicProperties.Builder envelope = new AMQP.BasicProperties.Builder().deliveryMode(2);
    Item item = step.item();
    if (step.cancel()) {
      return envelope.headers(Map.of("x-schedule-cancel", item.key(trial))).build();
    }
    Map<String, Object> fields = step.fields(trial);
    Map<String, Object> headers = new HashMap<>();
    HEADERS.forEach((field, header) -> headers.put(header, fields.get(field)));
    headers.put("x-schedule-key", item.key(trial));
    headers.values().removeIf(Objects::isNull);
    headers.put("label", item.label());
    headers.put("int16", (short) item.number);
    Map<String, String> properties = step.properties(trial);
    return envelope
        .headers(headers)
        .messageId(item.messageId(trial))
        .appId(properties.get("appId"))
        .type(properties.get("type"))
        .expiration(properties.get("expiration"))
        .build();
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.abort(100);
    }
  }
}
