package dev.embargo.parsing;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The W3C trace context of an HTTP request. As that standard says, a malformed one is ignored. */
public record RequestTrace(@Nullable String parent, @Nullable String state) {
  public static final String PARENT = "traceparent";
  public static final String STATE = "tracestate";

  private static final Pattern WELL_FORMED =
      Pattern.compile("[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}");
  private static final int LONGEST_STATE = 512;

  /** The message in this trace, unless it names one of its own. */
  public Draft join(Draft draft) {
    if (parent == null
        || !WELL_FORMED.matcher(parent).matches()
        || draft.headers().keySet().stream().anyMatch(PARENT::equalsIgnoreCase)) {
      return draft;
    }
    Map<String, @Nullable Object> headers = new LinkedHashMap<>(draft.headers());
    headers.put(PARENT, parent);
    if (state != null && state.length() <= LONGEST_STATE) {
      headers.putIfAbsent(STATE, state);
    }
    return new Draft(
        draft.fields(), draft.properties(), headers, draft.body(), draft.contentType());
  }
}
