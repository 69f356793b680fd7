package dev.embargo.faults;

/**
 * A kind of fault.
 *
 * @param copiesEach how often it may repeat the publish of one message
 * @param needsTraffic whether it waits for messages to pass, and so cannot strike an idle service
 */
record Mishap(String name, int copiesEach, boolean needsTraffic, Script script) {
  /** Injects the fault and heals it. */
  interface Script {
    void play(Scene scene) throws Exception;
  }

  static Mishap anyTime(String name, int copiesEach, Script script) {
    return new Mishap(name, copiesEach, false, script);
  }

  static Mishap inTraffic(String name, int copiesEach, Script script) {
    return new Mishap(name, copiesEach, true, script);
  }
}
