import java.net.URI;
import java.util.UUID;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

class Remind {
  public static void main(String[] arguments) {
    var connections = new CachingConnectionFactory(URI.create(System.getenv("AMQP_URL")));
    connections.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.SIMPLE);
    var admin = new RabbitAdmin(connections);
    Queue queue = admin.declareQueue();
    var outbound = new TopicExchange("embargo.outbound");
    admin.declareBinding(BindingBuilder.bind(queue).to(outbound).with("reminder.spring"));

    var message = new Message("cart 81".getBytes());
    message.getMessageProperties().setMessageId(UUID.randomUUID().toString());
    message.getMessageProperties().setDelayLong(1500L);
    var rabbit = new RabbitTemplate(connections);
    rabbit.invoke(
        channel -> {
          channel.send("embargo.intake", "reminder.spring", message);
          channel.waitForConfirmsOrDie(30_000);
          return null;
        });

    Message received = rabbit.receive(queue.getName(), -1);
    long delay = received.getMessageProperties().getReceivedDelayLong();
    System.out.println(new String(received.getBody()) + " after " + delay + " ms");
    connections.destroy();
  }
}
