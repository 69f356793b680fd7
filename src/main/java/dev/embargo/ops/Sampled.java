package dev.embargo.ops;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer from a server, shared by the gauges of a scrape and by scrapes close together. A server
 * that is silent must not hold up the scrape, whose other series say that it is down.
 */
final class Sampled<T> {
  private static final Duration FRESH_FOR = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Supplier<T> ask;
  private final Executor executor;
  private @Nullable CompletableFuture<T> question;
  private Optional<T> answer = Optional.empty();
  private long answeredAt;

  Sampled(Supplier<T> ask, Executor executor) {
    this.ask = ask;
    this.executor = executor;
  }

  /** A part of the answer, or NaN when the server gave none. */
  synchronized double value(Function<T, Number> part) {
    if (question == null
        || (question.isDone() && System.nanoTime() - answeredAt > FRESH_FOR.toNanos())) {
      question = CompletableFuture.supplyAsync(ask, executor);
      answer =
          question
              .handle((given, failure) -> Optional.ofNullable(given))
              .completeOnTimeout(Optional.empty(), PATIENCE.toMillis(), MILLISECONDS)
              .join();
      answeredAt = System.nanoTime();
    }
    return answer.map(part).orElse(Double.NaN).doubleValue();
  }
}
