package dev.embargo.format;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;

/** What every line of an export begins with. docs/import-and-export.md describes the rest. */
public final class ExportFormat {
  /** The kinds of line, in the order in which an export has them. */
  public enum Kind {
    START,
    RULE,
    MESSAGE,
    VERSION,
    SCHEDULE,
    END;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
      return label;
    }
  }

  public static final String MEDIA_TYPE = "application/x-ndjson";

  /** The field that holds {@link #VERSION}. A line without it is a plain request. */
  public static final String MARK = "embargo";

  public static final int VERSION = 1;
  public static final String KIND = "kind";

  /** In the last line: how many stand between it and the first. */
  public static final String LINES = "lines";

  private ExportFormat() {}

  public static ObjectNode line(Kind kind) {
    return JsonNodeFactory.instance.objectNode().put(MARK, VERSION).put(KIND, kind.label());
  }
}
