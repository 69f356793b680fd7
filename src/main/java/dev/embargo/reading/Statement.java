package dev.embargo.reading;

import dev.embargo.message.Control;
import dev.embargo.message.StatedWindow;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a producer said, and the field, header or pointer that said it. */
public record Statement(Control control, String field, Object value) {
  /** The window that statements amount to: the latest start and the earliest end. */
  public static StatedWindow window(List<Statement> statements, @Nullable ZoneId zone) {
    StatedWindow window = StatedWindow.NONE;
    for (Statement statement : statements) {
      window =
          switch (statement.control()) {
            case START -> window.withStart(statement.field(), statement.value(), zone);
            case DELAY -> window.withDelay(statement.field(), statement.value());
            case END -> window.withEnd(statement.field(), statement.value(), zone);
            default -> window;
          };
    }
    return window;
  }
}
