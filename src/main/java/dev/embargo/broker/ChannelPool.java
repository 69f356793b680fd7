package dev.embargo.broker;

import dev.embargo.broker.ConfirmChannel.Use;
import dev.embargo.message.Destination;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The main channels of one publisher. The first few exchanges get one each, so that the loss of an
 * exchange leaves no publish to another in doubt. The rest share one, since channels by the hundred
 * would slow the broker. A channel that stalls is replaced, and kept until its answers have come.
 */
final class ChannelPool {
  private static final int MOST_OWN = 8;
  private static final Duration LONGEST_UNUSED = Duration.ofMinutes(1);

  private final Link link;
  private final ConfirmChannel.Listener listener;
  private final Map<String, ConfirmChannel> own = new HashMap<>();
  private final List<ConfirmChannel> replaced = new ArrayList<>();
  private @Nullable ConfirmChannel shared;

  ChannelPool(Link link, ConfirmChannel.Listener listener) {
    this.link = link;
    this.listener = listener;
  }

  boolean isShared(Destination destination) {
    return own.size() >= MOST_OWN && !own.containsKey(destination.exchange());
  }

  ConfirmChannel current(Destination destination) throws IOException {
    boolean sharing = isShared(destination);
    ConfirmChannel channel = sharing ? shared : own.get(destination.exchange());
    if (channel == null || (channel.isClosed() && !channel.hasNoEntry())) {
      channel = new ConfirmChannel(link, sharing ? Use.SHARED : Use.ONE_EXCHANGE, listener);
      if (sharing) {
        shared = channel;
      } else {
        own.put(destination.exchange(), channel);
      }
    }
    return channel;
  }

  /** Replaces the channels that have stalled, and says whether there were any. */
  boolean replaceStalled(double patienceMillis) throws IOException {
    List<ConfirmChannel> stalled = new ArrayList<>(own.values());
    if (shared != null) {
      stalled.add(shared);
    }
    stalled.removeIf(channel -> !channel.isStalled(patienceMillis));
    for (ConfirmChannel channel : stalled) {
      own.values().remove(channel);
      shared = channel.equals(shared) ? null : shared;
      replaced.add(channel);
      channel.askWhetherItRuns();
    }
    return !stalled.isEmpty();
  }

  List<ConfirmChannel> replaced() {
    return replaced;
  }

  /** Closes what is no longer needed, and lets exchanges that were refused be tried again. */
  void tidy() throws IOException {
    for (Map.Entry<String, ConfirmChannel> entry : List.copyOf(own.entrySet())) {
      ConfirmChannel channel = entry.getValue();
      if (channel.isClosed() || (own.size() >= MOST_OWN && channel.isUnusedFor(LONGEST_UNUSED))) {
        own.remove(entry.getKey());
        replaced.add(channel);
      }
    }
    for (ConfirmChannel channel : List.copyOf(replaced)) {
      if (channel.isIdle()) {
        replaced.remove(channel);
        channel.close();
      }
    }
  }
}
