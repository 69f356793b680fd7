package dev.embargo.api;

import dev.embargo.access.RefusedToken;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.UnauthorizedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Answers a caller who is not known, and tells both the caller and the log why. */
public final class RefusedTokens {
  private static final Logger LOG = Logger.getLogger(RefusedTokens.class);

  /** The reasons are a fixed few, so strangers can fill neither this nor the log. */
  private final Map<String, Long> minuteLogged = new ConcurrentHashMap<>();

  @ServerExceptionMapper({
    UnauthorizedException.class,
    AuthenticationFailedException.class,
    RefusedToken.class
  })
  public Response unknownCaller(RuntimeException failure, HttpServerRequest request) {
    String detail = "Send a valid token in the header Authorization: Bearer <token>.";
    if (request.headers().contains(HttpHeaders.AUTHORIZATION)) {
      String reason = RefusedToken.reasonOf(failure);
      Long minute = Duration.ofNanos(System.nanoTime()).toMinutes();
      if (!Objects.equals(minuteLogged.put(reason, minute), minute)) {
        LOG.infof("A token from %s was refused, since %s", request.remoteAddress(), reason);
      }
      detail = "The token is refused, since " + reason + ".";
    }
    return Problem.of(Response.Status.UNAUTHORIZED, detail).toResponse();
  }
}
