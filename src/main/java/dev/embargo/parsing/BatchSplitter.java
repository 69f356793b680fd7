package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.embargo.config.Limits;
import dev.embargo.message.Refusal;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Cuts a batch into its messages, so that each can be read, and refused, by itself. */
@Singleton
public final class BatchSplitter {
  private final Limits limits;
  private final SliceParsers parsers;

  BatchSplitter(Limits limits) {
    this.limits = limits;
    this.parsers = new SliceParsers(limits);
  }

  /** The items of a JSON array, or the lines of JSON Lines that are not blank. */
  public List<JsonSlice> split(JsonSlice batch) {
    List<JsonSlice> items = new ArrayList<>();
    Consumer<JsonSlice> add =
        item -> {
          if (items.size() == limits.batchMessages()) {
            throw Refusal.tooLarge("batch", limits.batchMessages(), "messages", "batch-messages");
          }
          items.add(item);
        };
    JsonErrors.refuseComment(batch);
    if (batch.opensWith('[')) {
      splitArray(batch, add);
    } else {
      splitLines(batch, add);
    }
    return items;
  }

  private void splitArray(JsonSlice batch, Consumer<JsonSlice> add) {
    try (JsonParser parser = parsers.open(batch)) {
      parser.nextToken();
      for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; ) {
        JsonSlice rest = batch.fromToken(parser);
        token = parser.skipChildren().nextToken();
        add.accept(batch.valueBefore(parser, rest));
      }
      JsonErrors.expectEnd(parser);
    } catch (IOException failure) {
      throw JsonErrors.malformed(null, failure, batch);
    }
  }

  private static void splitLines(JsonSlice batch, Consumer<JsonSlice> add) {
    int start = batch.from();
    int number = batch.line();
    boolean anyMessage = false;
    for (int i = start; i <= batch.to(); i++) {
      if (i == batch.to() || batch.endsLine(i)) {
        int column = start == batch.from() ? batch.column() : 1;
        JsonSlice line = new JsonSlice(batch.bytes(), start, i, number++, column).trimmed();
        // Otherwise the last line within would pass for a message, and the others not.
        if (!anyMessage
            && line.to() - line.from() == 1
            && (line.opensWith('{') || line.opensWith('['))) {
          throw Refusal.of(
              Refusal.Kind.INVALID,
              "A batch is a JSON array with nothing before it, or one whole message on each line; line "
                  + line.line()
                  + " opens a value that spreads over several lines");
        }
        anyMessage |= line.opensWith('{');
        if (!line.isEmpty()) {
          add.accept(line);
        }
        start = i + 1;
      }
    }
  }
}
