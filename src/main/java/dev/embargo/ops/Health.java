package dev.embargo.ops;

import dev.embargo.broker.Broker;
import dev.embargo.broker.Topology;
import dev.embargo.intake.AmqpIntake;
import dev.embargo.intake.Outboxes;
import dev.embargo.loop.Loops;
import dev.embargo.release.Timer;
import dev.embargo.store.Database;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** The probes. They read what the loops last saw, so they answer at once whatever is down. */
@Singleton
final class Health {
  /** Only the database decides: without the broker, REST still takes messages in. */
  @Produces
  @Readiness
  @Singleton
  HealthCheck ready(
      Database database,
      Broker broker,
      Topology topology,
      AmqpIntake intake,
      Outboxes outboxes,
      Timer timer) {
    return () -> {
      String trouble = database.trouble();
      return HealthCheckResponse.named("embargo")
          .status(trouble == null)
          .withData("database", describe(trouble))
          .withData("broker", describe(broker.trouble()))
          .withData("topology", describe(topology.trouble()))
          .withData("intake", describe(intake.trouble()))
          .withData("outboxes", describe(outboxes.trouble()))
          .withData("timer", describe(timer.trouble()))
          .build();
    };
  }

  /** A restart mends neither server, so only a stuck loop asks for one. */
  @Produces
  @Liveness
  @Singleton
  HealthCheck live(Loops loops) {
    return () -> {
      List<String> stuck = loops.stuck();
      return HealthCheckResponse.named("loops")
          .status(stuck.isEmpty())
          .withData("stuck", stuck.isEmpty() ? "none" : String.join(", ", stuck))
          .build();
    };
  }

  private static String describe(@Nullable String trouble) {
    return trouble == null ? "up" : "down: " + trouble;
  }
}
