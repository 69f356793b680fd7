package dev.embargo.config;

import com.fasterxml.jackson.core.JsonPointer;
import dev.embargo.message.DirectiveName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a source finds a value: in a header, or at a JSON pointer in the body.
 *
 * @param text the setting as written, which refusals name as the field
 * @param path the pointer's steps; empty for a header
 */
public record Locator(
    DirectiveName directiveName, String text, @Nullable String header, List<String> path) {
  private static final String HEADER = "header:";

  static Locator parse(DirectiveName directiveName, String setting, String text) {
    if (text.startsWith(HEADER) && text.length() > HEADER.length()) {
      return new Locator(directiveName, text, text.substring(HEADER.length()).strip(), List.of());
    }
    if (!text.startsWith("/")) {
      throw new WrongSetting(
          setting, "must be a JSON pointer such as /publishAt, or header:<name>");
    }
    List<String> path = new ArrayList<>();
    for (JsonPointer rest = JsonPointer.compile(text); !rest.matches(); rest = rest.tail()) {
      path.add(rest.getMatchingProperty());
    }
    return new Locator(directiveName, text, null, List.copyOf(path));
  }
}
