package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "list",
    description = "List messages: the newest first, or with --state scheduled the soonest.",
    footer = "%nExample:%n  embargo list --state scheduled --routing-key demo.hello")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ListCommand implements Callable<Integer> {
  private static final int LARGEST_PAGE = 1_000;
  private static final int MOST = 10_000;

  @Mixin Filters filters;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "COUNT",
      description = "How many at most. Default: ${DEFAULT-VALUE}.")
  int limit = 50;

  @Mixin Terminal terminal;
  @Mixin Services services;

  @Override
  public Integer call() {
    if (limit < 1 || limit > MOST) {
      throw Failure.wrongUse(
          "--limit must be from 1 to " + MOST + "; embargo export has no limit.");
    }
    Services.Answers<List<JsonNode>> answers = services.ask(terminal, this::firstRecords);
    List<JsonNode> records = new ArrayList<>();
    answers.values().forEach(records::addAll);
    if (answers.values().size() > 1) {
      records.sort(
          "scheduled".equalsIgnoreCase(filters.query().get("state"))
              ? byTime("visibleFrom")
              : byTime("acceptedAt").reversed());
    }
    if (!records.isEmpty()) {
      terminal.text(RecordText.HEADING);
    }
    records.stream()
        .limit(limit)
        .forEach(record -> terminal.result(record, () -> List.of(RecordText.row(record))));
    if (records.size() > limit) {
      terminal.note("There are more; raise --limit, or add a filter.");
    } else if (records.isEmpty() && answers.exitCode() == 0) {
      terminal.note("No message matches.");
    }
    return answers.exitCode();
  }

  /** One more than the limit if there are so many. A page can be empty before the end. */
  private List<JsonNode> firstRecords(Service service) {
    Map<String, String> query = filters.query();
    List<JsonNode> records = new ArrayList<>();
    while (records.size() <= limit) {
      query.put("limit", Integer.toString(Math.min(LARGEST_PAGE, limit + 1 - records.size())));
      JsonNode page = service.get("/messages", query);
      page.path("items").forEach(records::add);
      if (!page.hasNonNull("next")) {
        break;
      }
      query.put("cursor", page.path("next").asText());
    }
    return records;
  }

  private static Comparator<JsonNode> byTime(String field) {
    return Comparator.comparing(record -> Instant.parse(record.path(field).asText()));
  }
}
