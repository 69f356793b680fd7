package dev.embargo.bench.report;

import dev.embargo.bench.system.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoublePredicate;
import java.util.stream.DoubleStream;

/** Judges the medians of one run against the targets. A target that lacks a figure is left out. */
final class Targets {
  private final Results results;
  private final List<Verdict> verdicts = new ArrayList<>();

  private Targets(Results results) {
    this.results = results;
  }

  static List<Verdict> judge(Results results) {
    Targets targets = new Targets(results);
    targets.againstOthers();
    targets.againstItself();
    results.figures().forEach(targets::againstItsBound);
    for (Subject subject : results.subjects()) {
      if (subject.waiting() > 0) {
        targets.againstEmptyStore(subject);
      }
      if (subject.kind() == Kind.EMBARGO) {
        targets.atAnyStore(subject);
      }
    }
    return targets.verdicts;
  }

  private void againstOthers() {
    Subject us = Subject.EMBARGO;
    Subject broker = new Subject(Kind.BROKER, 0);
    String peer = "the best durable peer";
    atLeast(us, Figure.RELEASE, 6, peer, peers(Figure.RELEASE).max());
    atLeast(us, Figure.RELEASE, 0.9, "the broker alone", results.median(broker, Figure.RELEASE));
    atLeast(us, Figure.END_TO_END, 2.5, peer, peers(Figure.END_TO_END).max());
    atLeast(us, Figure.INTAKE, 1, peer, peers(Figure.INTAKE).max());
    atLeast(us, Figure.REST_BATCH, 2, peer + "'s AMQP intake", peers(Figure.INTAKE).max());
    atMost(us, Figure.LATENESS, 0.2, peer, peers(Figure.LATENESS).min());
    atMost(
        us,
        Figure.LATENESS,
        3,
        "the broker alone (an aim)",
        results.median(broker, Figure.LATENESS));
  }

  private void againstItself() {
    Subject us = Subject.EMBARGO;
    atLeast(us, Figure.REST_SINGLE, 0.4, "our AMQP intake", ours(Figure.INTAKE));
    atLeast(us, Figure.CALLS_PER_COMMIT, 2, "a commit each", OptionalDouble.of(1));
    atLeast(us, Figure.OUTBOX, 1, "our AMQP intake", ours(Figure.INTAKE));
    atMost(us, Figure.PUNCTUAL, 0.01, "the time of the burst", ours(Figure.LONG_BURST));
    atMost(us, Figure.FIRING, 2, "as many plain messages", ours(Figure.PLAIN_FIRING));
    atMost(us, Figure.LIMIT_MISSED, 5, "one per cent", OptionalDouble.of(1));
    atMost(us, Figure.SNAPSHOT_LAST, 2, "the first tenth", ours(Figure.SNAPSHOT_FIRST));
  }

  private void againstItsBound(Figure figure) {
    Figure.Bound bound = figure.bound();
    if (bound != null) {
      add(
          Subject.EMBARGO,
          figure,
          (bound.upper() ? "at most " : "at least ") + plain(bound.limit()) + " " + figure.unit(),
          OptionalDouble.of(1),
          value -> bound.upper() ? value <= bound.limit() : value >= bound.limit());
    }
  }

  private void againstEmptyStore(Subject large) {
    String empty = "the empty store";
    for (Figure rate :
        List.of(
            Figure.RELEASE,
            Figure.END_TO_END,
            Figure.INTAKE,
            Figure.REST_BATCH,
            Figure.REST_SINGLE)) {
      atLeast(large, rate, 0.8, empty, ours(rate));
    }
    atMost(large, Figure.LATENESS, 1.2, empty, ours(Figure.LATENESS));
    // "No slower", give or take what two starts on the same store differ by.
    atMost(large, Figure.START_UP, 1.1, empty, ours(Figure.START_UP));
    for (Figure lookup :
        List.of(Figure.BY_ID, Figure.BY_KEY, Figure.BY_MESSAGE_ID, Figure.BY_CORRELATION_ID)) {
      atMost(large, lookup, 2, empty, ours(lookup));
    }
    // A scan of a million rows costs a hundred times as much.
    for (Figure call : List.of(Figure.FIRST_PAGE, Figure.NEXT_PAGE, Figure.CANCEL)) {
      atMost(large, call, 5, empty + " (no scan)", ours(call));
    }
  }

  private void atAnyStore(Subject store) {
    atMost(store, Figure.IDLE, 10, "one a second", OptionalDouble.of(1));
    atLeast(
        store, Figure.BULK_CANCEL, 1, "their intake", results.median(store, Figure.BULK_INTAKE));
    atLeast(store, Figure.KEYED, 0.6, "plain intake", results.median(store, Figure.INTAKE));
  }

  private OptionalDouble ours(Figure figure) {
    return results.median(Subject.EMBARGO, figure);
  }

  private DoubleStream peers(Figure figure) {
    return Kind.DURABLE_PEERS.stream()
        .flatMapToDouble(peer -> results.median(new Subject(peer, 0), figure).stream());
  }

  private void atLeast(
      Subject subject, Figure figure, double factor, String what, OptionalDouble reference) {
    add(subject, figure, "at least " + times(factor, what), reference, ratio -> ratio >= factor);
  }

  private void atMost(
      Subject subject, Figure figure, double factor, String what, OptionalDouble reference) {
    add(subject, figure, "at most " + times(factor, what), reference, ratio -> ratio <= factor);
  }

  private void add(
      Subject subject,
      Figure figure,
      String target,
      OptionalDouble reference,
      DoublePredicate met) {
    OptionalDouble value = results.median(subject, figure);
    if (value.isPresent() && reference.isPresent()) {
      double ratio = value.getAsDouble() / reference.getAsDouble();
      String work = figure.name() + (subject.waiting() == 0 ? "" : " (" + subject + ")");
      verdicts.add(new Verdict(work, target, ratio, met.test(ratio)));
    }
  }

  private static String times(double factor, String what) {
    return plain(factor) + " x " + what;
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  record Verdict(String work, String target, double ratio, boolean met) {}
}
