package dev.embargo.parsing;

import dev.embargo.message.DirectiveName;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells headers that were meant for Embargo from a producer's own. */
public final class Misspellings {
  private static final Pattern NOT_A_LETTER = Pattern.compile("[^a-z]");
  private static final Pattern MEANS_A_START =
      Pattern.compile(
          "x?(visib(le|ility)(from|at|after|start)|delay(ed)?(in)?(ms|msec|millis|milliseconds|s|secs?|seconds|minutes|by|until|time)?)"
              + "|(xopt|opt|x)deliver(y)?(time|delay|at|after)");
  private static final List<String> STARTS =
      List.of("visiblefrom", "xvisiblefrom", "xdelay", "xoptdeliverytime", "xoptdeliverydelay");
  private static final Set<String> WORDS_OF_THEIR_OWN = Set.of("xrelay", "xdecay");

  private Misspellings() {}

  /** Whether only Embargo's own headers may begin like this. */
  public static boolean isReserved(String header) {
    return begins(header, "x-visible") || begins(header, "x-schedule");
  }

  /** For applications that do not know of Embargo, and may have an x-scheduled-by of their own. */
  static boolean isPlainlyOurs(String header) {
    return begins(header, "x-visible-")
        || begins(header, "x-schedule-")
        || nearlySpellsOurStart(header);
  }

  public static boolean nearlySpellsOurStart(String header) {
    return isReserved(header) && nearlySpellsAStart(header);
  }

  public static boolean begins(String header, String prefix) {
    return header.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  static boolean nearlySpellsAStart(String header) {
    String letters = NOT_A_LETTER.matcher(header.toLowerCase(Locale.ROOT)).replaceAll("");
    return DirectiveName.forHeader(header) == null
        && !WORDS_OF_THEIR_OWN.contains(letters)
        && (MEANS_A_START.matcher(letters).matches()
            || STARTS.stream().anyMatch(start -> oneSlipApart(letters, start)));
  }

  /** One letter added, dropped or changed, or two swapped. */
  private static boolean oneSlipApart(String one, String other) {
    int same = 0;
    while (same < Math.min(one.length(), other.length())
        && one.charAt(same) == other.charAt(same)) {
      same++;
    }
    String left = one.substring(same);
    String right = other.substring(same);
    if (left.isEmpty() || right.isEmpty()) {
      return left.length() + right.length() <= 1;
    }
    return left.substring(1).equals(right)
        || left.equals(right.substring(1))
        || left.substring(1).equals(right.substring(1))
        || (left.length() > 1
            && right.equals("" + left.charAt(1) + left.charAt(0) + left.substring(2)));
  }
}
