package dev.embargo.bench.peer;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import dev.embargo.bench.load.ConfirmedChannel;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Time;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Instant;

/** A message as a peer keeps it: whole, with its properties in AMQP's own encoding. */
final class Parcel {
  private final Delivery delivery;
  private final Instant due;

  Parcel(Delivery delivery) {
    this.delivery = delivery;
    Object start = delivery.getProperties().getHeaders().get(Messages.START_HEADER);
    due = Instant.parse(String.valueOf(start));
  }

  String id() {
    return delivery.getProperties().getMessageId();
  }

  Instant due() {
    return due;
  }

  byte[] encode() throws IOException {
    var bytes = new ByteArrayOutputStream(512);
    var out = new DataOutputStream(bytes);
    out.writeLong(due.toEpochMilli());
    out.writeUTF(delivery.getEnvelope().getRoutingKey());
    out.write(delivery.getProperties().toFrame(0, delivery.getBody().length).getPayload());
    out.write(delivery.getBody());
    return bytes.toByteArray();
  }

  /** Publishes an encoded parcel and waits for the confirm: what every peer's job does. */
  static void release(byte[] encoded, ConfirmedChannel channel, String exchange) {
    try {
      var in = new DataInputStream(new ByteArrayInputStream(encoded));
      // Quartz and JobRunr may start a job before its time, and the job is never to be early.
      Time.sleepUntil(in.readLong());
      String routingKey = in.readUTF();
      in.skipNBytes(Short.BYTES); // The frame's class id.
      var properties = new AMQP.BasicProperties(in);
      channel.publish(exchange, routingKey, properties, in.readAllBytes()).await();
    } catch (Exception e) {
      throw new IllegalStateException("Could not release a message", e);
    }
  }
}
