package dev.embargo.format;

import dev.embargo.format.ExportFormat.Kind;
import org.jspecify.annotations.Nullable;

/** Watches lines go by, and tells whether each export among them is whole. */
public final class Completeness {
  /** A start or an end is far shorter, so longer lines need no look. */
  private static final int LONGEST_FRAME = 160;

  private boolean open;
  private long between;
  private @Nullable String flaw;

  /** Returns whether the line is the start or the end of an export, which hold no data. */
  public boolean see(Line line) {
    String kind =
        line.bytes().length <= LONGEST_FRAME && line.field(ExportFormat.MARK) != null
            ? line.field(ExportFormat.KIND)
            : null;
    if (Kind.START.label().equals(kind)) {
      flaw = flaw();
      open = true;
      between = 0;
      return true;
    }
    if (Kind.END.label().equals(kind)) {
      String stated = line.field(ExportFormat.LINES);
      if (flaw == null && !Long.toString(between).equals(stated)) {
        flaw =
            "The export that ends in line %d had %s lines, and %d are here."
                .formatted(line.number(), stated, between);
      }
      open = false;
      return true;
    }
    between++;
    return false;
  }

  /** What is missing if the lines stop here; null if nothing is, or if they are no export. */
  public @Nullable String flaw() {
    return flaw == null && open
        ? "The export was cut short: no end line follows its " + between + " lines."
        : flaw;
  }
}
