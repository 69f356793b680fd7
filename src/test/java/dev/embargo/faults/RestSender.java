package dev.embargo.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Sends single messages, batches and cancels, each again to the next replica until one answers. */
final class RestSender implements Sender {
  private record Reply(int status, JsonNode body, boolean resent) {}

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int BATCHES_PER_REPLICA = 30;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Site site;
  private final String trial;
  private final Findings findings;
  private int batches;
  private int replica;

  RestSender(Site site, String trial, Findings findings) {
    this.site = site;
    this.trial = trial;
    this.findings = findings;
  }

  @Override
  public List<Step> send(List<Step> steps) throws InterruptedException {
    replica += ++batches % BATCHES_PER_REPLICA == 0 ? 1 : 0;
    List<Step> acknowledged = new ArrayList<>();
    List<Step> messages = steps.stream().filter(step -> !step.cancel()).toList();
    Reply single = call("POST", "/messages", message(messages.get(0)));
    judge(messages.get(0), single.status(), single, acknowledged);
    List<Step> others = messages.subList(1, messages.size());
    Reply batch = call("POST", "/messages/batch", others.stream().map(this::message).toList());
    for (int i = 0; i < others.size(); i++) {
      int status = batch.body().path("items").path(i).path("status").asInt();
      judge(others.get(i), status, batch, acknowledged);
    }
    for (Step step : steps) {
      if (step.cancel() && cancel(step.item())) {
        acknowledged.add(step);
      }
    }
    return acknowledged;
  }

  private Map<String, Object> message(Step step) {
    Map<String, Object> fields = step.fields(trial);
    fields.put("payloadBase64", Base64.getEncoder().encodeToString(step.item().body()));
    if (step.item().kind.isKeyed()) {
      // A request that timed out may be committed after the ones that follow it.
      fields.put("version", step.item().number);
    }
    return fields;
  }

  private void judge(Step step, int status, Reply reply, List<Step> acknowledged) {
    Item item = step.item();
    item.resent = reply.resent();
    boolean refusalIsRight =
        (item.kind == Kind.INVALID && status == 400)
            || (status == 422 && System.currentTimeMillis() >= item.end());
    if (status == 200 || status == 201) {
      acknowledged.add(step);
    } else if (!refusalIsRight) {
      findings.add(Breach.WRONG_REPLY, status + " for " + item);
    }
  }

  private boolean cancel(Item item) throws InterruptedException {
    Reply reply = call("DELETE", "/keys/" + item.key(trial), null);
    boolean beforeStart = System.currentTimeMillis() < item.start;
    if (reply.status() == 200) {
      item.forbidden = beforeStart || !reply.body().path("mayHaveLeft").asBoolean();
    } else if (reply.status() != 409 || beforeStart) {
      findings.add(Breach.WRONG_REPLY, reply.status() + " for the cancel of " + item);
    }
    return reply.status() == 200;
  }

  private Reply call(String method, String path, Object body) throws InterruptedException {
    for (boolean resent = false; ; resent = true, replica++) {
      String url = site.replicas.get(replica % site.replicas.size()).url();
      try {
        HttpRequest request =
            HttpRequest.newBuilder(URI.create(url + "/api/v1" + path))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .method(
                    method,
                    body == null
                        ? HttpRequest.BodyPublishers.noBody()
                        : HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)))
                .build();
        HttpResponse<byte[]> response =
            client.send(request, HttpResponse.BodyHandlers.ofByteArray());
        if (response.statusCode() != 503) {
          return new Reply(response.statusCode(), JSON.readTree(response.body()), resent);
        }
      } catch (IOException noAnswer) {
        // As for a 503: the outcome is unknown, so the request goes again.
      }
      Thread.sleep(50);
    }
  }

  @Override
  public void close() {}
}
