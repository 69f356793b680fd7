package dev.embargo.gateway;

import java.util.HashMap;
import java.util.Map;

/**
 * Closes a client's channel with an error of the gateway's choosing. The refused command is aimed
 * at an exchange that cannot exist, and the broker's complaint is reworded on its way back. So the
 * broker does the closing, in order and with all of its races.
 */
final class ChannelErrors {
  /** Nobody can declare a name that begins with {@code amq.}. */
  static final String NOWHERE = "amq.refused-by-embargo";

  private final Map<Integer, Close> byChannel = new HashMap<>();

  /** Call when a command for {@link #NOWHERE} is sent. */
  void expect(int channel, Close reason) {
    byChannel.putIfAbsent(channel, reason);
  }

  /** Whether the broker will ignore whatever else is sent on a channel. */
  boolean isClosing(int channel) {
    return !byChannel.isEmpty() && byChannel.containsKey(channel);
  }

  void reopened(int channel) {
    byChannel.remove(channel);
  }

  /** What the client gets for a {@code channel.close} of the broker's. */
  Frame reworded(Frame close) {
    Close reason = byChannel.get(close.channel());
    return reason != null && Close.read(close).text().contains(NOWHERE)
        ? reason.on(close.channel())
        : close;
  }
}
