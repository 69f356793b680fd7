package dev.embargo.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.control.Scheduling;
import dev.embargo.format.Line;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import dev.embargo.parsing.DraftParser;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.JsonSlice;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.transfer.ImportReceipts;
import dev.embargo.store.transfer.ImportReceipts.Digest;
import dev.embargo.store.transfer.ImportReceipts.Receipt;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Admits plain requests like any others, with receipts. A line is known by its bytes and by how
 * many like it came before, not by its number, so a file can be mended and imported again.
 */
@Singleton
final class RequestImport {
  /** A checked line. */
  record Request(long line, Digest digest, Instruction instruction) {}

  /** Carries the results of a dry run out of its transaction, which it thereby rolls back. */
  private static final class Rehearsed extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final transient List<LineResult> results;

    Rehearsed(List<LineResult> results) {
      super(null, null, false, false);
      this.results = results;
    }
  }

  private final Database database;
  private final DraftParser parser;
  private final Scheduling scheduling;
  private final Admission admission;

  RequestImport(Database database, DraftParser parser, Scheduling scheduling, Admission admission) {
    this.database = database;
    this.parser = parser;
    this.scheduling = scheduling;
    this.admission = admission;
  }

  Request read(Line line, ImportScope scope) {
    if (scope.vhost() != null) {
      throw Refusal.invalid(
          "vhost",
          scope.vhost(),
          "applies only to the lines of an export; a request names its own");
    }
    VirtualHost vhost = scope.caller().vhost();
    byte[] bytes = line.bytes();
    Instruction instruction =
        scheduling.read(parser.parse(JsonSlice.of(bytes, bytes.length)), scope.caller());
    // The same line means another message for a token of another tenant or host.
    String owner =
        Objects.toString(scope.caller().tenant(), "")
            + "\0"
            + (vhost == null ? "" : vhost.stored());
    return new Request(
        line.number(),
        Digest.of(owner.getBytes(UTF_8), scope.run().getBytes(UTF_8), bytes),
        instruction);
  }

  List<LineResult> commit(List<Request> requests, ImportScope scope) {
    try {
      return database.transaction(tx -> {
        List<LineResult> results = admit(tx, requests, scope.attempt());
        if (scope.dryRun()) {
          throw new Rehearsed(results);
        }
        return results;
      });
    } catch (Rehearsed rehearsed) {
      return rehearsed.results;
    }
  }

  private List<LineResult> admit(Tx tx, List<Request> requests, long attempt) {
    long now = ClockReading.now(tx);
    Map<Digest, Receipt> before =
        ImportReceipts.find(tx, requests.stream().map(Request::digest).toList());
    Map<Digest, Receipt> after = new HashMap<>(before);
    List<LineResult> results = new ArrayList<>();
    List<Request> unknown = new ArrayList<>();
    for (Request request : requests) {
      Receipt old = after.getOrDefault(request.digest(), Receipt.none(request.digest(), now));
      boolean sentAgain = old.attempt() == attempt && request.line() <= old.line();
      Receipt met = sentAgain ? old : old.metBy(attempt, request.line());
      after.put(request.digest(), met);
      if (met.seen() > met.copies()) {
        unknown.add(request);
      } else {
        results.add(LineResult.of(request.line(), false));
      }
    }
    Iterator<AdmissionResult> admitted =
        admission
            .admit(tx, unknown.stream().map(Request::instruction).toList(), Admission.Unfit.REFUSE)
            .iterator();
    for (Request request : unknown) {
      AdmissionResult result = admitted.next();
      if (result instanceof AdmissionResult.Refused refused) {
        results.add(LineResult.refused(request.line(), refused.refusal()));
      } else {
        long start =
            result instanceof AdmissionResult.Stored stored
                ? stored.message().window().start()
                : now;
        after.computeIfPresent(request.digest(), (digest, receipt) -> receipt.withCopy(start));
        results.add(LineResult.of(request.line(), result instanceof AdmissionResult.Stored));
      }
    }
    ImportReceipts.remove(tx, before.values());
    ImportReceipts.insert(tx, after.values().stream().filter(one -> one.copies() > 0).toList());
    return results;
  }
}
