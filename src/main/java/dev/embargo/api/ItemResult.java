package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import org.jspecify.annotations.Nullable;

/** What became of one message of a request: its record in brief, or a problem. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ItemResult(
    int status,
    @Nullable String id,
    @Nullable String messageId,
    @Nullable String state,
    @Nullable Problem problem) {
  static final int CREATED = 201;

  private static final int OK = 200;

  static ItemResult of(AdmissionResult result, boolean withContent) {
    return switch (result) {
      case AdmissionResult.Refused refused -> of(refused.refusal(), withContent);
      case AdmissionResult.Stored stored ->
          new ItemResult(
              CREATED,
              Long.toString(stored.id()),
              stored.message().content().messageId(),
              stored.state().label(),
              null);
      case AdmissionResult.Repeat repeat when repeat.state() == State.CANCELLED ->
          of(
              Refusal.of(
                  Refusal.Kind.CONFLICT,
                  "This repeats, or is no newer than, message "
                      + repeat.id()
                      + ", which was cancelled; it will not be sent"),
              withContent);
      case AdmissionResult.Repeat repeat ->
          new ItemResult(
              OK, Long.toString(repeat.id()), repeat.messageId(), repeat.state().label(), null);
      case AdmissionResult.Cancelled cancelled ->
          new ItemResult(OK, Long.toString(cancelled.id()), null, null, null);
    };
  }

  private static ItemResult of(Refusal refusal, boolean withContent) {
    Problem problem = Problem.of(refusal, withContent);
    return new ItemResult(problem.status(), null, null, null, problem);
  }
}
