package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The keys under which single queues are bound to Embargo's exchange for them. */
public final class QueueKeys {
  /** {@link Texts#name} lets no routing key have it, so a message's own key reaches no queue. */
  private static final String MARK = "\uFFFD";

  private static final int LONGEST_QUEUE = Texts.LONGEST_NAME - MARK.getBytes(UTF_8).length;

  private QueueKeys() {}

  public static String of(String queue) {
    return MARK + queue;
  }

  /** Refuses a name that has no key. */
  public static String checkedName(String queue) {
    if (queue.isEmpty() || queue.getBytes(UTF_8).length > LONGEST_QUEUE) {
      throw Refusal.invalid("queue", queue, "must have from 1 to " + LONGEST_QUEUE + " bytes");
    }
    return Texts.name("queue", queue, LONGEST_QUEUE);
  }
}
