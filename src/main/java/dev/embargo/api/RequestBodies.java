package dev.embargo.api;

import dev.embargo.config.Limits;
import dev.embargo.loop.ByteBudget;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.JsonSlice;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads request bodies, and makes large ones take turns so that together they fit the heap. */
@Singleton
public final class RequestBodies {
  /** Every worker thread can hold this much at once. */
  private static final int SMALL = 32 * 1024;

  /** The most that parsing one message takes, as a multiple of its size. */
  private static final int PARSING_FACTOR = 4;

  private static final long BYTES_IN_HAND = 80L << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Limits limits;
  private final ByteBudget budget = new ByteBudget(BYTES_IN_HAND);

  RequestBodies(Limits limits) {
    this.limits = limits;
  }

  public <T> T read(HttpServerRequest request, InputStream in, Function<JsonSlice, T> use) {
    String header = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    long stated = header == null ? -1 : Long.parseLong(header);
    if (stated > limits.batchSize()) {
      throw tooLarge();
    }
    try {
      byte[] head = in.readNBytes(stated < 0 ? SMALL : (int) Math.min(stated, SMALL));
      if (head.length < SMALL) {
        return use.apply(JsonSlice.of(head, head.length));
      }
      long size = stated < 0 ? limits.batchSize() : stated;
      return inTurn(
          size + PARSING_FACTOR * Math.min(size, limits.body()),
          () -> use.apply(readRest(head, in, (int) size)));
    } catch (IOException brokenOff) {
      throw brokenOff();
    }
  }

  /** Without a stated length the buffer grows, but never by copying one that is already large. */
  private JsonSlice readRest(byte[] head, InputStream in, int most) {
    try {
      byte[] buffer = head;
      int length = head.length;
      while (length == buffer.length && length < most) {
        buffer =
            Arrays.copyOf(
                buffer,
                most == limits.batchSize() && length < (4 << 20)
                    ? Math.min(most, length * 16)
                    : most);
        length += in.readNBytes(buffer, length, buffer.length - length);
      }
      if (in.read() >= 0) {
        throw tooLarge();
      }
      return JsonSlice.of(buffer, length);
    } catch (IOException brokenOff) {
      throw brokenOff();
    }
  }

  /** Does work that holds about that many bytes, once they are free. */
  public <T> T inTurn(long bytes, Supplier<T> work) {
    if (!budget.take(bytes, PATIENCE)) {
      throw Refusal.of(
          Refusal.Kind.UNAVAILABLE,
          "This replica is busy with other large requests; send this one again");
    }
    try {
      return work.get();
    } finally {
      budget.giveBack(bytes);
    }
  }

  private Refusal tooLarge() {
    return Refusal.tooLarge("request", limits.batchSize(), "bytes", "batch-size");
  }

  private static Refusal brokenOff() {
    return Refusal.of(Refusal.Kind.INVALID, "The request broke off before its end");
  }
}
