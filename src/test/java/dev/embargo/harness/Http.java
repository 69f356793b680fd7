package dev.embargo.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;

/** Calls under /api/v1 on kept connections, for tests that make too many for {@link Api}. */
public record Http(String url, String token) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Reply(int status, JsonNode body, String etag) {
    /** Checks the status and gives the body. */
    public JsonNode expect(int expected) {
      assertThat(status).as("status of %.2000s", body).isEqualTo(expected);
      return body;
    }
  }

  public Http(String url) {
    this(url, null);
  }

  /** The same calls with a bearer token. */
  public Http with(String bearer) {
    return new Http(url, bearer);
  }

  public Reply get(String path) {
    return send("GET", path, null);
  }

  public Reply post(String path) {
    return send("POST", path, null);
  }

  public Reply post(String path, Object body) {
    return send("POST", path, body);
  }

  public Reply put(String path, Object body) {
    return send("PUT", path, body);
  }

  public Reply patch(String path, Object body, String... headers) {
    return send("PATCH", path, body, headers);
  }

  public Reply delete(String path) {
    return send("DELETE", path, null);
  }

  /** Schedules a new message and returns its id. */
  public String schedule(Object message) {
    return post("/messages", message).expect(201).required("id").asText();
  }

  public String state(String id) {
    return get("/messages/" + id).expect(200).required("state").asText();
  }

  public Reply send(String method, String path, Object body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + "/api/v1" + path)).timeout(Wait.PATIENCE);
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    if (headers.length > 0) {
      request.headers(headers);
    }
    return Unchecked.get(() -> {
      if (body == null) {
        request.method(method, BodyPublishers.noBody());
      } else {
        request.header("Content-Type", "application/json");
        request.method(method, BodyPublishers.ofByteArray(Api.JSON.writeValueAsBytes(body)));
      }
      HttpResponse<byte[]> response = CLIENT.send(request.build(), BodyHandlers.ofByteArray());
      return new Reply(
          response.statusCode(),
          Api.JSON.readTree(response.body()),
          response.headers().firstValue("ETag").orElse(null));
    });
  }
}
