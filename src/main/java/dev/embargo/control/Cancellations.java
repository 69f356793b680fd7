package dev.embargo.control;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.lifecycle.Cancelling;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cancels scheduled messages, discards failed and rejected ones, and takes down delivered ones. */
@Singleton
public final class Cancellations {
  private final Database database;
  private final Admission admission;
  private final Cancelling cancelling;
  private final Lookups lookups;

  Cancellations(Database database, Admission admission, Cancelling cancelling, Lookups lookups) {
    this.database = database;
    this.admission = admission;
    this.cancelling = cancelling;
    this.lookups = lookups;
  }

  /** Cancelling twice is the same as cancelling once; anything else that has ended is refused. */
  public void byId(long id, Caller caller) {
    long[] ids = {id};
    String by = WaysIn.rest(caller);
    database.change(tx -> {
      MessageTable.read(tx, id, false, caller);
      if (cancelling.cancel(tx, ids, by) > 0) {
        return;
      }
      // A retry may have committed in between, so only the locked state says why nothing
      // changed.
      State state = MessageLocks.one(tx, id, false, caller).state();
      if (state != State.CANCELLED && cancelling.cancel(tx, ids, by) == 0) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT, "It is too late to cancel: the message is " + state.label());
      }
    });
  }

  /** Cancels what is under a key, and returns the id of the message that this concerned. */
  public long byKey(String key, @Nullable String vhost, @Nullable String tenant, Caller caller) {
    Instruction cancel =
        new Instruction.Cancel(WaysIn.rest(caller), lookups.key(key, vhost, tenant, caller), null);
    AdmissionResult result = admission.admit(List.of(cancel), Admission.Unfit.REFUSE).getFirst();
    if (result instanceof AdmissionResult.Refused refused) {
      throw refused.refusal();
    }
    if (result instanceof AdmissionResult.Repeat ended) {
      byId(ended.id(), caller);
    }
    return result.id();
  }
}
