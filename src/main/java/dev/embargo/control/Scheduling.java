package dev.embargo.control;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.admission.Previews;
import dev.embargo.admission.RepeatedRequests;
import dev.embargo.admission.SharedCommits;
import dev.embargo.config.Sources;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.BatchSplitter;
import dev.embargo.parsing.Draft;
import dev.embargo.parsing.DraftParser;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.JsonSlice;
import dev.embargo.parsing.RequestTrace;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Schedules what people and programs write as JSON. Nothing is stored for what is refused. */
@Singleton
public final class Scheduling {
  /** A batch is committed in pieces of about this size, so that its bodies are never all copied. */
  private static final int PIECE_BYTES = 4 << 20;

  private final BatchSplitter splitter;
  private final DraftParser parser;
  private final ArrivalReader reader;
  private final Sources sources;
  private final Admission admission;
  private final SharedCommits sharedCommits;
  private final RepeatedRequests repeatedRequests;
  private final Previews previews;

  Scheduling(
      BatchSplitter splitter,
      DraftParser parser,
      ArrivalReader reader,
      Sources sources,
      Admission admission,
      SharedCommits sharedCommits,
      RepeatedRequests repeatedRequests,
      Previews previews) {
    this.splitter = splitter;
    this.parser = parser;
    this.reader = reader;
    this.sources = sources;
    this.admission = admission;
    this.sharedCommits = sharedCommits;
    this.repeatedRequests = repeatedRequests;
    this.previews = previews;
  }

  public AdmissionResult one(Draft draft, Caller caller) {
    return sharedCommits.admit(read(draft, caller));
  }

  /** Stores nothing if a request of this caller with the same key has stored a message. */
  public AdmissionResult once(Draft draft, String idempotencyKey, Caller caller) {
    String key = Texts.name("Idempotency-Key", idempotencyKey, Texts.LONGEST_NAME);
    return repeatedRequests.admit(read(draft, caller), caller.id() + "\n" + key);
  }

  public Previews.Preview preview(Draft draft, Caller caller) {
    return previews.of(read(draft, caller));
  }

  /** Validates a request, and stores nothing. */
  public Instruction read(Draft draft, Caller caller) {
    return reader.read(draft.toArrival(sources, caller)).orThrow();
  }

  /**
   * Schedules each item on its own merits, and gives {@code results} a receipt for each, in order.
   *
   * @throws Unavailable if the database fails or is busy before any item is known to be committed
   */
  public void batch(
      JsonSlice batch, RequestTrace trace, Caller caller, Consumer<AdmissionResult> results) {
    List<JsonSlice> items = splitter.split(batch);
    int done = 0;
    try {
      while (done < items.size()) {
        int end = done + 1;
        while (end < items.size()
            && end - done < Admission.LARGEST_BATCH
            && items.get(end).to() - items.get(done).from() < PIECE_BYTES) {
          end++;
        }
        piece(items.subList(done, end), trace, caller).forEach(results);
        done = end;
      }
    } catch (Unavailable outage) {
      if (done == 0) {
        throw outage;
      }
      AdmissionResult later =
          new AdmissionResult.Refused(
              Refusal.of(Refusal.Kind.UNAVAILABLE, outage.getMessage() + "; send this item again"));
      Collections.nCopies(items.size() - done, later).forEach(results);
    }
  }

  private List<AdmissionResult> piece(List<JsonSlice> items, RequestTrace trace, Caller caller) {
    List<Instruction> instructions = new ArrayList<>();
    Map<Integer, AdmissionResult> refused = new HashMap<>();
    for (int i = 0; i < items.size(); i++) {
      try {
        instructions.add(read(trace.join(parser.parse(items.get(i))), caller));
      } catch (Refusal refusal) {
        refused.put(i, new AdmissionResult.Refused(refusal));
      }
    }
    Iterator<AdmissionResult> admitted =
        admission.admit(instructions, Admission.Unfit.REFUSE).iterator();
    return IntStream.range(0, items.size())
        .mapToObj(i -> refused.containsKey(i) ? refused.get(i) : admitted.next())
        .toList();
  }
}
