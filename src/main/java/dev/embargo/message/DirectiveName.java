package dev.embargo.message;

import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a producer can tell Embargo about a message, with its REST field and its headers. */
public enum DirectiveName {
  START("visibleFrom", "x-visible-from", "x-opt-delivery-time"),
  DELAY("delay", "x-delay", "x-opt-delivery-delay"),
  END("visibleTo", "x-visible-to"),
  ZONE("zone", "x-visible-zone"),
  KEY("key", "x-schedule-key"),
  CONFLICT("conflict", "x-schedule-conflict"),
  VERSION("version", "x-schedule-version"),
  CANCEL("", "x-schedule-cancel"),
  ON_CLOSE("onClose", "x-schedule-on-close"),
  /** It has no header, since an AMQP message stays on the host that it came by. */
  VHOST("vhost", ""),
  TENANT("tenant", "x-tenant"),
  EXCHANGE("exchange", "x-target-exchange"),
  ROUTING_KEY("routingKey", "x-target-routing-key");

  private static final Map<String, DirectiveName> BY_HEADER = new HashMap<>();
  private static final Map<String, DirectiveName> BY_FIELD = new HashMap<>();

  static {
    for (DirectiveName directiveName : values()) {
      BY_HEADER.put(directiveName.header, directiveName);
      BY_HEADER.put(directiveName.otherHeader, directiveName);
      BY_FIELD.put(directiveName.field, directiveName);
    }
    BY_FIELD.remove("");
    BY_HEADER.remove("");
  }

  private final String field;
  private final String header;
  private final String otherHeader;

  DirectiveName(String field, String header) {
    this(field, header, header);
  }

  DirectiveName(String field, String header, String otherHeader) {
    this.field = field;
    this.header = header;
    this.otherHeader = otherHeader;
  }

  public static @Nullable DirectiveName forHeader(String name) {
    return BY_HEADER.get(name.toLowerCase(Locale.ROOT));
  }

  public static @Nullable DirectiveName forField(String name) {
    return BY_FIELD.get(name);
  }

  /** Every header that Embargo reads, in lower case. */
  public static Set<String> headers() {
    return Collections.unmodifiableSet(BY_HEADER.keySet());
  }

  public String field() {
    return field;
  }

  public String header() {
    return header;
  }
}
