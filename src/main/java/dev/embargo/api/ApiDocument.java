package dev.embargo.api;

import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;

/** Adds to the OpenAPI document what all routes share: every error is a problem. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class ApiDocument implements OASFilter {
  @Override
  public Operation filterOperation(Operation operation) {
    Schema problem = OASFactory.createSchema().addType(Schema.SchemaType.OBJECT);
    Stream.of("type", "title", "detail", "code", "field", "value")
        .forEach(
            name ->
                problem.addProperty(
                    name, OASFactory.createSchema().addType(Schema.SchemaType.STRING)));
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
    return operation;
  }
}
