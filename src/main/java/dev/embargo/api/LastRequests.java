package dev.embargo.api;

import dev.embargo.message.Refusal;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Turns away requests that come during a stop, and lets those under way finish. Quarkus goes on
 * taking them from open connections while it removes the beans that they need.
 */
@Singleton
final class LastRequests {
  private static final int BEFORE_ALL_OTHERS = 20_000;
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(3);

  /** Each request under way has one permit. */
  private final Semaphore underWay = new Semaphore(Integer.MAX_VALUE);

  /** Null until the stop. It is encoded then, while there still is a mapper. */
  private volatile @Nullable String refusal;

  void register(@Observes Filters filters) {
    filters.register(this::admit, BEFORE_ALL_OTHERS);
  }

  private void admit(RoutingContext context) {
    // The stop takes all permits only after it has set the refusal.
    if (refusal == null && underWay.tryAcquire()) {
      context.addEndHandler(_ -> underWay.release());
      context.next();
      return;
    }
    context.request().resume();
    context
        .response()
        .setStatusCode(503)
        .putHeader(HttpHeaders.CONTENT_TYPE, Problem.MEDIA_TYPE)
        .putHeader(HttpHeaders.RETRY_AFTER, "2")
        .end(String.valueOf(refusal));
  }

  /** Before the loops end, since requests share commits through them. */
  void stop(@Observes @Priority(0) ShutdownEvent event) throws InterruptedException {
    String why = "This replica is stopping and has not acted on this request; send it again";
    refusal = Json.encode(Problem.of(Refusal.of(Refusal.Kind.UNAVAILABLE, why), false));
    if (!underWay.tryAcquire(Integer.MAX_VALUE, TIME_TO_FINISH.toMillis(), TimeUnit.MILLISECONDS)) {
      Logger.getLogger(LastRequests.class).warn("Some requests are cut off by the stop");
    }
  }
}
