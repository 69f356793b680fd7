package dev.embargo.bench.report;

import dev.embargo.bench.system.Kind;
import java.util.Locale;

/** A column of the results: a system, and how many other messages were waiting in it. */
public record Subject(Kind kind, int waiting) {
  public static final Subject EMBARGO = new Subject(Kind.EMBARGO, 0);

  @Override
  public String toString() {
    String name = kind == Kind.BROKER ? "broker alone" : kind.toString();
    return waiting == 0 ? name : String.format(Locale.ROOT, "%s, %,d waiting", name, waiting);
  }
}
