package dev.embargo.message;

/** The names of Embargo's own exchanges and queues. */
public record Names(String prefix) {
  public static final String BUILT_IN_SOURCE = "intake";

  /** With a dot, so that it is not the name of a user's own source. */
  public static final String GATEWAY_SOURCE = "embargo.gateway";

  public String intake() {
    return prefix + ".intake";
  }

  public String outbound() {
    return prefix + ".outbound";
  }

  public String parked() {
    return prefix + ".parked";
  }

  /** The queue for what a detour has dead-lettered, and the first words of what leads there. */
  public String rescue() {
    return intake() + ".rescue";
  }

  public String events() {
    return prefix + ".events";
  }

  /** The exchange for what Embargo sends to itself. */
  public String control() {
    return prefix + ".control";
  }

  /** The exchange and the queue for what a gateway has redirected. */
  public String gateway() {
    return prefix + ".gateway";
  }

  /** The exchange for what goes to one queue alone. */
  public String direct() {
    return prefix + ".direct";
  }

  public String demo() {
    return prefix + ".demo";
  }

  public String queueOf(String source) {
    return switch (source) {
      case BUILT_IN_SOURCE -> intake();
      case GATEWAY_SOURCE -> gateway();
      default -> prefix + ".source." + source;
    };
  }

  /** The exchange and queue that take a message which a source's queue has dead-lettered. */
  public String detourOf(String source) {
    return queueOf(source) + ".detour";
  }

  /** Whether publishing there would reach Embargo's own workings. */
  public boolean isInternal(String name) {
    return name.equals(intake())
        || name.equals(parked())
        || name.equals(control())
        || name.equals(direct())
        || name.startsWith(rescue())
        || name.equals(events())
        || name.equals(detourOf(BUILT_IN_SOURCE))
        || name.equals(gateway())
        || name.equals(detourOf(GATEWAY_SOURCE))
        || name.startsWith(prefix + ".source.");
  }
}
