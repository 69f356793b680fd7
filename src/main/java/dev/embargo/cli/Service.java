package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The HTTP API of one deployment, through the JDK's older client, which starts far sooner. */
record Service(String url, @Nullable String token) {
  /** A record, and whether the call made it or found it there. */
  record Reply(JsonNode record, boolean isNew) {}

  private static final String PROBLEM_TYPE = "urn:embargo:problem:";
  private static final String NO_SUCH_MESSAGE = "There is no message";
  private static final int CONNECT_MILLIS = 5_000;
  private static final int SILENCE_MILLIS = 120_000;
  private static final int LONGEST_PROBLEM = 64 << 10;

  /** Text as a part of a path or of a query. */
  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path, Map<String, String> query) {
    return read(open("GET", path, query, null));
  }

  JsonNode post(String path, Map<String, String> query, byte[] body) {
    return read(open("POST", path, query, body));
  }

  Reply create(String path, byte[] body) {
    HttpURLConnection call = open("POST", path, Map.of(), body);
    return new Reply(read(call), status(call) == HttpURLConnection.HTTP_CREATED);
  }

  /** Empty only if Embargo itself says that it has no such message. */
  Optional<JsonNode> findMessage(String method, String path, Map<String, String> query) {
    HttpURLConnection call = open(method, path, query, null);
    if (status(call) != HttpURLConnection.HTTP_NOT_FOUND) {
      return Optional.of(read(call));
    }
    // Embargo has the same type of problem for a path that is no route of its own.
    if (detail(call).startsWith(NO_SUCH_MESSAGE)) {
      return Optional.empty();
    }
    throw notEmbargo(HttpURLConnection.HTTP_NOT_FOUND);
  }

  InputStream download(String path, Map<String, String> query) {
    try {
      return accepted(open("GET", path, query, null));
    } catch (IOException lost) {
      throw unreachable(lost);
    }
  }

  private HttpURLConnection open(
      String method, String path, Map<String, String> query, byte @Nullable [] body) {
    String parameters =
        query.entrySet().stream()
            .map(parameter -> encode(parameter.getKey()) + "=" + encode(parameter.getValue()))
            .collect(Collectors.joining("&", query.isEmpty() ? "" : "?", ""));
    try {
      var call =
          (HttpURLConnection)
              URI.create(url + "/api/v1" + path + parameters).toURL().openConnection();
      call.setRequestMethod(method);
      // The token is for this address alone.
      call.setInstanceFollowRedirects(false);
      call.setConnectTimeout(CONNECT_MILLIS);
      call.setReadTimeout(SILENCE_MILLIS);
      call.setRequestProperty("Accept", "*/*");
      if (token != null) {
        call.setRequestProperty("Authorization", "Bearer " + token);
      }
      if (body != null) {
        call.setRequestProperty("Content-Type", "application/json");
        call.setDoOutput(true);
        try (OutputStream out = call.getOutputStream()) {
          out.write(body);
        }
      }
      return call;
    } catch (IOException lost) {
      throw unreachable(lost);
    }
  }

  private JsonNode read(HttpURLConnection call) {
    try (InputStream reply = accepted(call)) {
      return Json.MAPPER.readTree(reply);
    } catch (JsonProcessingException notOurs) {
      throw Failure.wrongUse(url + " does not answer as Embargo does; check --url.");
    } catch (IOException lost) {
      throw unreachable(lost);
    }
  }

  private InputStream accepted(HttpURLConnection call) throws IOException {
    int status = status(call);
    if (status / 100 == 2) {
      return call.getInputStream();
    }
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      throw Failure.wrongUse(
          url
              + (token == null ? " needs a token" : " does not accept the token")
              + "; set EMBARGO_TOKEN, or give --token-file.");
    }
    String detail = detail(call);
    if (status >= HttpURLConnection.HTTP_INTERNAL_ERROR) {
      throw Failure.incomplete(url + " answered " + status + ". " + detail);
    }
    throw detail.isEmpty() ? notEmbargo(status) : Failure.refused(detail);
  }

  private int status(HttpURLConnection call) {
    try {
      return call.getResponseCode();
    } catch (IOException lost) {
      throw unreachable(lost);
    }
  }

  /** Empty unless the reply is one of Embargo's problems. */
  private String detail(HttpURLConnection call) {
    try (InputStream reply = call.getErrorStream()) {
      JsonNode problem =
          Json.tree(reply == null ? "" : new String(reply.readNBytes(LONGEST_PROBLEM), UTF_8));
      return problem.path("type").asText().startsWith(PROBLEM_TYPE)
          ? problem.path("detail").asText()
          : "";
    } catch (IOException lost) {
      throw unreachable(lost);
    }
  }

  private Failure notEmbargo(int status) {
    return Failure.wrongUse(
        url + " answered " + status + ", and not as Embargo does; check --url.");
  }

  private Failure unreachable(IOException cause) {
    return Failure.incomplete(
        "%s did not answer (%s: %s)."
            .formatted(url, cause.getClass().getSimpleName(), cause.getMessage()));
  }

  @Override
  public String toString() {
    return url;
  }
}
