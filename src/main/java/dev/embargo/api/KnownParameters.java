package dev.embargo.api;

import dev.embargo.message.Refusal;
import dev.embargo.store.lookup.Filter;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.UriInfo;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses a query parameter that the route does not declare: a misspelt filter would match all. */
public final class KnownParameters {
  private final Map<Method, List<String>> declared = new ConcurrentHashMap<>();

  @ServerRequestFilter
  public void check(UriInfo uri, ResourceInfo resource) {
    uri.getQueryParameters()
        .forEach((name, values) -> {
          List<String> known =
              declared.computeIfAbsent(resource.getResourceMethod(), KnownParameters::declaredBy);
          if (!known.contains(name)) {
            throw Refusal.invalid(
                name,
                null,
                "is not a parameter of this route, which takes "
                    + (known.isEmpty() ? "none" : String.join(", ", known)));
          }
          if (values.size() > 1) {
            throw Refusal.invalid(name, null, "is given twice");
          }
        });
  }

  private static List<String> declaredBy(Method route) {
    Stream<String> own =
        Arrays.stream(route.getParameters())
            .flatMap(parameter -> Stream.ofNullable(parameter.getAnnotation(QueryParam.class)))
            .map(QueryParam::value);
    return Stream.concat(
            own,
            route.isAnnotationPresent(TakesFilters.class) ? Filter.NAMES.stream() : Stream.empty())
        .toList();
  }
}
