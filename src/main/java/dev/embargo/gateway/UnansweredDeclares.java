package dev.embargo.gateway;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The declarations of exchanges that the broker has yet to answer. A trial on another channel could
 * overtake one, and miss its exchange.
 */
final class UnansweredDeclares {
  private final Map<Integer, Integer> byChannel = new HashMap<>();

  /** The broker answers nothing on these, though the client may not know it yet. */
  private final Set<Integer> closedByBroker = new HashSet<>();

  boolean isEmpty() {
    return byChannel.isEmpty();
  }

  void forget() {
    byChannel.clear();
  }

  void sent(Frame frame) {
    if (frame.method() == Method.CHANNEL_OPEN) {
      closedByBroker.remove(frame.channel());
    } else if (frame.method() == Method.EXCHANGE_DECLARE
        && ExchangeDeclare.read(frame).isAnswered()
        && !closedByBroker.contains(frame.channel())) {
      byChannel.merge(frame.channel(), 1, Integer::sum);
    }
  }

  void received(Frame frame) {
    int channel = frame.channel();
    switch (frame.method()) {
      case Method.EXCHANGE_DECLARE_OK ->
          byChannel.computeIfPresent(channel, (same, count) -> count == 1 ? null : count - 1);
      case Method.CHANNEL_CLOSE_OK -> byChannel.remove(channel);
      case Method.CHANNEL_CLOSE -> {
        byChannel.remove(channel);
        closedByBroker.add(channel);
      }
      default -> {}
    }
  }
}
