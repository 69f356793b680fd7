package dev.embargo.intake;

import dev.embargo.config.Names;
import dev.embargo.config.Source;
import dev.embargo.store.ReadProgressTable;

/** One of a source's two queues: its own, or the detour that takes that one's dead letters. */
record IntakeQueue(Source source, String name, boolean isDetour) {
  static IntakeQueue of(Source source, Names names) {
    return new IntakeQueue(source, names.queueOf(source.name()), false);
  }

  static IntakeQueue detourOf(Source source, Names names) {
    return new IntakeQueue(source, names.detourOf(source.name()), true);
  }

  /** Its name in {@link ReadProgress}. */
  String way() {
    return ReadProgressTable.wayOfSource(source.name());
  }
}
