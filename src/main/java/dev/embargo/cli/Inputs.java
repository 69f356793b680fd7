package dev.embargo.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens the files that commands are given. */
final class Inputs {
  private Inputs() {}

  /** A dash is standard input. */
  static InputStream open(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw Failure.wrongUse(file + " is a folder, not a file.");
    }
    return file.toString().equals("-") ? System.in : Files.newInputStream(file);
  }
}
