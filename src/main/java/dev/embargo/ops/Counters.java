package dev.embargo.ops;

import dev.embargo.admission.AdmissionResult;
import dev.embargo.admission.Admitted;
import dev.embargo.lifecycle.Replaying;
import dev.embargo.message.State;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Instruction;
import dev.embargo.release.Released;
import dev.embargo.store.messages.Ended;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** Counts what this replica has committed. Every series exists from the start, at zero. */
@Startup
@Singleton
final class Counters {
  private static final List<String> WAYS_IN =
      List.of("amqp", "rest", "outbox", "schedule", "replay");

  private final MeterRegistry registry;
  private final Counter duplicates;
  private final Counter refusedPublishes;
  private final Timer lateness;

  Counters(MeterRegistry registry) {
    this.registry = registry;
    WAYS_IN.forEach(this::accepted);
    EnumSet.complementOf(EnumSet.of(State.SCHEDULED)).forEach(this::outcomes);
    duplicates =
        Counter.builder("embargo.duplicates")
            .description("Messages that repeated an earlier one, or lost to it under their key")
            .register(registry);
    refusedPublishes =
        Counter.builder("embargo.refused.publishes")
            .description("Publishes that the broker returned or refused")
            .register(registry);
    lateness =
        Timer.builder("embargo.lateness")
            .description("From when a delivered message was due until it was published")
            .serviceLevelObjectives(
                LongStream.of(
                        2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 15_000, 60_000, 300_000)
                    .mapToObj(Duration::ofMillis)
                    .toArray(Duration[]::new))
            .register(registry);
  }

  private Counter accepted(String way) {
    return Counter.builder("embargo.accepted")
        .description("Messages stored, in whatever state")
        .tag("way", way)
        .register(registry);
  }

  private Counter outcomes(State state) {
    return Counter.builder("embargo.outcomes")
        .description("Messages that reached a state other than scheduled")
        .tag("state", state.label())
        .register(registry);
  }

  void admitted(@Observes Admitted batch) {
    int stored = 0;
    int repeated = 0;
    for (int i = 0; i < batch.results().size(); i++) {
      AdmissionResult result = batch.results().get(i);
      if (result instanceof AdmissionResult.Stored) {
        stored++;
      } else if (result instanceof AdmissionResult.Repeat
          && batch.instructions().get(i) instanceof Instruction.Schedule) {
        repeated++;
      }
    }
    // A batch comes by one way.
    accepted(WaysIn.kind(batch.instructions().getFirst().wayIn())).increment(stored);
    duplicates.increment(repeated);
  }

  void replayed(@Observes Replaying.Replayed replayed) {
    accepted("replay").increment(replayed.ids().length);
  }

  void ended(@Observes Ended ended) {
    outcomes(ended.state()).increment(ended.ids().length);
  }

  void released(@Observes Released round) {
    refusedPublishes.increment(round.refused());
    for (double millis : round.lateMillis()) {
      lateness.record((long) (Math.max(0, millis) * 1000), TimeUnit.MICROSECONDS);
    }
  }
}
