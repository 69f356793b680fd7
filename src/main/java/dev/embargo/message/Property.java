package dev.embargo.message;

import java.util.List;

/** The properties of an AMQP message, in the order of the wire. */
public enum Property {
  CONTENT_TYPE("contentType"),
  CONTENT_ENCODING("contentEncoding"),
  HEADERS("headers"),
  DELIVERY_MODE("deliveryMode", 1),
  PRIORITY("priority", 1),
  CORRELATION_ID("correlationId"),
  REPLY_TO("replyTo"),
  EXPIRATION("expiration"),
  MESSAGE_ID("messageId"),
  TIMESTAMP("timestamp", 8),
  TYPE("type"),
  USER_ID("userId"),
  APP_ID("appId"),
  CLUSTER_ID("clusterId");

  public static final List<Property> IN_WIRE_ORDER = List.of(values());

  private final String jsonName;
  private final int width;

  Property(String jsonName) {
    this(jsonName, 0);
  }

  Property(String jsonName, int width) {
    this.jsonName = jsonName;
    this.width = width;
  }

  public String jsonName() {
    return jsonName;
  }

  /** The size of a number in bytes; zero for what carries its own length. */
  int width() {
    return width;
  }

  public boolean isNumber() {
    return width > 0;
  }
}
