package dev.embargo.faults;

import static dev.embargo.harness.Servers.erlang;
import static dev.embargo.harness.Servers.services;

import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.util.Map;
import java.util.function.Function;

/** What can happen to RabbitMQ, and on the way to it. */
final class BrokerFaults {
  static final Mishap KILL = Mishap.anyTime("broker-killed", 1, BrokerFaults::kill);
  static final Mishap LEADER_LOSS = Mishap.anyTime("leader-lost", 1, BrokerFaults::loseLeader);
  static final Mishap MEMORY_ALARM = Mishap.anyTime("memory-alarm", 1, BrokerFaults::memoryAlarm);
  static final Mishap DISK_ALARM = Mishap.anyTime("disk-alarm", 1, BrokerFaults::diskAlarm);
  static final Mishap CUT = Mishap.inTraffic("broker-link-cut", 1, BrokerFaults::cut);
  static final Mishap SILENCE = Mishap.inTraffic("broker-link-silent", 1, BrokerFaults::silence);
  static final Mishap OUTBOUND_DELETED =
      Mishap.anyTime("outbound-exchange-deleted", 1, BrokerFaults::deleteOutbound);
  static final Mishap INTAKE_EXCHANGE_DELETED =
      Mishap.inTraffic("intake-exchange-deleted", 0, BrokerFaults::deleteIntakeExchange);
  static final Mishap INTAKE_QUEUE_DELETED =
      Mishap.inTraffic("intake-queue-deleted", 0, BrokerFaults::deleteIntakeQueue);
  static final Mishap FULL_QUEUE = Mishap.anyTime("queue-full", 0, BrokerFaults::fillQueue);
  static final Mishap REVOKED = Mishap.anyTime("permission-revoked", 1, BrokerFaults::revoke);
  static final Mishap CONSUMER_CANCELLED =
      Mishap.inTraffic("consumer-cancelled", 1, BrokerFaults::cancelConsumers);

  private BrokerFaults() {}

  private static void kill(Scene scene) throws InterruptedException {
    services("kill", "rabbitmq");
    scene.lastAsBlackout(2_000);
    services("start", "rabbitmq");
  }

  private static void loseLeader(Scene scene) {
    String leader =
        erlang(
            """
            {ok, Q} = rabbit_amqqueue:lookup(rabbit_misc:r(<<"%s">>, queue, <<"embargo.intake">>)),
            {ok, [_, _, _], {_, Leader}} = ra:members(amqqueue:get_pid(Q)), Leader\
            """
                .formatted(scene.site.name));
    String node =
        Site.NODES.stream().filter(name -> leader.contains(name + "@")).findFirst().orElseThrow();
    services("kill", node);
    scene.awaitResumption();
    services("start", node);
  }

  private static void memoryAlarm(Scene scene) throws InterruptedException {
    try (Fault alarm = Servers.memoryAlarm()) {
      scene.lastAsBlackout(3_500);
    }
  }

  private static void diskAlarm(Scene scene) throws InterruptedException {
    setFreeDiskLimit(Long.MAX_VALUE, true);
    try {
      scene.lastAsBlackout(3_500);
    } finally {
      setFreeDiskLimit(50_000_000, false);
    }
  }

  private static void setFreeDiskLimit(long bytes, boolean alarm) {
    erlang("rabbit_disk_monitor:set_disk_free_limit(" + bytes + ")");
    Wait.until(
        "the disk alarm to follow its limit",
        () -> erlang("rabbit_alarm:get_alarms()").contains("disk") == alarm);
  }

  private static Replica busyReplica(Scene scene) {
    return scene.turn % 2 == 0
        ? scene.inMidRelease(replica -> replica)
        : scene.inMidIntake(replica -> replica);
  }

  private static void cut(Scene scene) throws InterruptedException {
    Replica victim = busyReplica(scene);
    Thread.sleep(scene.random.nextInt(10));
    scene.site.brokerLink(victim).cut();
  }

  private static void silence(Scene scene) {
    long since = System.currentTimeMillis();
    Function<Replica, Fault> silence = replica -> scene.site.brokerLink(replica).silence();
    try (Fault silent =
        scene.turn % 2 == 0 ? scene.inMidIntake(silence) : scene.inMidRelease(silence)) {
      scene.awaitResumption();
      scene.arrivals.standstillEnds(since);
    }
  }

  /** The service declares it again. Until the consumer binds anew, every publish is returned. */
  private static void deleteOutbound(Scene scene) throws InterruptedException {
    Broker broker = scene.site.broker;
    broker.onChannel(channel -> channel.exchangeDelete(Broker.OUTBOUND));
    Wait.until("the outbound exchange", () -> broker.hasExchange(Broker.OUTBOUND));
    scene.last(500);
    Sink.bind(scene.site);
  }

  private static void deleteIntakeExchange(Scene scene) {
    scene.site.broker.onChannel(channel -> channel.exchangeDelete(Broker.INTAKE));
  }

  /** A queue takes what it holds with it, which no consumer can prevent. So it is emptied first. */
  private static void deleteIntakeQueue(Scene scene) {
    try (Fault pause = scene.load.pause()) {
      Item last = scene.load.lastProbe(Way.AMQP);
      Wait.until("an empty intake queue", () -> last.arrivedAs != 0);
      scene.site.broker.onChannel(channel -> channel.queueDelete(Broker.INTAKE));
    }
  }

  /** A second queue on one destination refuses what the sink takes. */
  private static void fillQueue(Scene scene) throws InterruptedException {
    Broker broker = scene.site.broker;
    Map<String, Object> small = Map.of("x-max-length", 5, "x-overflow", "reject-publish");
    broker.onChannel(channel -> {
      channel.queueDeclare("full", true, false, false, small);
      return channel.queueBind("full", Broker.OUTBOUND, "ordered.*");
    });
    Wait.until(
        "a refusal", () -> scene.site.number("select count(*) from timer where attempts > 0") > 0);
    scene.last(400);
    broker.onChannel(channel -> channel.queueDelete("full"));
  }

  /**
   * In turn the right to write, to read, and both. A channel remembers its rights, hence the cut.
   */
  private static void revoke(Scene scene) throws InterruptedException {
    Site site = scene.site;
    site.permit(scene.turn % 3 == 1 ? ".*" : "^$", scene.turn % 3 == 0 ? ".*" : "^$");
    site.replicas.forEach(replica -> site.brokerLink(replica).cut());
    scene.last(1_200);
    site.permit(".*", ".*");
  }

  /** The broker does this when a queue is deleted or moves; here every reader is only told so. */
  private static void cancelConsumers(Scene scene) {
    erlang(
        """
        [_ | _] = [rabbit_channel:send_command(proplists:get_value(channel_pid, C),
                                    {'basic.cancel', proplists:get_value(consumer_tag, C), true})
         || C <- rabbit_amqqueue:consumers_all(<<"%s">>),
            element(4, proplists:get_value(queue_name, C)) =:= <<"embargo.intake">>]\
        """
            .formatted(scene.site.name));
  }
}
