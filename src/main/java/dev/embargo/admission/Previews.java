package dev.embargo.admission;

import dev.embargo.config.Sources;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides on an instruction as {@link Admission} would, and writes nothing. */
@Singleton
public final class Previews {
  /**
   * What would come of it at the moment {@code now}, and the id of the message it would replace.
   */
  public record Preview(long now, AdmissionResult result, @Nullable Long replaced) {}

  private final Database database;
  private final Sources sources;

  Previews(Database database, Sources sources) {
    this.database = database;
    this.sources = sources;
  }

  public Preview of(Instruction instruction) {
    return database.transaction(tx -> {
      ExistingMessages existing = ExistingMessages.read(tx, List.of(instruction), 0);
      long now = ClockReading.now(tx);
      Batch batch =
          new Batch(
              existing, sources, new MessageTable.Reservation(now, 0), Admission.Unfit.REFUSE);
      AdmissionResult result = batch.apply(instruction);
      return new Preview(now, result, batch.changes.replaced.stream().findFirst().orElse(null));
    });
  }
}
