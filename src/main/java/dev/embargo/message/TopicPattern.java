package dev.embargo.message;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/**
 * The binding key of a topic exchange: {@code *} stands for one word, and {@code #} for any number.
 * A match compares each word of the routing key at most once with each word of the pattern.
 */
public record TopicPattern(List<String> words) {
  private static final String ONE = "*";
  private static final String ANY = "#";
  private static final Pattern NEEDS_ESCAPE = Pattern.compile("(?<![^.])(?=\\\\*[*#](?![^.]))");

  public static TopicPattern of(String text) {
    return new TopicPattern(wordsOf(text));
  }

  public static boolean matches(String binding, String routingKey) {
    return of(binding).matches(wordsOf(routingKey));
  }

  /** As for the broker, an empty key has no word at all. */
  public static List<String> wordsOf(String routingKey) {
    return routingKey.isEmpty() ? List.of() : List.of(routingKey.split("\\.", -1));
  }

  /** How a rule names just this key: a word that would be a wildcard follows a backslash. */
  public static String escape(String routingKey) {
    return routingKey.contains(ONE) || routingKey.contains(ANY)
        ? NEEDS_ESCAPE.matcher(routingKey).replaceAll("\\\\")
        : routingKey;
  }

  public boolean hasWildcard() {
    return words.contains(ONE) || words.contains(ANY);
  }

  public boolean matches(List<String> key) {
    return spans(key, (own, word) -> own.equals(ONE) || own.equals(word));
  }

  /** Whether it matches all that the other does, as far as a comparison word by word shows. */
  public boolean covers(TopicPattern other) {
    return spans(
        other.words, (own, word) -> own.equals(ONE) ? !word.equals(ANY) : own.equals(word));
  }

  /** Whether some routing key matches both. */
  public boolean overlaps(TopicPattern other) {
    if (!other.words.contains(ANY)) {
      return spans(other.words, TopicPattern::agree);
    }
    if (!words.contains(ANY)) {
      return other.overlaps(this);
    }
    // Between their beginnings and their ends, each has room for all the words of the other.
    for (int i = 0; i < Math.min(words.indexOf(ANY), other.words.indexOf(ANY)); i++) {
      if (!agree(words.get(i), other.words.get(i))) {
        return false;
      }
    }
    for (int i = 1; !fromEnd(i).equals(ANY) && !other.fromEnd(i).equals(ANY); i++) {
      if (!agree(fromEnd(i), other.fromEnd(i))) {
        return false;
      }
    }
    return true;
  }

  private String fromEnd(int place) {
    return words.get(words.size() - place);
  }

  private static boolean agree(String one, String other) {
    return one.equals(ONE) || other.equals(ONE) || one.equals(other);
  }

  /**
   * Only the latest # ever takes a further word, since it can take whatever an earlier one could.
   */
  private boolean spans(List<String> key, BiPredicate<String, String> fits) {
    int own = 0;
    int afterAny = -1;
    int takenUpTo = 0;
    int at = 0;
    while (at < key.size()) {
      if (own < words.size() && words.get(own).equals(ANY)) {
        afterAny = ++own;
        takenUpTo = at;
      } else if (own < words.size() && fits.test(words.get(own), key.get(at))) {
        own++;
        at++;
      } else if (afterAny >= 0) {
        own = afterAny;
        at = ++takenUpTo;
      } else {
        return false;
      }
    }
    return words.subList(own, words.size()).stream().allMatch(ANY::equals);
  }
}
