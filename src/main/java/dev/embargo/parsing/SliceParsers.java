package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.embargo.config.Limits;
import java.io.IOException;

/** Opens parsers on stretches of a request, which take any value that the limits allow. */
final class SliceParsers {
  private final JsonFactory json;

  SliceParsers(Limits limits) {
    this.json =
        new JsonFactoryBuilder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxStringLength(Math.max(limits.body(), limits.envelope()))
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();
  }

  JsonParser open(JsonSlice slice) throws IOException {
    return json.createParser(slice.bytes(), slice.from(), slice.to() - slice.from());
  }
}
