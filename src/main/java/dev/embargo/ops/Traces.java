package dev.embargo.ops;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.embargo.message.Envelope;
import dev.embargo.message.Headers;
import dev.embargo.message.State;
import dev.embargo.store.messages.Milestone;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import jakarta.inject.Singleton;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** Adds spans to the trace that a message's own {@code traceparent} names. It starts no trace. */
@Singleton
final class Traces {
  private static final Set<State> ERRORS = EnumSet.of(State.EXPIRED, State.FAILED, State.REJECTED);

  private static final TextMapGetter<Headers> HEADERS =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Headers headers) {
          return headers.entries().stream().map(Headers.Header::name).toList();
        }

        @Override
        public @Nullable String get(@Nullable Headers headers, String name) {
          return headers != null && headers.scalar(name) instanceof String text ? text : null;
        }
      };

  private final Tracer tracer;
  private final boolean on;

  Traces(OpenTelemetry telemetry, @ConfigProperty(name = "quarkus.otel.sdk.disabled") boolean off) {
    this.tracer = telemetry.getTracer("dev.embargo");
    this.on = !off;
  }

  boolean areOn() {
    return on;
  }

  void add(Milestone milestone) {
    if (!on || milestone.envelope().length == 0) {
      return;
    }
    Headers headers = Envelope.decodeOrEmpty(milestone.envelope()).headers();
    Context producer =
        W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, HEADERS);
    if (!Span.fromContext(producer).getSpanContext().isSampled()) {
      return;
    }
    State state = milestone.state();
    Span span =
        tracer
            .spanBuilder(
                switch (state) {
                  case SCHEDULED -> "embargo accept";
                  case DELIVERED -> "embargo release";
                  default -> "embargo " + state.label();
                })
            .setSpanKind(
                switch (state) {
                  case SCHEDULED -> SpanKind.CONSUMER;
                  case DELIVERED -> SpanKind.PRODUCER;
                  default -> SpanKind.INTERNAL;
                })
            .setParent(producer)
            .setStartTimestamp(milestone.from(), MILLISECONDS)
            .setAttribute("embargo.id", Long.toString(milestone.id()))
            .setAttribute("messaging.system", "rabbitmq")
            .setAttribute("messaging.message.id", milestone.messageId())
            .setAttribute("messaging.destination.name", milestone.destination().exchange())
            .setAttribute(
                "messaging.rabbitmq.destination.routing_key", milestone.destination().routingKey())
            .startSpan();
    if (milestone.correlationId() != null) {
      span.setAttribute("messaging.message.conversation_id", milestone.correlationId());
    }
    if (ERRORS.contains(state)) {
      span.setStatus(StatusCode.ERROR, Objects.requireNonNullElse(milestone.reason(), ""));
    }
    span.end(milestone.to(), MILLISECONDS);
  }
}
