package dev.embargo.api;

import dev.embargo.store.lookup.Filter;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;
import org.jboss.jandex.IndexView;

/** Adds to the OpenAPI document what routes share: the filters, and a problem for every error. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class ApiDocument implements OASFilter {
  /** The summaries of the routes that take filters, as an operation does not name its method. */
  private final Set<String> filtered;

  public ApiDocument(IndexView index) {
    filtered =
        index.getAnnotations(TakesFilters.class).stream()
            .map(mark ->
                mark.target()
                    .annotation(org.eclipse.microprofile.openapi.annotations.Operation.class))
            .map(operation -> operation.value("summary").asString())
            .collect(Collectors.toSet());
  }

  @Override
  public Operation filterOperation(Operation operation) {
    if (filtered.contains(operation.getSummary())) {
      Filter.FIELDS.forEach(field -> operation.addParameter(parameter(field)));
    }
    addProblem(operation);
    return operation;
  }

  private static Parameter parameter(Filter.Field field) {
    return OASFactory.createParameter()
        .name(field.name())
        .in(Parameter.In.QUERY)
        .description(field.description())
        .schema(OASFactory.createSchema().addType(Schema.SchemaType.STRING));
  }

  private static void addProblem(Operation operation) {
    Schema problem = OASFactory.createSchema().addType(Schema.SchemaType.OBJECT);
    Stream.of("type", "title", "detail", "code", "field", "value")
        .forEach(name ->
            problem.addProperty(name, OASFactory.createSchema().addType(Schema.SchemaType.STRING)));
    problem.addProperty("status", OASFactory.createSchema().addType(Schema.SchemaType.INTEGER));
    operation.getResponses().removeAPIResponse("400");
    operation
        .getResponses()
        .addAPIResponse(
            "default",
            OASFactory.createAPIResponse()
                .description("An RFC 9457 problem that names the cause.")
                .content(
                    OASFactory.createContent()
                        .addMediaType(
                            Problem.MEDIA_TYPE, OASFactory.createMediaType().schema(problem))));
  }
}
