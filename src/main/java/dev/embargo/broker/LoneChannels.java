package dev.embargo.broker;

import dev.embargo.loop.Timeouts;
import dev.embargo.message.Destination;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Channels that carry one publish at a time, for messages that may close or freeze theirs. Each
 * stuck destination ties one up, so destinations with like names may have only a share of them.
 */
final class LoneChannels {
  private static final int MOST = 512;
  private static final int MOST_AT_WORK = 16;
  private static final int SHARES = 4;
  private static final Duration LONGEST_UNUSED = Duration.ofSeconds(10);

  /** A word with a digit in it, which is most likely someone's id. */
  private static final Pattern ID = Pattern.compile("(?<![^.])[^.\\d]*+\\d[^.]*+");

  private static final class Lone {
    final ConfirmChannel channel;
    String family = "";

    Lone(ConfirmChannel channel) {
      this.channel = channel;
    }
  }

  private final Link link;
  private final ConfirmChannel.Listener listener;
  private final int most;
  private final List<Lone> all = new ArrayList<>();

  LoneChannels(Link link, ConfirmChannel.Listener listener) {
    this.link = link;
    this.listener = listener;
    int allowed = link.connection().getChannelMax();
    this.most = allowed == 0 ? MOST : Math.min(MOST, allowed / 2);
  }

  /** Hands an idle channel to {@code use}, or says why there is none for this destination. */
  Opening open(
      Destination destination, double patienceMillis, Function<ConfirmChannel, Opening> use)
      throws IOException {
    String family =
        destination.exchange() + " " + ID.matcher(destination.routingKey()).replaceAll("*");
    all.removeIf(lone -> lone.channel.isClosed());
    Lone idle = null;
    int atWork = 0;
    int kin = 0;
    int kinStuck = 0;
    for (Lone lone : all) {
      if (lone.channel.isIdle()) {
        idle = lone;
        continue;
      }
      atWork += lone.channel.isStalled(patienceMillis) ? 0 : 1;
      if (lone.family.equals(family) && !lone.channel.isGivenUp()) {
        kin++;
        kinStuck += lone.channel.isStalled((double) Timeouts.CONFIRM_IN_ROUND.toMillis()) ? 1 : 0;
      }
    }
    if (kin >= Math.max(1, most / SHARES) || (idle == null && all.size() >= most)) {
      return kinStuck * 2 >= kin ? Opening.None.CROWDED : Opening.None.STALLED;
    }
    if (idle == null) {
      if (atWork >= MOST_AT_WORK) {
        return Opening.None.FULL;
      }
      idle = new Lone(new ConfirmChannel(link, ConfirmChannel.Use.LONE, listener));
      all.add(idle);
    }
    idle.family = family;
    return use.apply(idle.channel);
  }

  boolean isAnyStalled(double patienceMillis) {
    return all.stream().anyMatch(lone -> lone.channel.isStalled(patienceMillis));
  }

  /**
   * To close a channel that a stuck queue holds would wait for that queue, so only a new connection
   * gets them back.
   */
  boolean areWornOut() {
    return all.stream().filter(lone -> lone.channel.isGivenUp()).count() > most / 2;
  }

  /** Closes a few that are no longer needed; all at once would hold up the lane. */
  void tidy() throws IOException {
    for (Lone lone :
        all.stream()
            .filter(one -> one.channel.isIdle() && one.channel.isUnusedFor(LONGEST_UNUSED))
            .limit(MOST_AT_WORK)
            .toList()) {
      all.remove(lone);
      lone.channel.close();
    }
  }
}
