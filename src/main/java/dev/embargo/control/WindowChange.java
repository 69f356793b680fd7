package dev.embargo.control;

import dev.embargo.config.Source;
import dev.embargo.message.Content;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.Headers;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Times;
import dev.embargo.message.Window;
import dev.embargo.parsing.BodySearch;
import dev.embargo.parsing.Directive;
import dev.embargo.parsing.Draft;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an edit says about the window: in its fields, or by a new body that states another one. */
final class WindowChange {
  private WindowChange() {}

  /** With no {@code oldBody}, only the fields count. */
  static StatedWindow of(Draft change, Source source, Content edited, byte @Nullable [] oldBody) {
    Map<DirectiveName, @Nullable Object> fields = change.fields();

    List<Directive> directives = new ArrayList<>();
    if (oldBody != null && change.body() != null) {
      directives.addAll(inBody(change.body(), source));
      directives.removeAll(inBody(oldBody, source));
      directives.removeIf(directive ->
          fields.containsKey(directive.directiveName())
              || (directive.directiveName() == DirectiveName.START
                  && fields.containsKey(DirectiveName.DELAY)));
    }
    fields.forEach((directiveName, value) -> {
      if (value != null) {
        directives.add(new Directive(directiveName, directiveName.field(), value));
      }
    });
    Object zoneName = fields.get(DirectiveName.ZONE);
    if (zoneName == null
        && directives.stream()
            .anyMatch(one ->
                one.directiveName() == DirectiveName.START
                    || one.directiveName() == DirectiveName.END)) {
      zoneName = zoneHeader(edited);
    }
    ZoneId zone =
        zoneName == null ? source.zone() : Times.zone(DirectiveName.ZONE.field(), zoneName);
    StatedWindow window = Directive.window(directives, zone);
    return fields.containsKey(DirectiveName.END) && fields.get(DirectiveName.END) == null
        ? window.withEnd(new StatedWindow.Moment(Window.NEVER, DirectiveName.END.field(), "null"))
        : window;
  }

  private static @Nullable Object zoneHeader(Content content) {
    Headers headers = Envelope.decodeOrEmpty(content.envelope()).headers();
    return headers.entries().stream()
        .map(Headers.Header::name)
        .filter(DirectiveName.ZONE.header()::equalsIgnoreCase)
        .findFirst()
        .map(headers::scalar)
        .orElse(null);
  }

  private static List<Directive> inBody(byte[] body, Source source) {
    List<Directive> found = new ArrayList<>();
    BodySearch.search(new Envelope(), body, source.inBody(), found::add);
    return found;
  }
}
