package dev.embargo.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The channels of one publisher. The first few exchanges get one each, so that the loss of an
 * exchange leaves no publish to another in doubt. The rest share one, since channels by the hundred
 * would slow the broker. A channel that waits for a stuck queue is replaced, and kept until its
 * answers have come.
 */
final class ChannelPool {
  private static final int MOST_OWN = 8;

  /** Far more than one round can use up, so that the oldest belongs to an earlier round. */
  private static final int MOST_REPLACED = 256;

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

  boolean isShared(String exchange) {
    return own.size() >= MOST_OWN && !own.containsKey(exchange);
  }

  /** The channel for an exchange's next publish. It has room for that, or soon will have. */
  ConfirmChannel current(String exchange, boolean byItself) throws IOException {
    boolean sharing = isShared(exchange);
    ConfirmChannel channel = sharing ? shared : own.get(exchange);
    if (channel != null
        && (channel.isClosed()
            ? channel.hasNoEntry()
            : channel.hasRoom(byItself) || !channel.isStalled())) {
      return channel;
    }
    if (channel != null) {
      replaced.add(channel);
    }
    if (replaced.size() > MOST_REPLACED) {
      replaced.remove(0).close();
    }
    channel = new ConfirmChannel(link, sharing, listener);
    if (sharing) {
      shared = channel;
    } else {
      own.put(exchange, channel);
    }
    return channel;
  }

  /** Closes what is no longer needed, and lets exchanges that were refused be tried again. */
  void tidy() throws IOException {
    for (Map.Entry<String, ConfirmChannel> entry : List.copyOf(own.entrySet())) {
      ConfirmChannel channel = entry.getValue();
      if (channel.isClosed()
          || (own.size() >= MOST_OWN && channel.unusedNanos() > LONGEST_UNUSED.toNanos())) {
        own.remove(entry.getKey());
        replaced.add(channel);
      }
    }
    for (ConfirmChannel channel : List.copyOf(replaced)) {
      if (!channel.awaitsAnswers()) {
        replaced.remove(channel);
        channel.close();
      }
    }
  }
}
