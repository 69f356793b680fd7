package dev.embargo.bench.system;

import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Producer;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.rig.Servers;
import java.io.IOException;

/** A running system that is given messages and releases each to its exchange when it is due. */
public abstract class Contender implements AutoCloseable {
  private final Kind kind;

  Contender(Kind kind) {
    this.kind = kind;
  }

  public final Kind kind() {
    return kind;
  }

  public ConnectionFactory broker() throws Exception {
    return Servers.broker();
  }

  public final String outbound() {
    return kind + ".outbound";
  }

  public final Receiver receiver(Load load) throws Exception {
    return new Receiver(broker(), outbound(), load);
  }

  /** The usual way in. */
  public Way amqp() {
    return amqp(kind + ".intake");
  }

  public final Way amqp(String exchange) {
    return new Way(
        exchange,
        load -> {
          try (Producer producer = new Producer(broker(), exchange, kind == Kind.PLUGIN)) {
            if (load.perSecond() == 0) {
              producer.flood(load);
            } else {
              producer.pace(load, _ -> false);
            }
          }
        });
  }

  /** Sends a load and returns the seconds until all of it was stored. */
  public final double takeIn(Way way, Load load) throws Exception {
    long before = stored();
    long began = Time.micros();
    way.sender().send(load);
    Time.awaitCount("messages stored", load.count(), () -> stored() - before);
    return Time.secondsSince(began);
  }

  /** Waits for the work that follows the last arrival, so that a late copy would be seen. */
  public void settle() throws Exception {
    Thread.sleep(200);
  }

  /** How many messages it has accepted so far. */
  abstract long stored() throws Exception;

  public abstract long pid();

  @Override
  public abstract void close() throws IOException;
}
