package dev.embargo.transfer;

import dev.embargo.config.Limits;
import dev.embargo.format.Completeness;
import dev.embargo.format.ExportFormat;
import dev.embargo.format.Line;
import dev.embargo.format.LineReader;
import dev.embargo.message.Refusal;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads lines as they arrive, and commits them in their order, a piece at a time. */
@Singleton
public final class Importer {
  /** Reads a line into a record, or refuses it with the field that is wrong. */
  public interface Binder {
    <T> T read(byte[] json, Class<T> type);
  }

  /** Short enough that keyed instructions, which wait for a piece with keys, hardly notice. */
  private static final int PIECE_LINES = 1_250;

  private static final int PIECE_BYTES = 2 << 20;

  /** For a line's history, its closing event and its other fields. */
  private static final int BESIDE_THE_CONTENT = 1 << 20;

  private final Database database;
  private final MessageLineReader messageReader;
  private final MessageImport messages;
  private final RequestImport requests;
  private final SettingsImport settings;
  private final Limits limits;

  Importer(
      Database database,
      MessageLineReader messageReader,
      MessageImport messages,
      RequestImport requests,
      SettingsImport settings,
      Limits limits) {
    this.database = database;
    this.messageReader = messageReader;
    this.messages = messages;
    this.requests = requests;
    this.settings = settings;
    this.limits = limits;
  }

  /**
   * Gives {@code results} one for each line but the starts and ends of exports, in no set order.
   *
   * @return what is missing from an export among the lines, or null
   */
  public @Nullable String run(
      InputStream in,
      long firstLine,
      ImportScope scope,
      Binder binder,
      Consumer<LineResult> results)
      throws IOException {
    int longest = (limits.body() + limits.envelope()) / 3 * 4 + BESIDE_THE_CONTENT;
    LineReader reader = new LineReader(in, longest, firstLine);
    Completeness completeness = new Completeness();
    Run run = new Run(scope, binder, results);
    for (Line line = reader.next(); line != null; line = reader.next()) {
      try {
        if (!completeness.see(line)) {
          run.take(line);
        }
      } catch (Refusal refusal) {
        results.accept(LineResult.refused(line.number(), refusal));
      }
    }
    run.commit();
    return completeness.flaw();
  }

  /** Checked lines of one kind that wait to be committed together. */
  private record Piece<T>(
      List<T> lines, BiFunction<List<T>, ImportScope, List<LineResult>> committer) {
    Piece(BiFunction<List<T>, ImportScope, List<LineResult>> committer) {
      this(new ArrayList<>(), committer);
    }

    List<LineResult> commit(ImportScope scope) {
      List<LineResult> results = lines.isEmpty() ? List.of() : committer.apply(lines, scope);
      lines.clear();
      return results;
    }
  }

  private final class Run {
    private final Piece<MessageLineReader.Incoming> messageLines = new Piece<>(messages::commit);
    private final Piece<RequestImport.Request> requestLines = new Piece<>(requests::commit);
    private final Piece<SettingsImport.Version> versionLines = new Piece<>(settings::commit);
    private final ImportScope scope;
    private final Binder binder;
    private final Consumer<LineResult> results;
    private final long began = database.statements(ClockReading::now);
    private long bytes;

    Run(ImportScope scope, Binder binder, Consumer<LineResult> results) {
      this.scope = scope;
      this.binder = binder;
      this.results = results;
    }

    void take(Line line) {
      if (line.isTooLong()) {
        throw limits.bodyTooLarge();
      }
      String format = line.field(ExportFormat.MARK);
      if (format == null) {
        add(requestLines, requests.read(line, scope), line);
        return;
      }
      if (!format.equals(Integer.toString(ExportFormat.VERSION))) {
        throw Refusal.invalid(
            ExportFormat.MARK,
            format,
            "names a format that this version cannot read; upgrade Embargo");
      }
      byte[] json = line.bytes();
      long number = line.number();
      switch (kindOf(line)) {
        case MESSAGE ->
            add(
                messageLines,
                messageReader.read(number, binder.read(json, MessageLine.class), scope, began),
                line);
        case VERSION ->
            add(
                versionLines,
                settings.read(number, binder.read(json, VersionLine.class), scope),
                line);
        case RULE -> {
          commit();
          results.accept(
              LineResult.of(number, settings.rule(binder.read(json, RuleLine.class), scope)));
        }
        case SCHEDULE -> {
          commit();
          results.accept(
              LineResult.of(
                  number, settings.schedule(binder.read(json, ScheduleLine.class), scope)));
        }
        case START, END -> throw Refusal.invalid(ExportFormat.KIND, null, "has too much beside it");
      }
    }

    /** Only one piece has lines at any time, which keeps their order. */
    private <T> void add(Piece<T> piece, T checked, Line line) {
      if (piece.lines().isEmpty()) {
        commit();
      }
      piece.lines().add(checked);
      bytes += line.bytes().length;
      if (piece.lines().size() == PIECE_LINES || bytes >= PIECE_BYTES) {
        commit();
      }
    }

    void commit() {
      bytes = 0;
      messageLines.commit(scope).forEach(results);
      requestLines.commit(scope).forEach(results);
      versionLines.commit(scope).forEach(results);
    }
  }

  private static ExportFormat.Kind kindOf(Line line) {
    String label = line.field(ExportFormat.KIND);
    for (ExportFormat.Kind kind : ExportFormat.Kind.values()) {
      if (kind.label().equals(label)) {
        return kind;
      }
    }
    throw Refusal.invalid(ExportFormat.KIND, label, "must be message, version, schedule or rule");
  }
}
