package dev.embargo.cli;

/** Ends a command with a sentence and an exit code. */
final class Failure extends RuntimeException {
  static final int REFUSED = 1;
  static final int WRONG_USE = 2;
  static final int INCOMPLETE = 3;

  private static final long serialVersionUID = 1L;

  private final int exitCode;
  private final String sentence;

  private Failure(int exitCode, String sentence) {
    super(sentence, null, false, false);
    this.exitCode = exitCode;
    this.sentence = sentence;
  }

  static Failure refused(String sentence) {
    return new Failure(REFUSED, sentence);
  }

  static Failure wrongUse(String sentence) {
    return new Failure(WRONG_USE, sentence);
  }

  /** Running the command again may help. */
  static Failure incomplete(String sentence) {
    return new Failure(INCOMPLETE, sentence);
  }

  int exitCode() {
    return exitCode;
  }

  String sentence() {
    return sentence;
  }
}
