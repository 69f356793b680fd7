package dev.embargo.broker;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * One of Embargo's queues. Its arguments cannot be changed once it exists, so one that lacks only
 * the preferred ones is used as it is, until someone deletes it.
 */
final class QuorumQueue {
  private final String name;
  private final Map<String, Object> needed;
  private final Map<String, Object> all;
  private boolean lacksPreferred;

  QuorumQueue(String name, Map<String, Object> needed, Map<String, Object> preferred) {
    this.name = name;
    this.needed = new HashMap<>(needed);
    this.needed.put("x-queue-type", "quorum");
    // RabbitMQ 4 drops a message after 20 deliveries by default, and 3.10 takes -1 to mean none.
    this.needed.put("x-delivery-limit", Integer.MAX_VALUE);
    this.all = new HashMap<>(this.needed);
    this.all.putAll(preferred);
  }

  void declare(Channels channels) throws IOException {
    try {
      // The broker logs each refusal, so it is not asked again for what it has refused.
      if (lacksPreferred) {
        channels.get().queueDeclarePassive(name);
      } else {
        channels.get().queueDeclare(name, true, false, false, all);
      }
    } catch (IOException failure) {
      if (!Channels.isRefusal(failure)) {
        throw failure;
      }
      boolean deleted = lacksPreferred;
      lacksPreferred = false;
      channels.get().queueDeclare(name, true, false, false, deleted ? all : needed);
      lacksPreferred = !deleted;
    }
  }
}
