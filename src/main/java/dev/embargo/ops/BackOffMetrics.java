package dev.embargo.ops;

import dev.embargo.admission.AdmissionResult;
import dev.embargo.admission.Admitted;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.State;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.stream.Stream;

/** Counts the dead letters that this replica has stored, for each source with a back-off. */
@Startup
@Singleton
final class BackOffMetrics {
  private final MeterRegistry registry;

  BackOffMetrics(MeterRegistry registry, Sources sources) {
    this.registry = registry;
    for (Source source : sources.all()) {
      if (source.backOff() != null) {
        Stream.of(State.SCHEDULED, State.FAILED, State.EXPIRED)
            .forEach(state -> deadLetters(source.name(), state));
      }
    }
  }

  private Counter deadLetters(String source, State state) {
    return Counter.builder("embargo.dead.letters")
        .description("Dead letters stored to return to their queues, by their first state")
        .tags("source", source, "state", state.label())
        .register(registry);
  }

  void admitted(@Observes Admitted batch) {
    for (AdmissionResult result : batch.results()) {
      if (result instanceof AdmissionResult.Stored stored
          && stored.message().addressing().queue() != null) {
        deadLetters(stored.message().addressing().source(), stored.state()).increment();
      }
    }
  }
}
