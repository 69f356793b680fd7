package dev.embargo.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.broker.BrokerHosts;
import dev.embargo.broker.EventSender;
import dev.embargo.loop.Loops;
import dev.embargo.message.Names;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import dev.embargo.store.messages.Ended;
import dev.embargo.store.messages.OutcomeTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells each virtual host's events exchange of messages that did not leave. Best effort: the table
 * is the record.
 */
@Singleton
final class EventPublisher {
  /** One message in a notice: what names it and why it ended, and nothing of its content. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Item(
      String id,
      String messageId,
      String exchange,
      String routingKey,
      @Nullable String key,
      @Nullable String tenant,
      @Nullable String reason,
      @Nullable String field) {}

  record Notice(String state, List<Item> messages) {}

  private static final Set<State> NOTICED =
      EnumSet.of(State.EXPIRED, State.FAILED, State.REJECTED, State.CANCELLED);
  private static final int MOST_PER_NOTICE = 500;
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  private final Map<VirtualHost, EventSender> senders = new HashMap<>();
  private final Database database;
  private final ObjectMapper json;
  private final EndedQueue waiting = new EndedQueue();

  EventPublisher(BrokerHosts hosts, Names names, Database database, ObjectMapper json) {
    hosts.all().forEach(host -> senders.put(host.vhost(), new EventSender(host, names)));
    this.database = database;
    this.json = json;
  }

  void ended(@Observes Ended ended) {
    if (NOTICED.contains(ended.state())) {
      waiting.offer(ended);
    }
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start("notices", this::sendWaiting, () -> senders.values().forEach(EventSender::close));
  }

  private void sendWaiting() throws InterruptedException {
    for (Ended ended : waiting.take(MOST_PER_NOTICE, IDLE_WAIT)) {
      Map<VirtualHost, List<Item>> byHost =
          database.statements(tx -> OutcomeTable.describe(tx, ended.ids(), ended.state())).stream()
              .collect(
                  Collectors.groupingBy(
                      OutcomeTable.Summary::vhost,
                      Collectors.mapping(EventPublisher::item, Collectors.toList())));
      for (Map.Entry<VirtualHost, EventSender> sender : senders.entrySet()) {
        List<Item> items = byHost.get(sender.getKey());
        if (items != null) {
          sender
              .getValue()
              .send(
                  "message." + ended.state().label(),
                  json.valueToTree(new Notice(ended.state().label(), items))
                      .toString()
                      .getBytes(UTF_8));
        }
      }
    }
  }

  private static Item item(OutcomeTable.Summary ended) {
    return new Item(
        Long.toString(ended.id()),
        ended.messageId(),
        ended.destination().exchange(),
        ended.destination().routingKey(),
        ended.key(),
        ended.tenant().isEmpty() ? null : ended.tenant(),
        ended.reason(),
        ended.field());
  }
}
