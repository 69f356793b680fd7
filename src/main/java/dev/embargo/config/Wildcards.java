package dev.embargo.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A list of names in a setting, in which {@code *} stands for any text. */
public record Wildcards(Pattern pattern) {
  static Wildcards of(Optional<List<String>> names) {
    return new Wildcards(
        Pattern.compile(
            names.orElse(List.of()).stream()
                .map(glob -> Pattern.quote(glob.strip()).replace("*", "\\E.*\\Q"))
                .collect(Collectors.joining("|"))));
  }

  public boolean match(String name) {
    return !name.isEmpty() && pattern.matcher(name).matches();
  }
}
