package dev.embargo.api;

import dev.embargo.config.Limits;
import dev.embargo.message.Refusal;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ResourceInfo;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;

/**
 * Lets a request reach a worker thread only once its body has arrived and its work has room, so
 * that any load fits the heap. The bounds on the HTTP side all stand here.
 *
 * <p>Each kind of work has a queue of its own, so that none waits behind another. Together they
 * take at most 170 of the 200 worker threads, which leaves some for the chores and for metrics.
 */
@ApplicationScoped // Made at its first use: filters are set up before the settings can be read.
public class RequestGate {
  /** Where a request waits, and how much of that queue's capacity it takes. */
  record Turn(WorkQueue queue, long cost) {}

  private static final int MOST_REQUESTS = 1_000;

  /** Netty has read up to 128 KiB ahead for each of them. */
  private static final int MOST_WAITING_UPLOADS = 128;

  /** So that uploads go on beside one of the largest size. */
  private static final long BESIDE_THE_LARGEST_UPLOAD = 16L << 20;

  private static final int LARGEST_SMALL_REQUEST = 64 << 10;
  private static final int LARGEST_SMALL_MESSAGE = 32 << 10;
  private static final long LEAST_LARGE_COST = 1L << 20;

  /** The most that parsing one message takes, as a multiple of its size. */
  private static final int PARSING_FACTOR = 4;

  /** What a message of a batch takes besides its bytes, from its parsing to its result. */
  private static final long BYTES_PER_ITEM = 1 << 10;

  private final WorkQueue small = new WorkQueue(100);
  private final WorkQueue largeByBytes = new WorkQueue(48L << 20);
  private final WorkQueue searches = new WorkQueue(4);
  private final WorkQueue downloads = new WorkQueue(16);
  private final WorkQueue streams = new WorkQueue(2);
  private final AtomicInteger inHand = new AtomicInteger();
  private final UploadBudget uploads;
  private final Limits limits;

  RequestGate(Limits limits) {
    this.limits = limits;
    this.uploads =
        new UploadBudget(limits.batchSize() + BESIDE_THE_LARGEST_UPLOAD, MOST_WAITING_UPLOADS);
  }

  /** Runs on the event loop, after the login has been checked. */
  @ServerRequestFilter(nonBlocking = true, priority = Priorities.ENTITY_CODER)
  public Uni<Void> admit(
      ResteasyReactiveContainerRequestContext container,
      ResourceInfo resource,
      RoutingContext http) {
    Method route = resource.getResourceMethod();
    Work declared = route.getAnnotation(Work.class);
    Work.Kind kind = declared == null ? Work.Kind.SMALL : declared.value();
    var context = (ResteasyReactiveRequestContext) container.getServerRequestContext();
    context.registerCompletionCallback(_ -> inHand.decrementAndGet());
    if (inHand.incrementAndGet() > MOST_REQUESTS) {
      http.request().resume();
      throw busy();
    }
    return new RequestInHand(this, kind, context, http)
        .begin(
            kind != Work.Kind.STREAM
                && List.of(route.getParameterTypes()).contains(InputStream.class));
  }

  UploadBudget uploads() {
    return uploads;
  }

  boolean isNearlyFull() {
    return inHand.get() > MOST_REQUESTS * 3 / 4;
  }

  Turn turnFor(Work.Kind kind, long size) {
    // The parts of a body are joined into one array before it is parsed.
    long parsing = Math.max(size, PARSING_FACTOR * Math.min(size, limits.body()));
    return switch (kind) {
      case SMALL -> new Turn(small, 1);
      case MESSAGE ->
          size <= LARGEST_SMALL_MESSAGE
              ? new Turn(small, 1)
              : new Turn(largeByBytes, Math.max(LEAST_LARGE_COST, parsing));
      case BATCH -> {
        long mostItems = Math.min(limits.batchMessages(), size / 2);
        yield new Turn(
            largeByBytes, Math.max(LEAST_LARGE_COST, parsing + mostItems * BYTES_PER_ITEM));
      }
      case SEARCH -> new Turn(searches, 1);
      case DOWNLOAD -> new Turn(downloads, 1);
      case STREAM -> new Turn(streams, 1);
    };
  }

  int largestRequest(Work.Kind kind) {
    return holdsMessages(kind) ? limits.batchSize() : LARGEST_SMALL_REQUEST;
  }

  Refusal tooLarge(Work.Kind kind) {
    return holdsMessages(kind)
        ? Refusal.tooLarge("request", limits.batchSize(), "bytes", "batch-size")
        : new Refusal(
            Refusal.Kind.TOO_LARGE,
            "request",
            null,
            "is over the limit of " + LARGEST_SMALL_REQUEST + " bytes");
  }

  private static boolean holdsMessages(Work.Kind kind) {
    return kind == Work.Kind.MESSAGE || kind == Work.Kind.BATCH;
  }

  static Refusal busy() {
    return Refusal.of(
        Refusal.Kind.UNAVAILABLE,
        "This replica is busy with other requests and has not acted on this one; send it again");
  }
}
