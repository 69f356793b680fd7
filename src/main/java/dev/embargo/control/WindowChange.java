package dev.embargo.control;

import dev.embargo.config.Source;
import dev.embargo.message.Content;
import dev.embargo.message.Control;
import dev.embargo.message.Envelope;
import dev.embargo.message.Headers;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Times;
import dev.embargo.message.Window;
import dev.embargo.reading.BodySearch;
import dev.embargo.reading.Draft;
import dev.embargo.reading.Statement;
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
    Map<Control, @Nullable Object> fields = change.fields();

    List<Statement> statements = new ArrayList<>();
    if (oldBody != null && change.body() != null) {
      statements.addAll(inBody(change.body(), source));
      statements.removeAll(inBody(oldBody, source));
      statements.removeIf(
          statement ->
              fields.containsKey(statement.control())
                  || (statement.control() == Control.START && fields.containsKey(Control.DELAY)));
    }
    fields.forEach(
        (control, value) -> {
          if (value != null) {
            statements.add(new Statement(control, control.field(), value));
          }
        });
    Object zoneName = fields.get(Control.ZONE);
    if (zoneName == null
        && statements.stream()
            .anyMatch(one -> one.control() == Control.START || one.control() == Control.END)) {
      zoneName = zoneHeader(edited);
    }
    ZoneId zone = zoneName == null ? source.zone() : Times.zone(Control.ZONE.field(), zoneName);
    StatedWindow window = Statement.window(statements, zone);
    return fields.containsKey(Control.END) && fields.get(Control.END) == null
        ? new StatedWindow(
            window.start(),
            window.delay(),
            new StatedWindow.Moment(Window.NEVER, Control.END.field(), "null"))
        : window;
  }

  private static @Nullable Object zoneHeader(Content content) {
    Headers headers = Envelope.decodeOrEmpty(content.envelope()).headers();
    return headers.entries().stream()
        .map(Headers.Header::name)
        .filter(Control.ZONE.header()::equalsIgnoreCase)
        .findFirst()
        .map(headers::scalar)
        .orElse(null);
  }

  private static List<Statement> inBody(byte[] body, Source source) {
    List<Statement> found = new ArrayList<>();
    BodySearch.search(new Envelope(), body, source.inBody(), found::add);
    return found;
  }
}
