package dev.embargo.api;

import dev.embargo.message.Precondition;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.core.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** The headers with which a change is refused if another came first. */
public final class Preconditions {
  @HeaderParam(HttpHeaders.IF_MATCH)
  @Nullable String ifMatch;

  @HeaderParam(HttpHeaders.IF_NONE_MATCH)
  @Nullable String ifNoneMatch;

  Precondition get() {
    return new Precondition(ifMatch, ifNoneMatch);
  }
}
