package dev.embargo.message;

/**
 * A virtual host, with the prefix of Embargo's names on it. Deployments that share a database can
 * differ in either, and a message leaves only where both are the same as where it came in.
 */
public record VirtualHost(String name, String prefix) {
  private static final char END = '\t';

  public static VirtualHost ofStored(String stored) {
    int end = stored.indexOf(END);
    return new VirtualHost(
        stored.substring(0, end), stored.substring(end + 1, stored.length() - 1));
  }

  /** Its spelling in the database. */
  public String stored() {
    return storedOpening(name) + prefix + END;
  }

  /** What that spelling begins with under any prefix. */
  static String storedOpening(String name) {
    return name + END;
  }
}
