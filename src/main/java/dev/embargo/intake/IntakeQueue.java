package dev.embargo.intake;

import dev.embargo.config.Source;
import dev.embargo.message.Names;
import dev.embargo.store.intake.ReadProgressTable;

/** A queue that Embargo reads. Each takes the dead letters of the one before. */
record IntakeQueue(Source source, String name, Stage stage) {
  enum Stage {
    /** Where producers' messages arrive. */
    OWN,
    DETOUR,
    /** Shared by all sources, so each message says which it came from. */
    RESCUE
  }

  static IntakeQueue of(Source source, Stage stage, Names names) {
    String name =
        switch (stage) {
          case OWN -> names.queueOf(source.name());
          case DETOUR -> names.detourOf(source.name());
          case RESCUE -> names.rescue();
        };
    return new IntakeQueue(source, name, stage);
  }

  /** Its name in {@link ReadProgress}. */
  String way() {
    return ReadProgressTable.wayOfSource(source.vhost(), source.name());
  }

  /** Its name in the {@link RedeliveryLog}. */
  String origin() {
    return ReadProgressTable.on(source.vhost(), name);
  }
}
