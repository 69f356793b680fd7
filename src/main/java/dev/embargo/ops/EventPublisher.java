package dev.embargo.ops;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.loop.Loops;
import dev.embargo.message.State;
import dev.embargo.store.Database;
import dev.embargo.store.Ended;
import dev.embargo.store.OutcomeTable;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.rabbitmq.OutgoingRabbitMQMetadata;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;
import org.jspecify.annotations.Nullable;

/**
 * Tells the events exchange of messages that did not leave. Best effort: the table is the record.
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

  private final Emitter<String> emitter;
  private final Database database;
  private final ObjectMapper json;
  private final EndedQueue waiting = new EndedQueue();

  EventPublisher(
      @Channel("events") @OnOverflow(value = OnOverflow.Strategy.BUFFER, bufferSize = 16)
          Emitter<String> emitter,
      Database database,
      ObjectMapper json) {
    this.emitter = emitter;
    this.database = database;
    this.json = json;
  }

  void ended(@Observes Ended ended) {
    if (NOTICED.contains(ended.state())) {
      waiting.offer(ended);
    }
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start("notices", () -> sendWaiting(loops));
  }

  private void sendWaiting(Loops loops) throws InterruptedException {
    for (Ended ended : waiting.take(MOST_PER_NOTICE, IDLE_WAIT)) {
      if (!awaitConnector(loops)) {
        return;
      }
      send(ended.state(), ended.ids());
    }
  }

  private boolean awaitConnector(Loops loops) {
    for (int waits = 0; waits < 40 && !emitter.hasRequests() && !loops.isStopping(); waits++) {
      loops.pause(IDLE_WAIT);
    }
    return emitter.hasRequests() && !emitter.isCancelled();
  }

  private void send(State state, long[] ids) {
    List<Item> items =
        database.statements(tx -> OutcomeTable.describe(tx, ids, state)).stream()
            .map(
                ended ->
                    new Item(
                        Long.toString(ended.id()),
                        ended.messageId(),
                        ended.destination().exchange(),
                        ended.destination().routingKey(),
                        ended.key(),
                        ended.tenant().isEmpty() ? null : ended.tenant(),
                        ended.reason(),
                        ended.field()))
            .toList();
    try {
      if (!items.isEmpty()) {
        emitter.send(
            Message.of(json.writeValueAsString(new Notice(state.label(), items)))
                .addMetadata(
                    OutgoingRabbitMQMetadata.builder()
                        .withRoutingKey("message." + state.label())
                        .withContentType("application/json")
                        .withDeliveryMode(2)
                        .build()));
      }
    } catch (JsonProcessingException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}
