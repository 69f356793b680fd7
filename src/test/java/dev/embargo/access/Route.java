package dev.embargo.access;

import static dev.embargo.access.Role.OPERATOR;
import static dev.embargo.access.Role.PRODUCER;
import static dev.embargo.access.Role.VIEWER;

import java.util.List;
import java.util.Set;

/**
 * What one route of the API must answer. Names in braces stand for what {@link RouteWalkIT} stores
 * for one tenant: {id} and {key} for a waiting message, {key} also for a schedule, {rejected} for a
 * rejected one.
 *
 * @param request the method, and the path under /api/v1
 * @param roles those that may call it
 * @param status what they get
 * @param foreign what an operator of another tenant gets
 */
record Route(String request, Set<String> roles, int status, int foreign, String body) {
  static final Set<String> PUBLIC = Set.of();

  private static final Set<String> ALL_ROLES = Set.copyOf(Role.ALL);
  private static final Set<String> WRITERS = Set.of(PRODUCER, OPERATOR);
  private static final Set<String> READERS = Set.of(VIEWER, OPERATOR);
  private static final Set<String> OPERATORS = Set.of(OPERATOR);

  private static final String REPLACEMENT =
      "{'routingKey': 'walk', 'key': '{key}', 'tenant': 'acme', 'payload': 1}";

  private static final String SCHEDULE =
      "{'every': '2h', 'message': {'routingKey': 'walk', 'payload': 'canary'}}";

  static final List<Route> ALL =
      List.of(
          new Route("GET /login", PUBLIC, 200, 200),
          new Route("GET /me", ALL_ROLES, 200, 200),
          new Route("POST /messages", WRITERS, 201, 403, REPLACEMENT),
          new Route("POST /messages/batch", WRITERS, 200, 200, "[" + REPLACEMENT + "]"),
          new Route("GET /messages", READERS, 200, 200),
          new Route("GET /messages/{id}", ALL_ROLES, 200, 404),
          new Route("GET /messages/{rejected}", ALL_ROLES, 200, 404),
          new Route("GET /messages/{id}/payload", OPERATORS, 200, 404),
          new Route("PATCH /messages/{id}", WRITERS, 200, 404, "{'delay': '2h'}"),
          new Route("PATCH /messages/{rejected}", OPERATORS, 200, 404, "{'routingKey': 'b'}"),
          new Route("DELETE /messages/{id}", WRITERS, 200, 404),
          new Route("DELETE /messages/{rejected}", WRITERS, 200, 404),
          new Route("POST /messages/{id}/release", OPERATORS, 200, 404),
          new Route("POST /messages/{rejected}/retry", OPERATORS, 400, 404),
          new Route("POST /messages/{id}/restore", OPERATORS, 409, 404),
          new Route("POST /messages/{id}/replay", OPERATORS, 409, 404),
          new Route("POST /messages/restore", OPERATORS, 200, 200, "{'filter': {'key': '{key}'}}"),
          new Route("POST /messages/replay", OPERATORS, 200, 200, "{'filter': {'key': '{key}'}}"),
          new Route("GET /keys/{key}?tenant=acme", ALL_ROLES, 200, 403),
          new Route("DELETE /keys/{key}?tenant=acme", WRITERS, 200, 403),
          new Route("POST /messages/cancel", OPERATORS, 200, 200, "{'filter': {'key': '{key}'}}"),
          new Route(
              "POST /messages/retry", OPERATORS, 200, 200, "{'filter': {'state': 'rejected'}}"),
          new Route(
              "POST /messages/reschedule",
              OPERATORS,
              200,
              200,
              "{'filter': {'key': '{key}'}, 'visibleFrom': '2090-01-01T00:00:00Z'}"),
          new Route("POST /messages/release", OPERATORS, 200, 200, "{'filter': {'key': '{key}'}}"),
          new Route("GET /messages?search={id}", READERS, 200, 200),
          new Route("GET /problems?tenant=acme", READERS, 200, 403),
          new Route("GET /export?key={key}&tenant=acme", OPERATORS, 200, 403),
          new Route("GET /export?key={key}", OPERATORS, 200, 200),
          new Route("POST /import", OPERATORS, 200, 200, REPLACEMENT),
          new Route("GET /topology", OPERATORS, 200, 403),
          new Route("GET /messages?tenant=acme&total=true", READERS, 200, 403),
          new Route("POST /messages/preview", WRITERS, 200, 403, REPLACEMENT),
          new Route("POST /messages/{id}/preview", WRITERS, 200, 404, "{'delay': '2h'}"),
          new Route("GET /time?start=2030-01-03T09:00:00Z", ALL_ROLES, 200, 200),
          new Route("GET /zones", ALL_ROLES, 200, 200),
          new Route("GET /exchange", READERS, 200, 403),
          new Route("GET /status", READERS, 200, 200),
          new Route("GET /encryption", READERS, 200, 403),
          new Route("GET /readings?key={key}&tenant=acme", OPERATORS, 200, 403),
          new Route("GET /stats?tenant=acme", READERS, 200, 403),
          new Route("GET /forecast?tenant=acme", READERS, 200, 403),
          new Route("GET /schedules", READERS, 200, 200),
          new Route("POST /schedules/preview", ALL_ROLES, 200, 200, "{'cron': '@daily'}"),
          new Route("PUT /schedules/{key}?tenant=acme", WRITERS, 200, 403, SCHEDULE),
          new Route("GET /schedules/{key}?tenant=acme", ALL_ROLES, 200, 403),
          new Route("DELETE /schedules/{key}?tenant=acme", WRITERS, 200, 403),
          new Route("POST /schedules/{key}/pause?tenant=acme", WRITERS, 200, 403),
          new Route("POST /schedules/{key}/resume?tenant=acme", WRITERS, 200, 403),
          new Route("GET /destinations", READERS, 200, 403),
          new Route("PUT /destinations?routingKey=b", OPERATORS, 200, 403, "{'paused': true}"),
          new Route("PATCH /destinations?routingKey=b", OPERATORS, 200, 403, "{'perSecond': 5}"),
          new Route("DELETE /destinations?routingKey=b", OPERATORS, 200, 403));

  Route(String request, Set<String> roles, int status, int foreign) {
    this(request, roles, status, foreign, null);
  }

  /** A method and a path, without the query and whatever its parameters are called. */
  static String shape(String request) {
    return request.replaceAll("\\?.*", "").replaceAll("\\{[^}]*}", "{}");
  }

  @Override
  public String toString() {
    return request;
  }
}
