package dev.embargo.release;

import dev.embargo.loop.Outage;
import dev.embargo.store.messages.TimerSet;
import dev.embargo.store.release.Lanes;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Releases the lanes of one broker host. It shares no thread and no broker connection with another.
 */
final class HostRelease {
  private final Lanes lanes;
  private final Map<Integer, LaneWorker> workers;
  private final Outage blocked = new Outage("Publishing to RabbitMQ");

  HostRelease(Host host) {
    this.lanes = host.lanes();
    this.workers =
        IntStream.concat(
                IntStream.range(0, lanes.hashed()).map(lanes::home),
                IntStream.of(lanes.retrying(), lanes.ofRules()))
            .boxed()
            .collect(
                Collectors.toUnmodifiableMap(
                    lane -> lane, lane -> new LaneWorker(host, lane, blocked)));
  }

  void start() {
    workers.values().forEach(LaneWorker::start);
  }

  /** Does nothing if the lane is not one that it releases. */
  void wake(TimerSet timer) {
    Optional.ofNullable(workers.get(lanes.releasedWith(timer.lane())))
        .ifPresent(worker -> worker.alarm.set(timer.dueAt()));
  }

  void checkGates() {
    workers.values().forEach(worker -> worker.alarm.ring());
  }

  /** Why the broker takes nothing, or null if it does. */
  @Nullable String trouble() {
    if (blocked.cause() != null) {
      return blocked.cause();
    }
    return workers.values().stream().anyMatch(LaneWorker::isConnected)
        ? null
        : "not connected to RabbitMQ";
  }
}
