package dev.embargo.api;

import dev.embargo.loop.Unavailable;
import dev.embargo.message.Refusal;
import io.quarkus.oidc.OIDCException;
import io.quarkus.security.ForbiddenException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Turns every failure of a request into a problem. */
public final class Problems {
  private static final Logger LOG = Logger.getLogger(Problems.class);

  private final Callers callers;

  Problems(Callers callers) {
    this.callers = callers;
  }

  @ServerExceptionMapper
  public Response refused(Refusal refusal) {
    return Problem.of(refusal, refusal.value() != null && callers.seesContent()).toResponse();
  }

  @ServerExceptionMapper(OIDCException.class)
  public Response issuerDown() {
    return refused(
        Refusal.of(
            Refusal.Kind.UNAVAILABLE,
            "The token cannot be checked, since the OIDC issuer does not answer"));
  }

  @ServerExceptionMapper(ForbiddenException.class)
  public Response wrongRole() {
    return refused(
        Refusal.of(
            Refusal.Kind.FORBIDDEN,
            "This token has no role that allows this; /api/v1/me lists those that it has"));
  }

  @ServerExceptionMapper
  public Response unavailable(Unavailable outage) {
    return refused(
        Refusal.of(
            Refusal.Kind.UNAVAILABLE,
            outage.getMessage() + "; send the request again, which is safe if it has a messageId"));
  }

  @ServerExceptionMapper
  public Response unmatched(WebApplicationException failure) {
    return Problem.of(
            failure.getResponse().getStatusInfo(),
            "The routes and what they accept are listed at /q/swagger-ui.")
        .toResponse();
  }

  @ServerExceptionMapper
  public Response surprised(IllegalStateException failure) {
    LOG.error("A request failed", failure);
    return Problem.of(
            Response.Status.INTERNAL_SERVER_ERROR, "Embargo failed; its log has the cause.")
        .toResponse();
  }
}
