package dev.embargo.harness;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of the signatures that tests use. */
public final class Unchecked {
  public interface Action {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action action) {
    get(() -> {
      action.run();
      return null;
    });
  }
}
