package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.embargo.format.Line;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;

/** Sends lines to the import in pieces, in their order, and keeps count. */
final class Uploader {
  /** The lines of a piece by what became of them. Only a dry run lists those that are present. */
  record Sent(Set<Long> refused, Set<Long> present) {
    boolean isHeld(long number) {
      return !refused.contains(number);
    }

    boolean wasPresent(long number) {
      return present.contains(number);
    }
  }

  /** The largest body that a service can be set to take, in Base64. */
  static final int LONGEST_LINE = 700 << 20;

  /** Fewer than the problems that a reply lists, so that every bad line is named. */
  static final int PIECE_LINES = 5_000;

  static final int PIECE_BYTES = 4 << 20;

  /** Long enough for a replica to restart or a database to fail over. */
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Service service;
  private final Terminal terminal;
  private final Map<String, String> query;
  private long sent;
  private long imported;
  private long present;
  private long refused;

  Uploader(Service service, Terminal terminal, Map<String, String> query) {
    this.service = service;
    this.terminal = terminal;
    this.query = new HashMap<>(query);
    this.query.put("attempt", UUID.randomUUID().toString());
  }

  void send(List<Line> piece) {
    send(piece, Uploader::place);
  }

  /**
   * Returns once the service has answered for every line, which it does after its commit.
   *
   * @param places names a line by its number, for a person
   */
  Sent send(List<Line> piece, LongFunction<String> places) {
    if (piece.isEmpty()) {
      return new Sent(Set.of(), Set.of());
    }
    ByteArrayOutputStream body =
        new ByteArrayOutputStream(piece.stream().mapToInt(line -> line.bytes().length + 1).sum());
    for (Line line : piece) {
      body.writeBytes(line.bytes());
      body.write('\n');
    }
    long first = sent + 1;
    query.put("firstLine", Long.toString(first));
    JsonNode reply = post(body.toByteArray());
    sent += piece.size();
    imported += reply.path("imported").asLong();
    present += reply.path("present").asLong();
    Sent result = new Sent(new HashSet<>(), new HashSet<>());
    for (JsonNode item : reply.path("problems")) {
      long number = piece.get((int) (item.path("line").asLong() - first)).number();
      refuse(number, places.apply(number), item.path("problem"));
      result.refused().add(number);
    }
    for (JsonNode line : reply.path("presentLines")) {
      result.present().add(piece.get((int) (line.asLong() - first)).number());
    }
    long answered =
        reply.path("imported").asLong() + reply.path("present").asLong() + result.refused().size();
    if (answered != piece.size()) {
      throw Failure.incomplete(
          "%s answered for %d of %d lines.".formatted(service, answered, piece.size()));
    }
    terminal.progress(this::sum);
    return result;
  }

  /** A wrong address fails at once; only an import that is under way waits for the service. */
  private JsonNode post(byte[] body) {
    long began = System.nanoTime();
    for (int tries = 0; ; tries++) {
      try {
        return service.post("/import", query, body);
      } catch (Failure failure) {
        if (failure.exitCode() != Failure.INCOMPLETE || sent == 0) {
          throw failure;
        }
        if (System.nanoTime() - began > PATIENCE.toNanos()) {
          throw Failure.incomplete(
              "%s So far: %s. Run the same command again; it doubles nothing."
                  .formatted(failure.sentence(), sum()));
        }
        if (tries == 0) {
          terminal.note(failure.sentence() + " Trying again.");
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  void refuse(long number, String detail) {
    refuse(number, place(number), Json.object().put("detail", detail));
  }

  private static String place(long number) {
    return "Line " + number;
  }

  private void refuse(long number, String place, JsonNode problem) {
    refused++;
    if (terminal.json) {
      terminal.result(
          Json.object().put("line", number).put("place", place).set("problem", problem), List::of);
    } else {
      String value = problem.has("value") ? " It is: " + problem.path("value").asText() : "";
      terminal.note(place + ": " + problem.path("detail").asText() + value);
    }
  }

  boolean hasRefused() {
    return refused > 0;
  }

  ObjectNode counts() {
    return Json.object()
        .put("imported", imported)
        .put("present", present)
        .put("refused", refused)
        .put("dryRun", query.containsKey("dryRun"));
  }

  String sum() {
    return "%s %s, %s already there, %s refused"
        .formatted(
            Terminal.count(imported),
            query.containsKey("dryRun") ? "would be imported" : "imported",
            Terminal.count(present),
            Terminal.count(refused));
  }
}
