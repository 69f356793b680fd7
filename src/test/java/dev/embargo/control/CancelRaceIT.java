package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CancelRaceIT {
  private static final int RACES = 10_000;
  private static final int CLIENTS = 4;
  private static final int PER_BATCH = 25;

  private enum Answer {
    NEVER_LEFT,
    MAY_HAVE_LEFT,
    TOO_LATE
  }

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Map<String, Answer> answers = new ConcurrentHashMap<>();

  @Test
  void aCancelThatRacesTheReleaseNeverAnswersUntruthfully() throws Exception {
    Inbox inbox = sandbox.broker().inbox("race");
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    try {
      for (Future<Object> client :
          clients.invokeAll(Collections.nCopies(CLIENTS, Executors.callable(this::race)))) {
        client.get();
      }
    } finally {
      clients.shutdownNow();
    }
    Wait.until("nothing to be scheduled", () -> count("scheduled") == 0);
    String last = sandbox.http().schedule(RestMessage.to("race").id("last"));
    inbox.await("last");
    sandbox.api().await(last, "delivered");

    List<String> arrived =
        inbox.arrivals().stream().map(arrival -> (String) arrival.header("x-embargo-id")).toList();
    Set<String> left = Set.copyOf(arrived);
    assertThat(answers).hasSize(RACES);
    assertThat(left).as("messages that left, against copies").hasSameSizeAs(arrived);
    assertThat(answered(Answer.NEVER_LEFT)).isNotEmpty().noneMatch(left::contains);
    assertThat(answered(Answer.TOO_LATE)).isNotEmpty().allMatch(left::contains);
    assertThat(count("delivered")).isEqualTo(answered(Answer.TOO_LATE).size() + 1);
    assertThat(count("cancelled")).isEqualTo(RACES - answered(Answer.TOO_LATE).size());
  }

  /** Spaces the starts so that a third of the cancels come before them, at any speed of machine. */
  private void race() {
    double secondsEach = 0.005;
    for (int done = 0; done < RACES / CLIENTS; done += PER_BATCH) {
      List<RestMessage> batch = new ArrayList<>();
      List<String> keys = new ArrayList<>();
      for (int i = 0; i < PER_BATCH; i++) {
        keys.add(i % 4 == 0 ? UUID.randomUUID().toString() : null);
        batch.add(
            RestMessage.to("race").key(keys.get(i)).visibleFrom(inSeconds((i + 2) * secondsEach)));
      }
      JsonNode items = sandbox.http().post("/messages/batch", batch).expect(200).required("items");
      for (int i = 0; i < PER_BATCH; i++) {
        String id = items.get(i).required("id").asText();
        Answer answer = cancel(keys.get(i) == null ? "/messages/" + id : "/keys/" + keys.get(i));
        answers.put(id, answer);
        secondsEach *= answer == Answer.NEVER_LEFT ? 0.99 : 1.005;
      }
    }
  }

  private static Answer cancel(String path) {
    Http.Reply reply = sandbox.http().delete(path);
    if (reply.status() == 409) {
      return Answer.TOO_LATE;
    }
    return reply.expect(200).required("mayHaveLeft").asBoolean()
        ? Answer.MAY_HAVE_LEFT
        : Answer.NEVER_LEFT;
  }

  private List<String> answered(Answer answer) {
    return answers.keySet().stream().filter(id -> answers.get(id) == answer).toList();
  }

  private static int count(String state) {
    return sandbox.http().get("/stats").expect(200).required("counts").required(state).asInt();
  }
}
