package dev.embargo.admission;

import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.RequestKeys;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * Stores at most one message for a request, however often it is sent. A message id cannot promise
 * that, since the same message with a delay is a new one once the first is due.
 */
@Singleton
public final class RepeatedRequests {
  private final Database database;
  private final Admission admission;

  RepeatedRequests(Database database, Admission admission) {
    this.database = database;
    this.admission = admission;
  }

  public AdmissionResult admit(Instruction instruction, String requestKey) {
    return database.transaction(tx ->
        RequestKeys.find(tx, requestKey)
            .<AdmissionResult>map(
                first -> new AdmissionResult.Repeat(first.id(), first.messageId(), first.state()))
            .orElseGet(() -> admitFirst(tx, instruction, requestKey)));
  }

  private AdmissionResult admitFirst(Tx tx, Instruction instruction, String requestKey) {
    AdmissionResult result =
        admission.admit(tx, List.of(instruction), Admission.Unfit.REFUSE).getFirst();
    if (result instanceof AdmissionResult.Stored) {
      RequestKeys.remember(tx, requestKey, result.id());
    }
    return result;
  }
}
