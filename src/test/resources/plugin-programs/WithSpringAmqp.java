import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Exchange;
import org.springframework.amqp.core.ExchangeBuilder;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

class WithSpringAmqp {
  public static void main(String[] arguments) {
    var connections = new CachingConnectionFactory(URI.create(System.getenv("AMQP_URL")));
    var admin = new RabbitAdmin(connections);
    var rabbit = new RabbitTemplate(connections);
    Queue queue = new Queue("spring");
    admin.declareQueue(queue);
    Map<String, Long> sent = new HashMap<>();
    for (String type : List.of("direct", "topic", "fanout", "headers")) {
      Exchange exchange = new ExchangeBuilder("spring." + type, type).delayed().build();
      admin.declareExchange(exchange);
      String key = type.equals("topic") ? "job.*" : "job.mail";
      admin.declareBinding(BindingBuilder.bind(queue).to(exchange).with(key).and(Map.of("job", "mail")));
      var message = new Message("hello".getBytes());
      message.getMessageProperties().setHeader("job", "mail");
      message.getMessageProperties().setDelayLong(1000L);
      sent.put(exchange.getName(), System.currentTimeMillis());
      rabbit.send(exchange.getName(), "job.mail", message);
    }

    while (!sent.isEmpty()) {
      String exchange = rabbit.receive(queue.getName(), -1).getMessageProperties().getReceivedExchange();
      System.out.println(exchange + " after " + (System.currentTimeMillis() - sent.remove(exchange)) + " ms");
    }
    connections.destroy();
  }
}
