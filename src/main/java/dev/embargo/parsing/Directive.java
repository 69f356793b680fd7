package dev.embargo.parsing;

import dev.embargo.message.DirectiveName;
import dev.embargo.message.StatedWindow;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a producer said, and the field, header or pointer that said it. */
public record Directive(DirectiveName directiveName, String field, Object value) {
  /** The window that statements amount to: the latest start and the earliest end. */
  public static StatedWindow window(List<Directive> directives, @Nullable ZoneId zone) {
    StatedWindow window = StatedWindow.NONE;
    for (Directive directive : directives) {
      window =
          switch (directive.directiveName()) {
            case START -> window.withStart(directive.field(), directive.value(), zone);
            case DELAY -> window.withDelay(directive.field(), directive.value());
            case END -> window.withEnd(directive.field(), directive.value(), zone);
            default -> window;
          };
    }
    return window;
  }
}
