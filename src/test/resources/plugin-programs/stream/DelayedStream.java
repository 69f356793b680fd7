import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

@EnableAutoConfiguration
public class DelayedStream {
  static final List<String> TYPES = List.of("direct", "topic", "fanout", "headers");
  static final Map<Object, Long> sent = new ConcurrentHashMap<>();
  static final CountDownLatch received = new CountDownLatch(TYPES.size());

  @Bean Consumer<Message<String>> direct() { return DelayedStream::receive; }
  @Bean Consumer<Message<String>> topic() { return DelayedStream::receive; }
  @Bean Consumer<Message<String>> fanout() { return DelayedStream::receive; }
  @Bean Consumer<Message<String>> headers() { return DelayedStream::receive; }

  static void receive(Message<String> message) {
    Object exchange = message.getHeaders().get("amqp_receivedExchange");
    System.out.println(exchange + " after " + (System.currentTimeMillis() - sent.get(exchange)) + " ms");
    received.countDown();
  }

  public static void main(String[] arguments) throws InterruptedException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("spring.rabbitmq.addresses", System.getenv("AMQP_URL"));
    settings.put("spring.cloud.function.definition", String.join(";", TYPES));
    for (String type : TYPES) {
      String consumer = "spring.cloud.stream.rabbit.bindings." + type + "-in-0.consumer.";
      String producer = "spring.cloud.stream.rabbit.bindings." + type + "-out.producer.";
      settings.put("spring.cloud.stream.bindings." + type + "-in-0.destination", "stream." + type);
      settings.put("spring.cloud.stream.bindings." + type + "-in-0.group", "workers");
      settings.put("spring.cloud.stream.bindings." + type + "-out.destination", "stream." + type);
      for (String side : List.of(consumer, producer)) {
        settings.put(side + "delayed-exchange", "true");
        settings.put(side + "exchange-type", type);
      }
      settings.put(consumer + "binding-routing-key", type.equals("topic") ? "job.*" : "job.mail");
      settings.put(consumer + "queue-binding-arguments.job", "mail");
      settings.put(producer + "routing-key-expression", "'job.mail'");
      settings.put(producer + "delay-expression", "1000");
    }

    // Spring finds classes through this loader, and a source file has one of its own.
    Thread.currentThread().setContextClassLoader(DelayedStream.class.getClassLoader());
    var application = new SpringApplicationBuilder(DelayedStream.class).web(WebApplicationType.NONE);
    try (var context = application.properties(settings).run()) {
      for (String type : TYPES) {
        sent.put("stream." + type, System.currentTimeMillis());
        var message = MessageBuilder.withPayload("hello").setHeader("job", "mail").build();
        context.getBean(StreamBridge.class).send(type + "-out", message);
      }
      received.await();
    }
    System.exit(0);
  }
}
