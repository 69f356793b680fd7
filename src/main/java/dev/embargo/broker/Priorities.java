package dev.embargo.broker;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a version of RabbitMQ lets a message in a quorum queue pass older ones. */
public enum Priorities {
  /** Before 4.0, none passes. */
  IGNORED,
  /** Up to 4.2, one above 4 passes the rest. */
  TWO,
  /** From 4.3, each of 32 priorities passes all lower ones. */
  STRICT;

  private static final int NORMAL = 4;
  private static final int HIGHEST = 31;
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  /** A version that cannot be read is taken for the one in which most can pass. */
  public static Priorities of(String version) {
    Matcher parts = VERSION.matcher(version);
    if (!parts.find()) {
      return STRICT;
    }
    int major = Integer.parseInt(parts.group(1));
    if (major < 4) {
      return IGNORED;
    }
    return major == 4 && Integer.parseInt(parts.group(2)) < 3 ? TWO : STRICT;
  }

  /** A message can pass only those of a lower rank. */
  public int rank(@Nullable Integer priority) {
    int stated = priority == null ? NORMAL : priority;
    return switch (this) {
      case IGNORED -> NORMAL;
      case TWO -> stated > NORMAL ? NORMAL + 1 : NORMAL;
      case STRICT -> Math.min(stated, HIGHEST);
    };
  }
}
