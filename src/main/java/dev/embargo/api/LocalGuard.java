package dev.embargo.api;

import dev.embargo.access.Login;
import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.message.Refusal;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.Json;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/**
 * Without a login, keeps out the pages that are open in a browser on the same machine. One could
 * post a form here, or point its own host name at loopback and then read the replies.
 */
@Singleton
final class LocalGuard {

  private static final Logger LOG = Logger.getLogger(LocalGuard.class);
  private static final Set<HttpMethod> READING = Set.of(HttpMethod.GET, HttpMethod.HEAD);
  private static final int BEFORE_THE_ROUTES = 10_000;

  void register(@Observes Filters filters, Settings settings, Config config) {
    if (Login.of(settings, config) != Login.NONE) {
      return;
    }
    String host = config.getValue(Login.HOST, String.class);
    boolean local = isLoopback(host);
    if (!local) {
      LOG.warnf("There is no login, so whoever reaches %s can read and change every message", host);
    }
    List<String> ownNames = List.of(host, "localhost", "127.0.0.1", "[::1]");
    filters.register(
        context -> {
          HostAndPort named = context.request().authority();
          if (local
              && (named == null || ownNames.stream().noneMatch(named.host()::equalsIgnoreCase))) {
            refuse(context, "Without a login, Embargo answers only as localhost or " + host);
          } else if (!READING.contains(context.request().method())
              && comesFromAnotherSite(context.request())) {
            refuse(context, "Without a login, Embargo takes no request from another site's page");
          } else {
            context.next();
          }
        },
        BEFORE_THE_ROUTES);
  }

  private static boolean isLoopback(String host) {
    try {
      return InetAddress.getByName(host).isLoopbackAddress();
    } catch (UnknownHostException unknown) {
      throw new WrongSetting(Login.HOST, "must be an address of this machine");
    }
  }

  /**
   * A browser sends at least one of these two headers with a write; other programs send neither.
   */
  private static boolean comesFromAnotherSite(HttpServerRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin");
    }
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    return origin != null && !origin.endsWith("://" + request.getHeader(HttpHeaders.HOST));
  }

  private static void refuse(RoutingContext context, String why) {
    Problem problem = Problem.of(Refusal.of(Refusal.Kind.FORBIDDEN, why), false);
    context.request().resume();
    context
        .response()
        .setStatusCode(problem.status())
        .putHeader(HttpHeaders.CONTENT_TYPE, Problem.MEDIA_TYPE)
        .end(Json.encode(problem));
  }
}
