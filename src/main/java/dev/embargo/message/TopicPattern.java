package dev.embargo.message;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Matches routing keys as the bindings of a topic exchange do. */
public final class TopicPattern {
  private TopicPattern() {}

  public static boolean matches(String binding, String routingKey) {
    String words =
        Arrays.stream(binding.split("\\.", -1))
            .map(
                word ->
                    switch (word) {
                      case "#" -> "(\\..*)?";
                      case "*" -> "\\.[^.]*";
                      default -> Pattern.quote("." + word);
                    })
            .collect(Collectors.joining());
    return ("." + routingKey).matches(words);
  }
}
