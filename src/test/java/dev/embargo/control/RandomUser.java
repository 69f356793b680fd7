package dev.embargo.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.control.Model.Message;
import dev.embargo.control.Model.Sent;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Hours;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Does one random thing after another to the service and to the model, and compares the replies.
 */
final class RandomUser {
  final String name;
  final List<String> tenants;
  final Model model;
  final Inbox inbox;
  final Translator translator;
  final List<String> diary = new ArrayList<>();

  private final List<String> routes;
  private final List<Sent> sentBefore = new ArrayList<>();
  private final Map<String, List<String>> routesByRule = new LinkedHashMap<>();
  private final Set<String> pausedRules = new HashSet<>();
  private final Set<String> closedRules = new HashSet<>();
  private final Random random;
  private final Http http;
  private final Broker broker;

  RandomUser(long seed, Sandbox sandbox) {
    name = "seed" + seed;
    tenants = List.of(name + "-north", name + "-south");
    routes = List.of(name + ".a", name + ".b", "unbound." + name);
    routes.forEach(route -> routesByRule.put(route, List.of(route)));
    routesByRule.put(name + ".*", routes.subList(0, 2));
    routesByRule.put("%23." + name + ".a", routes.subList(0, 1));
    routesByRule.put("*." + name + ".%23", routes.subList(2, 3));
    model = new Model(routes.get(2));
    translator = new Translator(name, Wait.inSeconds(0));
    random = new Random(seed);
    http = sandbox.http();
    broker = sandbox.broker();
    inbox = broker.inbox(name + ".*");
  }

  void act() {
    switch (model.messages.isEmpty() ? 0 : random.nextInt(27)) {
      case 0, 1, 2, 3 -> schedule();
      case 4 -> scheduleBatch();
      case 5, 6, 7 -> publish();
      case 8 -> cancel(anyMessage("scheduled", "delivered"));
      case 9 -> cancelKey();
      case 10, 11 -> editWindow(anyMessage("scheduled", "rejected", "expired"));
      case 12 -> editContent(anyMessage("scheduled", "failed"));
      case 13, 14 -> retry(anyMessage("failed", "rejected", "expired"));
      case 15 -> release(anyMessage("scheduled"));
      case 16, 17, 18 -> actInBulk();
      case 19 -> restore(anyMessage("cancelled"));
      case 20, 21 -> replay(anyMessage("delivered"));
      case 24, 25, 26 -> turnDown();
      case 22 -> shift();
      default -> changeRule();
    }
    model.releaseWhatIsDue();
  }

  private void schedule() {
    Sent sent = anySent();
    boolean keep = keeps(sent);
    compare(
        "post " + sent + " keep " + keep,
        http.post("/messages", translator.rest(sent, keep)).status(),
        model.schedule(sent, keep, false));
  }

  private void scheduleBatch() {
    List<RestMessage> batch = new ArrayList<>();
    List<Integer> expected = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Sent sent = anySent();
      boolean keep = keeps(sent);
      batch.add(translator.rest(sent, keep));
      expected.add(model.schedule(sent, keep, false));
    }
    List<Integer> statuses = new ArrayList<>();
    http.post("/messages/batch", batch)
        .expect(200)
        .required("items")
        .forEach(item -> statuses.add(item.required("status").asInt()));
    compare("post " + batch, statuses, expected);
  }

  /**
   * An unreadable message goes last: its record shows that the instruction before has been read.
   */
  private void publish() {
    Sent sent = anySent();
    AmqpMessage instruction;
    if (sent.key() != null && random.nextInt(3) == 0) {
      diary.add("publish a cancel like " + sent);
      instruction =
          AmqpMessage.to("cancel")
              .header("x-tenant", sent.tenant())
              .header("x-schedule-cancel", sent.key())
              .header("x-schedule-version", sent.version());
      model.cancelKey(sent.tenant(), sent.key(), sent.version());
    } else if (sent.key() != null && random.nextInt(3) == 0) {
      boolean readable = random.nextBoolean();
      Sent bad =
          new Sent(
              sent.tenant(),
              "bad" + diary.size(),
              sent.route(),
              sent.key(),
              null,
              oneOf(-2, 1, 3),
              null,
              "bad",
              null,
              false);
      diary.add("publish an invalid " + bad + " readable " + readable);
      instruction =
          translator.amqp(bad).header(readable ? "x-schedule-conflict" : "x-delay", "soon");
      model.reject(bad, readable ? bad.start() : Model.UNREADABLE);
    } else {
      boolean keep = keeps(sent);
      diary.add("publish " + sent + " keep " + keep);
      instruction = translator.amqp(sent).header("x-schedule-conflict", keep ? "keep" : null);
      model.schedule(sent, keep, true);
    }
    Sent last =
        new Sent(
            sent.tenant(),
            "unreadable" + diary.size(),
            sent.route(),
            null,
            null,
            null,
            null,
            "mended",
            null,
            false);
    model.reject(last, null);
    broker.publish(instruction, translator.amqp(last).header("x-delay", "soon"));
  }

  private void cancel(Message message) {
    compare("cancel " + message.view(), http.delete(path(message)).status(), model.cancel(message));
  }

  private void cancelKey() {
    String tenant = oneOf(tenants);
    String key = anyKey();
    compare(
        "cancel " + key + " of " + tenant,
        http.delete("/keys/" + key + "?tenant=" + tenant).status(),
        model.cancelKey(tenant, key, null));
  }

  private void editWindow(Message message) {
    Integer start = random.nextBoolean() ? oneOf(-2, 1, 2, 3) : null;
    Integer end = start == null ? oneOf(-1, 2, 4, Model.NEVER) : null;
    Map<String, Instant> edit =
        start == null
            ? Collections.singletonMap("visibleTo", translator.time(end))
            : Map.of("visibleFrom", translator.time(start));
    compare(
        "edit " + message.view() + " to " + start + ", " + end,
        http.patch(path(message), edit).status(),
        model.editWindow(message, start, end));
  }

  private void editContent(Message message) {
    String route = oneOf(routes);
    String body = "edit" + diary.size();
    compare(
        "edit " + message.view() + " to " + route,
        http.patch(path(message), RestMessage.to(route).body(body)).status(),
        model.editContent(message, route, body));
  }

  private void retry(Message message) {
    compare(
        "retry " + message.view(),
        http.post(path(message) + "/retry").status(),
        model.retry(message));
  }

  private void restore(Message message) {
    compare(
        "restore " + message.view(),
        http.post(path(message) + "/restore").status(),
        model.restore(message));
  }

  private void replay(Message message) {
    boolean toQueue = random.nextInt(3) == 0;
    compare(
        "replay " + message.view() + " to the queue " + toQueue,
        http.post(path(message) + "/replay", toQueue ? Map.of("queue", inbox.queue()) : null)
            .status(),
        model.replay(message, toQueue));
  }

  /** Publishes a delivery as the broker does once its consumer has rejected it. */
  private void turnDown() {
    List<Message> delivered = model.where(m -> m.is("delivered") && !m.turnedDown);
    if (delivered.isEmpty()) {
      return;
    }
    Message message = delivered.getLast();
    diary.add("turn down " + message.view());
    Supplier<Optional<Arrival>> find =
        () ->
            inbox.arrivals().stream()
                .filter(one -> message.id.equals(one.header("x-embargo-id")))
                .findFirst();
    Wait.until("the delivery", () -> find.get().isPresent());
    Arrival arrival = find.get().orElseThrow();
    Map<String, Object> death =
        Map.of(
            "queue",
            inbox.queue(),
            "reason",
            "rejected",
            "exchange",
            arrival.exchange(),
            "routing-keys",
            List.of(arrival.routingKey()));
    broker.publish(
        AmqpMessage.copyOf(arrival)
            .via("amq.fanout")
            .properties(properties -> properties.expiration(null))
            .header("x-tenant", message.sent.tenant())
            .header("x-death", List.of(death)));
    model.turnDown(message);
  }

  /** Only later, and only what is not due, since the model's now is not an exact hour. */
  private void shift() {
    String tenant = oneOf(tenants);
    int hours = oneOf(1, 2);
    Map<String, Object> request =
        Map.of(
            "filter",
            Map.of("tenant", tenant, "dueAfter", translator.time(Model.NOW).plusSeconds(1800)),
            "shift",
            hours + "h",
            "actionId",
            "shift" + diary.size());
    int moved = 0;
    for (Message message :
        model.where(
            m -> m.sent.tenant().equals(tenant) && m.is("scheduled") && m.start > Model.NOW)) {
      moved += model.shift(message, hours) ? 1 : 0;
    }
    compare(
        "shift " + request,
        http.post("/messages/reschedule", request).expect(200).required("changed").asInt(),
        moved);
    compare(
        "and again",
        http.post("/messages/reschedule", request).expect(200).required("changed").asInt(),
        0);
  }

  private void release(Message message) {
    compare(
        "release " + message.view(),
        http.post(path(message) + "/release").status(),
        model.release(message));
  }

  private void actInBulk() {
    String action = oneOf("cancel", "retry", "reschedule");
    String tenant = oneOf(tenants);
    String route = random.nextBoolean() ? oneOf(routes) : null;
    boolean dryRun = random.nextInt(5) == 0;
    int start = oneOf(-2, 1, 2, 3);
    Map<String, Object> request = new HashMap<>();
    request.put("dryRun", dryRun);
    request.put(
        "filter",
        route == null
            ? Map.of("tenant", tenant, "keyPrefix", "k")
            : Map.of("tenant", tenant, "routingKey", route));
    if (action.equals("reschedule")) {
      request.put("visibleFrom", translator.time(start));
    }
    List<Message> matching =
        model.where(m ->
            m.sent.tenant().equals(tenant)
                && (route == null ? m.sent.key() != null : m.route.equals(route))
                && (action.equals("retry") ? m.is("failed", "rejected") : m.is("scheduled")));
    if (action.equals("retry")
        && matching.stream().anyMatch(m -> m.sent.key() != null && m.is("rejected"))) {
      return;
    }
    int changed = 0;
    for (Message message : dryRun ? List.<Message>of() : matching) {
      int status =
          switch (action) {
            case "cancel" -> model.cancel(message);
            case "retry" -> model.retry(message);
            default -> message.start == start ? 304 : model.editWindow(message, start, null);
          };
      changed += status == 200 ? 1 : 0;
    }
    JsonNode report = http.post("/messages/" + action, request).expect(200);
    compare(
        action + " " + request,
        report.required(dryRun ? "matched" : "changed").asInt(),
        dryRun
            ? (int)
                matching.stream()
                    .filter(m -> !action.equals("reschedule") || m.start != start)
                    .count()
            : changed);
  }

  /** Lifts a pause or closed hours more often than not, so that messages go on leaving. */
  private void changeRule() {
    boolean ofHours = random.nextBoolean();
    Set<String> holding = ofHours ? closedRules : pausedRules;
    String rule =
        oneOf(
            List.copyOf(
                holding.isEmpty() || random.nextInt(3) == 0 ? routesByRule.keySet() : holding));
    boolean hold = holding.add(rule) || !holding.remove(rule);
    Instant later = Wait.inSeconds(3600);
    Instant earlier = Wait.inSeconds(-3600);
    Map<String, ?> change =
        ofHours
            ? Hours.between(hold ? later : earlier, hold ? earlier : later)
            : hold && random.nextBoolean()
                ? Map.of("paused", true, "until", later)
                : Map.of("paused", hold);
    compare(
        "set " + rule + " to " + change,
        http.patch("/destinations?routingKey=" + rule, change).status(),
        200);
    model.paused.clear();
    Stream.concat(pausedRules.stream(), closedRules.stream())
        .map(routesByRule::get)
        .forEach(model.paused::addAll);
  }

  private void compare(String action, Object actual, Object expected) {
    diary.add(action);
    assertThat(actual).as(() -> String.join("\n", diary)).isEqualTo(expected);
  }

  private Sent anySent() {
    if (!sentBefore.isEmpty() && random.nextInt(4) == 0) {
      return oneOf(sentBefore.subList(Math.max(0, sentBefore.size() - 6), sentBefore.size()));
    }
    String key = random.nextInt(4) == 0 ? null : anyKey();
    Long version =
        key == null || random.nextBoolean()
            ? null
            : Long.valueOf(diary.size() / 20L + random.nextInt(3));
    Integer start = oneOf(null, null, -2, 1, 2, 3);
    Integer end = oneOf(null, null, null, -1, 2, 4);
    Sent sent =
        new Sent(
            oneOf(tenants),
            "m" + random.nextInt(5),
            oneOf(routes),
            key,
            version,
            start,
            start != null && end != null && end <= start ? null : end,
            "body" + random.nextInt(3),
            oneOf(null, null, null, 0, -5),
            random.nextInt(4) == 0);
    sentBefore.add(sent);
    return sent;
  }

  private boolean keeps(Sent sent) {
    return sent.key() != null && random.nextInt(5) == 0;
  }

  /** A few at a time, so that instructions meet, and new ones as the run goes on. */
  private String anyKey() {
    return "k" + (diary.size() / 30 + random.nextInt(2));
  }

  /** Mostly one in a state that the operation is meant for. */
  private Message anyMessage(String... states) {
    // The mending of what was rejected under a key is left to CorrectionsIT.
    List<Message> all =
        model.where(message -> message.sent.key() == null || !message.is("rejected"));
    List<Message> suitable = all.stream().filter(message -> message.is(states)).toList();
    return oneOf(suitable.isEmpty() || random.nextInt(5) == 0 ? all : suitable);
  }

  private static String path(Message message) {
    return "/messages/" + message.id;
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
