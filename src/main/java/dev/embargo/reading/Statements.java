package dev.embargo.reading;

import dev.embargo.config.Limits;
import dev.embargo.config.Locator;
import dev.embargo.config.Source;
import dev.embargo.message.Control;
import dev.embargo.message.Headers;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Texts;
import dev.embargo.message.Times;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everything that an arrival says to Embargo, from its fields, its headers and its body. */
final class Statements {
  private final List<Statement> all = new ArrayList<>();
  private final Set<Control> overridden;
  private final int longestName;
  private @Nullable String typo;
  private @Nullable String bodyObstacle;

  /**
   * Gathers what it can and refuses nothing, so that a rejection too can be filed under its key.
   */
  Statements(Arrival arrival, Limits limits) {
    this.overridden = arrival.overridden();
    this.longestName = limits.name();
    arrival
        .fields()
        .forEach((control, value) -> all.add(new Statement(control, control.field(), value)));
    for (Headers.Header header : arrival.envelope().headers().entries()) {
      readHeader(header, arrival.source());
    }
    bodyObstacle =
        BodySearch.search(arrival.envelope(), arrival.body(), arrival.source().inBody(), this::add);
  }

  private void readHeader(Headers.Header header, Source source) {
    String name = header.name();
    Control control = Control.forHeader(name);
    for (Locator locator : source.inHeaders()) {
      control = name.equalsIgnoreCase(locator.header()) ? locator.control() : control;
    }
    if (control != null) {
      Object value =
          header.value().nestsDeeperThan(0)
              ? List.of(header.value().typeName())
              : header.value().read();
      if (value != null) {
        add(new Statement(control, name, value));
      }
    } else if (Misspellings.isReserved(name)) {
      typo = name;
    }
  }

  private void add(Statement statement) {
    if (!overridden.contains(statement.control())) {
      all.add(statement);
    }
  }

  /** A header in our own name space that we do not know. */
  @Nullable String typo() {
    return typo;
  }

  /** Why the body could not be searched, if it could not. */
  @Nullable String bodyObstacle() {
    return bodyObstacle;
  }

  boolean has(Control control) {
    return first(control) != null;
  }

  @Nullable Statement first(Control control) {
    for (Statement statement : all) {
      if (statement.control() == control) {
        return statement;
      }
    }
    return null;
  }

  /** The one value of a control. Two that differ are refused, since neither is the safe choice. */
  @Nullable Statement only(Control control) {
    Statement first = first(control);
    for (Statement other : all) {
      if (first != null
          && other.control() == control
          && !other.value().toString().equals(first.value().toString())) {
        throw Refusal.invalid(other.field(), other.value(), "contradicts " + first.field());
      }
    }
    return first;
  }

  @Nullable String text(Control control) {
    Statement statement = only(control);
    return statement == null ? null : Texts.name(statement.field(), statement.value(), longestName);
  }

  /** Text that names something, and so may not be empty. */
  @Nullable String name(Control control) {
    String name = text(control);
    if (name != null && name.isBlank()) {
      throw Refusal.invalid(Objects.requireNonNull(first(control)).field(), name, "is empty");
    }
    return name;
  }

  StatedWindow window(@Nullable ZoneId otherwise) {
    Statement stated = only(Control.ZONE);
    ZoneId zone = stated == null ? otherwise : Times.zone(stated.field(), stated.value());
    return Statement.window(all, zone);
  }
}
