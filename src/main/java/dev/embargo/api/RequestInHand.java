package dev.embargo.api;

import dev.embargo.message.Refusal;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * Follows one request from its first byte to the last of its reply, and ends it if it waits or
 * stalls for too long. Everything here runs on the event loop of its connection.
 */
final class RequestInHand implements ServerHttpRequest.ReadCallback {
  private enum Stage {
    RECEIVING,
    WAITING_FOR_BYTES,
    /** In its queue, at work, or writing its reply. */
    QUEUED,
    OVER
  }

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final long LOOK_EVERY_MILLIS = 500;

  private final RequestGate gate;
  private final Work.Kind kind;
  private final ResteasyReactiveRequestContext context;
  private final RoutingContext http;
  private final Context eventLoop = Vertx.currentContext();
  private final CompletableFuture<@Nullable Void> admitted = new CompletableFuture<>();
  private final ReceivedBody body = new ReceivedBody();
  private final long largest;
  private final UploadBudget.Share share;

  private final Deadline lenient = new Deadline(16 << 10, LONGEST_WAIT, System.nanoTime());

  /** Counts only while another request waits for what this one holds. */
  private final Deadline strict = new Deadline(256 << 10, Duration.ofSeconds(2), System.nanoTime());

  private Stage stage = Stage.RECEIVING;
  private long stageBegan;
  private @Nullable WorkQueue queue;
  private WorkQueue.@Nullable Place place;
  private Runnable cancelLook = () -> {};

  RequestInHand(
      RequestGate gate,
      Work.Kind kind,
      ResteasyReactiveRequestContext context,
      RoutingContext http) {
    this.gate = gate;
    this.kind = kind;
    this.context = context;
    this.http = http;
    String stated = http.request().getHeader(HttpHeaders.CONTENT_LENGTH);
    this.largest = stated == null ? gate.largestRequest(kind) : Long.parseLong(stated);
    this.share = gate.uploads().shareFor(largest, () -> eventLoop.runOnContext(now -> goOn()));
  }

  /** Completes when the request may be worked on, or fails with a {@link Refusal}. */
  Uni<Void> begin(boolean withBody) {
    context.registerCompletionCallback(_ -> eventLoop.runOnContext(now -> finish()));
    cancelLook = context.registerTimer(LOOK_EVERY_MILLIS, this::look);
    if (withBody && largest > gate.largestRequest(kind)) {
      refuse(gate.tooLarge(kind));
    } else if (withBody && !context.serverRequest().isRequestEnded()) {
      context.serverRequest().setReadListener(this);
    } else {
      done();
    }
    return Uni.createFrom().completionStage(admitted);
  }

  @Override
  public void data(ByteBuffer part) {
    if (!isArriving()) {
      return;
    }
    if (body.size() + (long) part.remaining() > largest) {
      refuse(gate.tooLarge(kind));
      return;
    }
    body.add(part);
    switch (share.received(body.size())) {
      case GO_ON -> {}
      case WAIT -> {
        enter(Stage.WAITING_FOR_BYTES);
        http.request().pause();
      }
      case TOO_MANY_WAIT -> refuse(RequestGate.busy());
    }
  }

  private void goOn() {
    if (stage == Stage.WAITING_FOR_BYTES) {
      enter(Stage.RECEIVING);
      http.request().resume();
    }
  }

  /** The whole body has arrived. */
  @Override
  public void done() {
    if (!isArriving()) {
      return;
    }
    enter(Stage.QUEUED);
    share.stopWaiting();
    if (kind != Work.Kind.STREAM) {
      context.setInputStream(body);
    }
    RequestGate.Turn turn = gate.turnFor(kind, body.size());
    queue = turn.queue();
    place = queue.placeFor(turn.cost(), () -> admitted.complete(null));
    queue.join(place);
  }

  private boolean isArriving() {
    return stage == Stage.RECEIVING || stage == Stage.WAITING_FOR_BYTES;
  }

  private void enter(Stage next) {
    stage = next;
    stageBegan = System.nanoTime();
    restartDeadlines();
  }

  private void look() {
    boolean givenUp =
        http.response().closed() || System.nanoTime() - stageBegan > LONGEST_WAIT.toNanos();
    switch (stage) {
      case RECEIVING -> {
        if (http.response().closed() || isLate(share.isInTheWay() || gate.isNearlyFull())) {
          refuse(
              Refusal.of(
                  Refusal.Kind.UNAVAILABLE,
                  "The request arrived too slowly for a replica that may be busy; send it again"));
        }
      }
      case WAITING_FOR_BYTES -> {
        if (givenUp) {
          refuse(RequestGate.busy());
        }
      }
      case QUEUED -> {
        if (givenUp && Objects.requireNonNull(place).leave()) {
          refuse(RequestGate.busy());
        } else if (!waitsForClient()) {
          restartDeadlines();
        } else if (isLate(Objects.requireNonNull(queue).anyWaiting())) {
          breakOffReply();
        }
      }
      case OVER -> {}
    }
    if (stage != Stage.OVER) {
      cancelLook = context.registerTimer(LOOK_EVERY_MILLIS, this::look);
    }
  }

  /** A stream can be slow because its route is, and then the client is not to blame. */
  private boolean waitsForClient() {
    HttpServerResponse reply = http.response();
    return reply.headWritten()
        && !reply.ended()
        && (kind != Work.Kind.STREAM || reply.closed() || reply.writeQueueFull());
  }

  private long bytesMoved() {
    return body.size() + http.response().bytesWritten();
  }

  private boolean isLate(boolean inTheWay) {
    long now = System.nanoTime();
    boolean slow = strict.hasPassed(bytesMoved(), now);
    return lenient.hasPassed(bytesMoved(), now) || (slow && inTheWay);
  }

  private void restartDeadlines() {
    long now = System.nanoTime();
    lenient.restart(bytesMoved(), now);
    strict.restart(bytesMoved(), now);
  }

  /** Frees the worker that is writing. Vert.x's own close would wait for the client to read. */
  private void breakOffReply() {
    if (http.request().version() == HttpVersion.HTTP_2) {
      http.response().reset();
    } else {
      var _ = ((ConnectionBase) http.request().connection()).channelHandlerContext().close();
    }
  }

  /** What is still to come is read and dropped, so that the client gets to see the answer. */
  private void refuse(Refusal why) {
    stage = Stage.OVER;
    http.request().resume();
    admitted.completeExceptionally(why);
  }

  /** An idle worker keeps its last request reachable, so that must not hold body or reply. */
  @SuppressWarnings("NullAway") // Null is how the framework says that there is none.
  private void finish() {
    stage = Stage.OVER;
    cancelLook.run();
    body.discard();
    context.setResult(null).setResponse(null);
    share.giveBack();
    if (place != null) {
      place.finish();
    }
  }
}
