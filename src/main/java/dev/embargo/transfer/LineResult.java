package dev.embargo.transfer;

import dev.embargo.message.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * What became of one line of an import.
 *
 * @param isNew false if it was refused, or was here already
 */
public record LineResult(long line, boolean isNew, @Nullable Refusal refusal) {
  static LineResult of(long line, boolean isNew) {
    return new LineResult(line, isNew, null);
  }

  static LineResult refused(long line, Refusal refusal) {
    return new LineResult(line, false, refusal);
  }
}
