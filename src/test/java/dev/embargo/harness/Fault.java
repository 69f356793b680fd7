package dev.embargo.harness;

/** Lasts until the end of the try block that opened it. */
public interface Fault extends AutoCloseable {
  @Override
  void close();
}
