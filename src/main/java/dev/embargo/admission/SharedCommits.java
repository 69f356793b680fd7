package dev.embargo.admission;

import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.ScheduleKey;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets single requests that arrive together share a commit. A batch is whatever has queued.
 *
 * <p>Keyed requests have a queue of their own, since they need the instruction lock. One whose
 * message a release has in hand is left out of the commit. It waits for that release on its own
 * thread, holding no lock, and then queues again.
 */
@Singleton
public final class SharedCommits {
  /** Either the result, or the timer that must come free first. */
  private record Answer(@Nullable AdmissionResult result, long heldTimer) {}

  private record Waiting(Instruction instruction, CompletableFuture<Answer> answer) {}

  private static final int LARGEST_BATCH = 1_000;
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);
  private static final Duration LONGEST_WAIT_FOR_RELEASE = Duration.ofSeconds(15);
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(50);

  private final Admission admission;
  private final Database database;
  private final Loops loops;

  /** Both are bounded by the HTTP worker threads, each of which waits for its one entry. */
  private final BlockingQueue<Waiting> plain = new LinkedBlockingQueue<>();

  private final BlockingQueue<Waiting> keyed = new LinkedBlockingQueue<>();

  /** Waiting for a timer takes a connection, so one request does that and the rest try again. */
  private final Semaphore waitingForTimer = new Semaphore(1);

  SharedCommits(Admission admission, Database database, Loops loops) {
    this.admission = admission;
    this.database = database;
    this.loops = loops;
  }

  void start(@Observes StartupEvent event) {
    loops.start("rest-intake", () -> commitNext(plain, this::admitPlain), () -> refuseAll(plain));
    loops.start(
        "rest-intake-keyed", () -> commitNext(keyed, this::admitKeyed), () -> refuseAll(keyed));
  }

  /** Returns once the instruction is committed. */
  public AdmissionResult admit(Instruction instruction) {
    long deadline = System.nanoTime() + LONGEST_WAIT_FOR_RELEASE.toNanos();
    Answer answer = ask(instruction);
    while (answer.result() == null) {
      if (System.nanoTime() - deadline > 0) {
        throw new Unavailable("The release is busy with the earlier message under this key");
      }
      awaitTimer(answer.heldTimer());
      answer = ask(instruction);
    }
    return answer.result();
  }

  private Answer ask(Instruction instruction) {
    BlockingQueue<Waiting> queue = instruction.key() == null ? plain : keyed;
    Waiting waiting = new Waiting(instruction, new CompletableFuture<>());
    queue.add(waiting);
    if (loops.isStopping()) {
      refuseAll(queue);
    }
    try {
      return waiting.answer().join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    }
  }

  private void awaitTimer(long id) {
    if (!waitingForTimer.tryAcquire()) {
      loops.pause(BETWEEN_TRIES);
      return;
    }
    try {
      database.statements(tx -> MessageLocks.timers(tx, new long[] {id}));
    } finally {
      waitingForTimer.release();
    }
  }

  private void commitNext(
      BlockingQueue<Waiting> queue, BiFunction<Tx, List<Instruction>, List<Answer>> admit)
      throws InterruptedException {
    Waiting first = queue.poll(IDLE_WAIT.toNanos(), TimeUnit.NANOSECONDS);
    if (first == null) {
      return;
    }
    List<Waiting> batch = new ArrayList<>(List.of(first));
    queue.drainTo(batch, LARGEST_BATCH - 1);
    List<Instruction> instructions = batch.stream().map(Waiting::instruction).toList();
    try {
      Iterator<Answer> answers =
          database.transaction(tx -> admit.apply(tx, instructions)).iterator();
      batch.forEach(waiting -> waiting.answer().complete(answers.next()));
    } catch (RuntimeException | Error failure) {
      batch.forEach(waiting -> waiting.answer().completeExceptionally(failure));
    }
  }

  private List<Answer> admitPlain(Tx tx, List<Instruction> instructions) {
    return admission.admit(tx, instructions, Admission.Unfit.REFUSE).stream()
        .map(result -> new Answer(result, 0))
        .toList();
  }

  private List<Answer> admitKeyed(Tx tx, List<Instruction> instructions) {
    Map<ScheduleKey, Long> held =
        MessageLocks.underKeysWithoutWaiting(
            tx,
            instructions.stream()
                .map(Instruction::key)
                .filter(Objects::nonNull)
                .distinct()
                .toList());
    List<Instruction> free =
        instructions.stream().filter(one -> !held.containsKey(one.key())).toList();
    Iterator<AdmissionResult> results =
        admission.admit(tx, free, Admission.Unfit.REFUSE).iterator();
    List<Answer> answers = new ArrayList<>();
    for (Instruction one : instructions) {
      Long timer = held.get(one.key());
      answers.add(timer == null ? new Answer(results.next(), 0) : new Answer(null, timer));
    }
    return answers;
  }

  private static void refuseAll(BlockingQueue<Waiting> queue) {
    for (Waiting waiting = queue.poll(); waiting != null; waiting = queue.poll()) {
      waiting.answer().completeExceptionally(new Unavailable("This replica is stopping"));
    }
  }
}
