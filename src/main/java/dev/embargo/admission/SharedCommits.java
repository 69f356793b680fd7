package dev.embargo.admission;

import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.parsing.Instruction;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Lets single requests that arrive together share a commit. A batch is whatever has queued. */
@Singleton
public final class SharedCommits {
  private record Waiting(Instruction instruction, CompletableFuture<AdmissionResult> result) {}

  private static final int LARGEST_BATCH = 1_000;
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  private final Admission admission;
  private final Loops loops;

  /** Bounded by the HTTP worker threads, each of which waits for its one entry. */
  private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>();

  SharedCommits(Admission admission, Loops loops) {
    this.admission = admission;
    this.loops = loops;
  }

  void start(@Observes StartupEvent event) {
    loops.start("rest-intake", this::commitNext, this::refuseQueued);
  }

  /** Returns once the instruction is committed. */
  public AdmissionResult admit(Instruction instruction) {
    Waiting waiting = new Waiting(instruction, new CompletableFuture<>());
    queue.add(waiting);
    if (loops.isStopping()) {
      refuseQueued();
    }
    try {
      return waiting.result().join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    }
  }

  private void commitNext() throws InterruptedException {
    Waiting first = queue.poll(IDLE_WAIT.toNanos(), TimeUnit.NANOSECONDS);
    if (first == null) {
      return;
    }
    List<Waiting> batch = new ArrayList<>(List.of(first));
    queue.drainTo(batch, LARGEST_BATCH - 1);
    try {
      Iterator<AdmissionResult> results =
          admission
              .admit(batch.stream().map(Waiting::instruction).toList(), Admission.Unfit.REFUSE)
              .iterator();
      batch.forEach(waiting -> waiting.result().complete(results.next()));
    } catch (RuntimeException | Error failure) {
      batch.forEach(waiting -> waiting.result().completeExceptionally(failure));
    }
  }

  private void refuseQueued() {
    for (Waiting waiting = queue.poll(); waiting != null; waiting = queue.poll()) {
      waiting.result().completeExceptionally(new Unavailable("This replica is stopping"));
    }
  }
}
