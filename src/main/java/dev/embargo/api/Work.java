package dev.embargo.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Tells the {@link RequestGate} what a route takes. A route without it is {@link Kind#SMALL}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Work {
  Kind value();

  /** The kinds of route, by the size of their requests and by what can make them slow. */
  enum Kind {
    /** Its request is at most 64 KiB, and its reply is short. */
    SMALL,
    /** Its request holds one message, of any size. */
    MESSAGE,
    /** Its request holds many messages, and its reply a result for each. */
    BATCH,
    /** It may look at many rows, and its reply may hold many. */
    SEARCH,
    /** Its reply is a body, which it reads and writes a piece at a time. */
    DOWNLOAD,
    /** Its request or its reply has any length, and is worked on as it passes. */
    STREAM
  }
}
