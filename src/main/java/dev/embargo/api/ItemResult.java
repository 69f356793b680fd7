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
    if (result instanceof AdmissionResult.Refused refused) {
      return of(refused.refusal(), withContent);
    }
    String id = Long.toString(result.id());
    if (result instanceof AdmissionResult.Stored stored) {
      return new ItemResult(
          CREATED, id, stored.message().content().messageId(), stored.state().label(), null);
    }
    if (result instanceof AdmissionResult.Repeat repeat) {
      return repeat.state() == State.CANCELLED
          ? of(
              Refusal.of(
                  Refusal.Kind.CONFLICT,
                  "This repeats, or is no newer than, message "
                      + id
                      + ", which was cancelled; it will not be sent"),
              withContent)
          : new ItemResult(OK, id, repeat.messageId(), repeat.state().label(), null);
    }
    return new ItemResult(OK, id, null, null, null);
  }

  private static ItemResult of(Refusal refusal, boolean withContent) {
    Problem problem = Problem.of(refusal, withContent);
    return new ItemResult(problem.status(), null, null, null, problem);
  }
}
