package dev.embargo.faults;

import dev.embargo.harness.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Sends a batch by one way every tenth of a second, with the cancels and replacements that follow.
 */
final class Producer implements AutoCloseable {
  private static final int BATCHES_PER_SECOND = 10;

  /** With more on their way only probes are sent, so that a slow machine can keep up. */
  private static final int MOST_OPEN = 20_000;

  private final Way way;
  private final Sender sender;
  private final Ledger ledger;
  private final Random random;
  private final Queue<Step> extra = new ConcurrentLinkedQueue<>();
  private final Queue<Item> toReplace = new ConcurrentLinkedQueue<>();
  private final Thread thread;
  private volatile int perBatch;
  private boolean paused;
  private boolean sending;

  Producer(Way way, Sender sender, Ledger ledger, long seed) {
    this.way = way;
    this.sender = sender;
    this.ledger = ledger;
    this.random = new Random(seed + way.name().hashCode());
    this.thread = new Thread(this::produce, "producer " + way);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Takes this way's share of so many messages a second. */
  void setTotalRate(int perSecond) {
    perBatch = perSecond * way.percent / 100 / BATCHES_PER_SECOND;
  }

  /** Adds a step to the next batch. */
  void include(Step step) {
    extra.add(step);
  }

  /** Begins no batch until the block ends; the one in hand goes on. */
  Fault pause() {
    setPaused(true);
    return () -> setPaused(false);
  }

  synchronized boolean isSending() {
    return sending;
  }

  private synchronized void setPaused(boolean value) {
    paused = value;
    notifyAll();
  }

  private synchronized void awaitTurn() throws InterruptedException {
    while (paused) {
      wait();
    }
    sending = true;
  }

  private synchronized void endTurn() {
    sending = false;
  }

  private void produce() {
    try {
      while (true) {
        awaitTurn();
        long next = System.nanoTime() + TimeUnit.SECONDS.toNanos(1) / BATCHES_PER_SECOND;
        send(nextBatch());
        endTurn();
        Thread.sleep(Math.max(1, TimeUnit.NANOSECONDS.toMillis(next - System.nanoTime())));
      }
    } catch (InterruptedException closed) {
      sender.close();
    }
  }

  private List<Step> nextBatch() {
    List<Step> batch = new ArrayList<>();
    for (Step step = extra.poll(); step != null; step = extra.poll()) {
      batch.add(step);
    }
    int open = ledger.firstOpen().map(first -> ledger.size() - first.number).orElse(0);
    for (int i = 0; i < perBatch && open < MOST_OPEN; i++) {
      batch.add(Step.schedule(ledger.add(Kind.draw(random), way, random)));
    }
    for (Item replaced = toReplace.poll(); replaced != null; replaced = toReplace.poll()) {
      batch.add(Step.schedule(ledger.replacementOf(replaced, random)));
    }
    // Last, so that a probe's arrival shows that the whole batch has been read.
    ledger.addProbes(way, random).forEach(probe -> batch.add(Step.schedule(probe)));
    return batch;
  }

  private void send(List<Step> batch) throws InterruptedException {
    List<Step> acknowledged = sender.send(batch);
    long now = System.currentTimeMillis();
    for (Step step : acknowledged) {
      Item item = step.item();
      if (step.cancel()) {
        item.withdrawn = true;
        continue;
      }
      item.acknowledgedAt = now;
      switch (item.kind) {
        case CANCELLED, RACED -> include(Step.cancel(item));
        case REPLACED -> toReplace.add(item);
        case REPLACEMENT -> ledger.get(item.keyNumber).withdrawn = true;
        default -> {}
      }
    }
    batch.stream()
        .map(Step::item)
        .filter(item -> !item.isAcknowledged())
        .forEach(item -> item.acknowledgedAt = -1);
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
