package dev.embargo.ops;

import dev.embargo.loop.Loops;
import dev.embargo.store.Database;
import io.smallrye.health.api.AsyncHealthCheck;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/**
 * The probes. They read what the loops last saw and need no worker thread, so they answer at once
 * whatever is down or busy.
 */
@Singleton
final class Health {
  /** Only the database decides: without the broker, REST still takes messages in. */
  @Produces
  @Readiness
  @Singleton
  AsyncHealthCheck ready(Database database, Components components, ZoneCheck zones) {
    return () -> {
      HealthCheckResponseBuilder response =
          HealthCheckResponse.named("embargo").status(database.trouble() == null);
      components.all.forEach(one -> response.withData(one.name(), describe(one.trouble().get())));
      return Uni.createFrom().item(response.withData("zoneRules", zones.finding()).build());
    };
  }

  /** A restart mends neither server, so only a stuck loop asks for one. */
  @Produces
  @Liveness
  @Singleton
  AsyncHealthCheck live(Loops loops) {
    return () -> {
      List<String> stuck = loops.stuck();
      return Uni.createFrom()
          .item(
              HealthCheckResponse.named("loops")
                  .status(stuck.isEmpty())
                  .withData("stuck", stuck.isEmpty() ? "none" : String.join(", ", stuck))
                  .build());
    };
  }

  private static String describe(@Nullable String trouble) {
    return trouble == null ? "up" : "down: " + trouble;
  }
}
