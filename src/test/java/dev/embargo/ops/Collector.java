package dev.embargo.ops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.embargo.harness.Unchecked;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Receives OTLP over gRPC on loopback. The numbers are the fields' in OTLP's trace.proto. */
final class Collector implements AutoCloseable {
  /** {@code raw} has the whole span's bytes as text, and so its attributes. */
  record Span(String traceId, String parentId, String name, Instant start, String raw) {}

  private static final int GRPC_PREFIX = 5;

  private final Vertx vertx = Vertx.vertx();
  private final List<Span> spans = new CopyOnWriteArrayList<>();
  private final int port =
      await(vertx.createHttpServer().requestHandler(this::receive).listen(0, "127.0.0.1"))
          .actualPort();

  String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  List<Span> spans() {
    return List.copyOf(spans);
  }

  private void receive(HttpServerRequest request) {
    request.bodyHandler(body -> {
      Stream.of(ByteString.copyFrom(body.getBytes(GRPC_PREFIX, body.length())))
          .flatMap(export -> field(export, 1))
          .flatMap(resourceSpans -> field(resourceSpans, 2))
          .flatMap(scopeSpans -> field(scopeSpans, 2))
          .map(Collector::span)
          .forEach(spans::add);
      request
          .response()
          .putHeader("content-type", "application/grpc")
          .putTrailer("grpc-status", "0")
          .end(Buffer.buffer(new byte[GRPC_PREFIX]));
    });
  }

  private static Span span(ByteString span) {
    return new Span(
        hex(span, 1),
        hex(span, 4),
        field(span, 5).findFirst().orElseThrow().toStringUtf8(),
        Instant.EPOCH.plusNanos(parse(span).getField(7).getFixed64List().get(0)),
        span.toString(ISO_8859_1));
  }

  private static String hex(ByteString message, int number) {
    return HexFormat.of()
        .formatHex(field(message, number).findFirst().orElse(ByteString.EMPTY).toByteArray());
  }

  private static Stream<ByteString> field(ByteString message, int number) {
    return parse(message).getField(number).getLengthDelimitedList().stream();
  }

  private static UnknownFieldSet parse(ByteString message) {
    return Unchecked.get(() -> UnknownFieldSet.parseFrom(message));
  }

  private static <T> T await(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }

  @Override
  public void close() {
    await(vertx.close());
  }
}
