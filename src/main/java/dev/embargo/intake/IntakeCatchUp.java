package dev.embargo.intake;

import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** {@link ReadProgress} as one answer for all ways in. */
@Singleton
public final class IntakeCatchUp {
  /** Announces that keyed messages may leave again. */
  public record Read() {}

  private final ReadProgress progress;
  private volatile boolean awaited;

  IntakeCatchUp(ReadProgress progress) {
    this.progress = progress;
  }

  public void mayHaveGrown() {}

  public boolean isRead() {
    boolean read = progress.trouble() == null;
    awaited |= !read;
    return read;
  }

  void advanced(@Observes ReadProgress.Advanced event, Event<Read> read) {
    if (awaited && progress.trouble() == null) {
      awaited = false;
      read.fire(new Read());
    }
  }
}
