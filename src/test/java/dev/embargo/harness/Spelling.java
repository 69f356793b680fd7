package dev.embargo.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A row of times.tsv, as a start or as an end. The zone is null where none is set. */
public record Spelling(String input, String zone, boolean isStart, String result) {
  private static final String TIMESTAMP = "AMQP timestamp ";
  private static final String REFUSED = "refused: ";

  public static List<Spelling> all() {
    return Unchecked.get(() -> Files.readAllLines(Path.of("src/test/resources/times.tsv"))).stream()
        .filter(line -> !line.startsWith("#"))
        .flatMap(line -> bothEnds(line.split("\t")))
        .toList();
  }

  private static Stream<Spelling> bothEnds(String[] row) {
    String zone = row[1].isEmpty() ? null : row[1];
    return Stream.of(
        new Spelling(row[0], zone, true, row[2]),
        new Spelling(row[0], zone, false, row[3].equals("=") ? row[2] : row[3]));
  }

  /** Whether the input is JSON as it stands. An AMQP timestamp has no JSON form. */
  public boolean isJson() {
    return !input.startsWith(TIMESTAMP);
  }

  public Object value() {
    if (!isJson()) {
      return Instant.ofEpochSecond(Long.parseLong(input.substring(TIMESTAMP.length())));
    }
    if (input.startsWith("\"")) {
      return input.substring(1, input.length() - 1);
    }
    if (input.equals("true")) {
      return true;
    }
    if (input.contains(".")) {
      return Double.valueOf(input);
    }
    return Long.valueOf(input);
  }

  public boolean isRefused() {
    return result.startsWith(REFUSED);
  }

  /** The words that a refusal must have, in order. */
  public List<String> cause() {
    return List.of(result.substring(REFUSED.length()).split(" ", -1));
  }

  /** The moment that it means, or null for no end. */
  public Instant moment() {
    return result.equals("no end") ? null : Instant.parse(result);
  }
}
