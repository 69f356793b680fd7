package dev.embargo.parsing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Generates JSON that would change if it were parsed and printed again. */
final class AnyJson {
  private static final List<String> SCALARS =
      List.of(
          "true",
          "false",
          "0",
          "-0.0",
          "1.10",
          "1E+400",
          "834712345678901249834712345678901249",
          "\"\"",
          "\",\"",
          "\"}]\\\"\"",
          "\"\\u0000\\/\"",
          "\"Zoë 🙂\"");
  private static final List<String> NAMES = List.of("visibility", "from", "payload", "", "é");
  private static final List<String> SPACES = List.of("", "", " ", "\t", "\r\n  ");

  private AnyJson() {}

  static String value(Random random) {
    return value(random, 3);
  }

  static String space(Random random) {
    return oneOf(SPACES, random);
  }

  private static String value(Random random, int levels) {
    Supplier<String> inner = () -> space(random) + value(random, levels - 1) + space(random);
    return switch (levels == 0 ? 0 : random.nextInt(3)) {
      case 0 -> oneOf(SCALARS, random);
      case 1 -> "[" + several(random, inner) + "]";
      default ->
          "{" + several(random, () -> '"' + oneOf(NAMES, random) + "\":" + inner.get()) + "}";
    };
  }

  private static String several(Random random, Supplier<String> one) {
    return Stream.generate(one).limit(random.nextInt(4)).collect(joining(","));
  }

  private static String oneOf(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
