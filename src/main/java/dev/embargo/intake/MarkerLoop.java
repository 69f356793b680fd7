package dev.embargo.intake;

import dev.embargo.broker.MarkerSender;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps sending {@link Marker}s to the queues that this replica is ready to read. */
final class MarkerLoop {
  private final Supplier<MarkerSender> connect;
  private final Supplier<List<String>> queues;
  private final ReadProgress progress;
  private final Outage outage = new Outage("Sending markers to the intake");
  private final Semaphore wanted = new Semaphore(0);
  private @Nullable MarkerSender sender;

  MarkerLoop(Supplier<MarkerSender> connect, Supplier<List<String>> queues, ReadProgress progress) {
    this.connect = connect;
    this.queues = queues;
    this.progress = progress;
  }

  /** Cuts the wait short, so that keyed messages go on as soon as a reader is back. */
  void sendNow() {
    wanted.release();
  }

  void step() throws InterruptedException {
    if (wanted.tryAcquire(ReadProgress.INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
      wanted.drainPermits();
    }
    OptionalLong now = progress.now();
    List<String> read = queues.get();
    if (now.isEmpty() || read.isEmpty()) {
      return;
    }
    try {
      MarkerSender open = sender == null ? connect.get() : sender;
      sender = open;
      byte[] marker = Marker.encode(now.getAsLong());
      read.stream()
          .filter(queue -> !open.send(queue, marker))
          .reduce((first, other) -> first)
          .ifPresentOrElse(
              queue -> outage.begin(queue + " is not bound to the control exchange by its name"),
              outage::end);
    } catch (Unavailable failure) {
      disconnect();
      outage.begin(Outage.describe(failure));
      sendNow();
      throw failure;
    }
  }

  @Nullable String trouble() {
    return outage.cause() == null ? null : "markers: " + outage.cause();
  }

  void disconnect() {
    MarkerSender open = sender;
    sender = null;
    if (open != null) {
      open.close();
    }
  }
}
