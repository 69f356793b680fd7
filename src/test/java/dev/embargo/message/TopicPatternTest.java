package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TopicPatternTest {
  private static final List<List<String>> KEYS = keysOfUpTo(6);

  @Property(seed = "1", tries = 400)
  void matchingOverlappingAndCoveringAgreeWithTryingEveryKey(@ForAll long seed) {
    Random random = new Random(seed);
    TopicPattern one = any(random);
    TopicPattern other = any(random);

    List<List<String>> matched = KEYS.stream().filter(one::matches).toList();

    assertThat(matched).isEqualTo(KEYS.stream().filter(key -> matches(one.words(), key)).toList());
    assertThat(one.overlaps(other))
        .as("%s, %s", one, other)
        .isEqualTo(matched.stream().anyMatch(other::matches));
    assertThat(one.covers(one)).isTrue();
    if (other.covers(one)) {
      assertThat(matched).allMatch(other::matches);
    }
  }

  @Test
  @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void manyWildcardsDoNotTryEveryWayToShareTheWords() {
    TopicPattern pattern = TopicPattern.of("#.a.".repeat(60) + "b");

    assertThat(pattern.matches(TopicPattern.wordsOf("a.".repeat(126) + "a"))).isFalse();
    assertThat(pattern.matches(TopicPattern.wordsOf("a.".repeat(126) + "b"))).isTrue();
  }

  @Test
  void onlyAWholeWordThatCouldBeTakenForAWildcardIsEscaped() {
    assertThat(TopicPattern.escape("#.a*.\\*.*b.\\.*")).isEqualTo("\\#.a*.\\\\*.*b.\\.\\*");
  }

  private static TopicPattern any(Random random) {
    List<String> words = List.of("a", "b", "*", "#");
    return new TopicPattern(random.ints(random.nextInt(5), 0, 4).mapToObj(words::get).toList());
  }

  private static boolean matches(List<String> pattern, List<String> key) {
    if (pattern.isEmpty()) {
      return key.isEmpty();
    }
    List<String> rest = pattern.subList(1, pattern.size());
    if (pattern.get(0).equals("#")) {
      return matches(rest, key) || (!key.isEmpty() && matches(pattern, key.subList(1, key.size())));
    }
    return !key.isEmpty()
        && List.of("*", key.get(0)).contains(pattern.get(0))
        && matches(rest, key.subList(1, key.size()));
  }

  private static List<List<String>> keysOfUpTo(int words) {
    List<List<String>> keys = new ArrayList<>(List.of(List.of()));
    for (int i = 0; keys.get(i).size() < words; i++) {
      for (String word : List.of("a", "b", "c")) {
        keys.add(Stream.concat(keys.get(i).stream(), Stream.of(word)).toList());
      }
    }
    return keys;
  }
}
