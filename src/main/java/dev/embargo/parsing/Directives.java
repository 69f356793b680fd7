package dev.embargo.parsing;

import dev.embargo.config.Limits;
import dev.embargo.config.Locator;
import dev.embargo.config.Source;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Headers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Texts;
import dev.embargo.message.Times;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Everything that an arrival says to Embargo, from its fields, its headers and its body. */
final class Directives {
  private final List<Directive> all = new ArrayList<>();
  private final Set<DirectiveName> overridden;
  private final int longestName;
  private final boolean throughGateway;
  private @Nullable String typo;
  private @Nullable String bodyObstacle;

  /**
   * Gathers what it can and refuses nothing, so that a rejection too can be filed under its key.
   */
  Directives(Arrival arrival, Limits limits) {
    this.overridden = arrival.overridden();
    this.longestName = limits.name();
    this.throughGateway = arrival.source().isGateway();
    arrival
        .fields()
        .forEach((directiveName, value) ->
            all.add(new Directive(directiveName, directiveName.field(), value)));
    // What has left once still holds its key where the source looks for one. A consumer that
    // publishes it again for a retry must not replace a correction by that.
    boolean hasLeftBefore = arrival.envelope().headers().get(OwnHeaders.ID) != null;
    UnaryOperator<List<Locator>> usable =
        locators ->
            hasLeftBefore
                ? locators.stream()
                    .filter(locator -> locator.directiveName() != DirectiveName.KEY)
                    .toList()
                : locators;
    List<Locator> inHeaders = usable.apply(arrival.source().inHeaders());
    for (Headers.Header header : arrival.envelope().headers().entries()) {
      readHeader(header, inHeaders);
    }
    bodyObstacle =
        BodySearch.search(
            arrival.envelope(), arrival.body(), usable.apply(arrival.source().inBody()), this::add);
  }

  private void readHeader(Headers.Header header, List<Locator> locators) {
    String name = header.name();
    DirectiveName directiveName = DirectiveName.forHeader(name);
    for (Locator locator : locators) {
      directiveName =
          name.equalsIgnoreCase(locator.header()) ? locator.directiveName() : directiveName;
    }
    if (directiveName != null) {
      Object value =
          header.value().nestsDeeperThan(0)
              ? List.of(header.value().typeName())
              : header.value().read();
      if (directiveName == DirectiveName.START && value instanceof Instant timestamp) {
        value = Times.latestMeant(timestamp);
      }
      if (value != null) {
        add(new Directive(directiveName, name, value));
      }
    } else if (throughGateway ? Misspellings.isPlainlyOurs(name) : Misspellings.isReserved(name)) {
      typo = name;
    }
  }

  private void add(Directive directive) {
    if (!overridden.contains(directive.directiveName())) {
      all.add(directive);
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

  boolean has(DirectiveName directiveName) {
    return first(directiveName) != null;
  }

  @Nullable Directive first(DirectiveName directiveName) {
    for (Directive directive : all) {
      if (directive.directiveName() == directiveName) {
        return directive;
      }
    }
    return null;
  }

  /** The one value of a control. Two that differ are refused, since neither is the safe choice. */
  @Nullable Directive only(DirectiveName directiveName) {
    Directive first = first(directiveName);
    for (Directive other : all) {
      if (first != null
          && other.directiveName() == directiveName
          && !other.value().toString().equals(first.value().toString())) {
        throw Refusal.invalid(other.field(), other.value(), "contradicts " + first.field());
      }
    }
    return first;
  }

  @Nullable String text(DirectiveName directiveName) {
    Directive directive = only(directiveName);
    return directive == null ? null : Texts.name(directive.field(), directive.value(), longestName);
  }

  /** A source's own tenant holds, whatever the message says. */
  String tenant(Source source) {
    return source.tenant() != null
        ? source.tenant()
        : Objects.requireNonNullElse(text(DirectiveName.TENANT), "");
  }

  /** Text that names something, and so may not be empty. */
  @Nullable String name(DirectiveName directiveName) {
    String name = text(directiveName);
    if (name != null && name.isBlank()) {
      throw Refusal.invalid(Objects.requireNonNull(first(directiveName)).field(), name, "is empty");
    }
    return name;
  }

  StatedWindow window(@Nullable ZoneId otherwise) {
    return Directive.window(all, zone(otherwise));
  }

  /** The window without its end, which may be what cannot be read. */
  StatedWindow start(@Nullable ZoneId otherwise) {
    return Directive.window(
        all.stream().filter(one -> one.directiveName() != DirectiveName.END).toList(),
        zone(otherwise));
  }

  private @Nullable ZoneId zone(@Nullable ZoneId otherwise) {
    Directive stated = only(DirectiveName.ZONE);
    return stated == null ? otherwise : Times.zone(stated.field(), stated.value());
  }
}
