package dev.embargo.access;

import java.util.List;

/**
 * The roles, for {@code @RolesAllowed}. None implies another, so a route names all that it takes.
 */
public final class Role {
  /** Schedules, and looks up, changes and cancels by id or key. Never reads content back. */
  public static final String PRODUCER = "producer";

  /** Reads records and counts, but no content. */
  public static final String VIEWER = "viewer";

  public static final String OPERATOR = "operator";

  public static final List<String> ALL = List.of(PRODUCER, VIEWER, OPERATOR);

  private Role() {}
}
