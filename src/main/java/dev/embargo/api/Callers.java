package dev.embargo.api;

import dev.embargo.message.Caller;
import jakarta.inject.Singleton;

/** Says who is making the current request. */
@Singleton
public final class Callers {
  private static final Caller ANONYMOUS = new Caller("anonymous", null);

  public Caller current() {
    return ANONYMOUS;
  }
}
