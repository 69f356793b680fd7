package dev.embargo.start;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import io.smallrye.config.ConfigMappings.ConfigClass;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Refuses a misspelt variable. Quarkus would pass over it, and the default would hold instead. */
final class SettingNames {
  /** What Kubernetes sets for each Service whose name begins with embargo. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT|PORT_\\d+_(TCP|UDP|SCTP)(_.+)?)");

  /** The command line's, which a shell that starts the service may well have set. */
  private static final Pattern OF_THE_COMMAND =
      Pattern.compile("EMBARGO_(URL|TOKEN|BROKER_URL|RABBITMQCTL|JAVA_OPTIONS)");

  /** Longest first, so that A_TARGET_EXCHANGE is not taken for the exchange of A_TARGET. */
  private static final List<String> KNOWN =
      ConfigClass.configClass(Settings.class).getProperties().keySet().stream()
          .filter(name -> !name.endsWith("[*]"))
          .sorted(Comparator.comparingInt(String::length).reversed().thenComparing(name -> name))
          .toList();

  private SettingNames() {}

  static boolean isVariable(String name) {
    return name.matches("(EMBARGO|QUARKUS|RABBITMQ)_\\w+");
  }

  /**
   * The setting of a variable that Quarkus would pass over although it is right: that of a token,
   * source or outbox whose name has several words. NEWS_DESK becomes news-desk.
   */
  static Optional<String> overlooked(String variable) {
    if (!variable.startsWith("EMBARGO_")
        || SERVICE_LINK.matcher(variable).matches()
        || OF_THE_COMMAND.matcher(variable).matches()) {
      return Optional.empty();
    }
    for (String known : KNOWN) {
      // An item of a list can be set by its index.
      Matcher match =
          Pattern.compile(spelt(known, "(.+)") + "(?:_(?<index>\\d+)_)?").matcher(variable);
      if (match.matches()) {
        if (!known.contains("*") || !match.group(1).matches("[^_].*_.*")) {
          return Optional.empty();
        }
        String name = match.group(1).toLowerCase(Locale.ROOT).replace('_', '-');
        String index = match.group("index") == null ? "" : "[" + match.group("index") + "]";
        return Optional.of(known.replace("*", name) + index);
      }
    }
    throw unknown(variable);
  }

  /** The variable for a setting, with a name in the place of its star. */
  private static String spelt(String setting, String name) {
    return Arrays.stream(setting.split("\\*", -1))
        .map(WrongSetting::variable)
        .collect(Collectors.joining(name));
  }

  static WrongSetting unknown(String name) {
    String variable = WrongSetting.variable(name);
    String[] words = variable.split("_", -1);
    String nearest =
        KNOWN.stream()
            .map(known -> spelt(known, words.length > 3 ? words[2] : "<NAME>"))
            .min(Comparator.comparingInt(known -> distance(variable, known)))
            .orElseThrow();
    return new WrongSetting(name + " is not a setting; the nearest is " + nearest);
  }

  /** The fewest characters to add, drop or change. */
  private static int distance(String one, String other) {
    int[] above = IntStream.rangeClosed(0, other.length()).toArray();
    for (int i = 0; i < one.length(); i++) {
      int[] row = new int[above.length];
      row[0] = i + 1;
      for (int j = 0; j < other.length(); j++) {
        int changed = above[j] + (one.charAt(i) == other.charAt(j) ? 0 : 1);
        row[j + 1] = Math.min(changed, Math.min(row[j], above[j + 1]) + 1);
      }
      above = row;
    }
    return above[other.length()];
  }
}
