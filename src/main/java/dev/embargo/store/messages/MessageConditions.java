package dev.embargo.store.messages;

/** SQL conditions on a row of {@code scheduled_message} that the statement calls {@code m}. */
public final class MessageConditions {
  /** A later valid message stands under its key. */
  public static final String HAS_LATER =
      """
      exists (select from scheduled_message
              where (key, tenant, id) > (m.key, m.tenant, m.id) and (key, tenant) <= (m.key, m.tenant)
                and key <= m.key and vhost = m.vhost and valid offset 0)\
      """;

  public static final String HAS_WAITING_REPLAY =
      """
      exists (select from scheduled_message replay where replays = m.id
                and exists (select from timer where id = replay.id offset 0) offset 0)\
      """;

  private MessageConditions() {}

  /** An older message under its key has an {@code outcome} that meets a condition. */
  public static String hasOlderWith(String outcome) {
    return """
    exists (select from scheduled_message older
            where key = m.key and tenant = m.tenant and vhost = m.vhost and id + 0 < m.id
              and (select %s from outcome where id = older.id) offset 0)\
    """
        .formatted(outcome);
  }
}
