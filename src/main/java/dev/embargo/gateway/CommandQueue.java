package dev.embargo.gateway;

import dev.embargo.message.Envelope;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends a client's frames to the broker in their order. A command that needs a trial waits for its
 * answer, and everything behind it waits too.
 */
final class CommandQueue {
  private static final int MOST_IN_ONE_TRIAL = 1024;
  private static final byte[] NO_PROPERTIES = new Envelope().encode();

  private static final class Entry {
    final Command command;

    /** How many bytes of other frames have been queued before it, ever. */
    final long position;

    boolean decided;
    @Nullable Close refusal;

    Entry(Command command, long position) {
      this.command = command;
      this.position = position;
    }

    void decide(@Nullable Close reason) {
      decided = true;
      refusal = reason;
    }
  }

  private final Outgoing toBroker;
  private final SpareChannel spare;
  private final ChannelErrors errors;
  private final Grants grants;
  private final GatewayMetrics metrics;
  private final Deque<Entry> entries = new ArrayDeque<>();
  private final Outgoing otherFrames;
  private final UnansweredDeclares unansweredDeclares = new UnansweredDeclares();

  private long otherBytesSent;
  private int commandBytes;
  private int trialSize = MOST_IN_ONE_TRIAL;

  CommandQueue(
      Outgoing toBroker,
      SpareChannel spare,
      ChannelErrors errors,
      Grants grants,
      ByteBufAllocator allocator,
      GatewayMetrics metrics) {
    this.toBroker = toBroker;
    this.spare = spare;
    this.errors = errors;
    this.grants = grants;
    this.metrics = metrics;
    this.otherFrames = new Outgoing(allocator);
  }

  void add(Frame frame) {
    (entries.isEmpty() ? toBroker : otherFrames).add(frame);
  }

  void add(Command command) {
    entries.add(new Entry(command, otherBytesSent + otherFrames.size()));
    commandBytes += command.size();
    if (entries.size() == 1) {
      sendDecided();
    }
  }

  int heldBytes() {
    return commandBytes + otherFrames.size();
  }

  void brokerSent(Frame frame) {
    unansweredDeclares.received(frame);
  }

  void stopAwaitingDeclares() {
    unansweredDeclares.forget();
    advance();
  }

  /** Sends what can go. The next trial goes first, so the broker never runs out of work. */
  void advance() {
    if (!entries.isEmpty()) {
      beginTrial();
      sendDecided();
      beginTrial();
    }
  }

  void discard() {
    entries.clear();
    otherFrames.discard();
    commandBytes = 0;
  }

  private void sendDecided() {
    for (Entry first = entries.peek(); first != null && isDecided(first); first = entries.peek()) {
      entries.remove();
      commandBytes -= first.command.size();
      send(first);
      Entry next = entries.peek();
      int between = next == null ? otherFrames.size() : (int) (next.position - otherBytesSent);
      otherFrames.move(between, toBroker);
      otherBytesSent += between;
    }
  }

  private boolean isDecided(Entry entry) {
    if (!entry.decided && entry.command instanceof Command.DelayedPublish publish) {
      if (publish.refusal() != null || grants.has(publish.trial())) {
        entry.decide(publish.refusal());
      } else if (errors.isClosing(publish.original().channel())) {
        entry.decide(Close.preconditionFailed("the channel is closing", Method.BASIC_PUBLISH));
      }
    }
    return entry.decided || entry.command instanceof Command.Noted;
  }

  private void beginTrial() {
    if (spare.isBusy() || !unansweredDeclares.isEmpty() || entries.isEmpty()) {
      return;
    }
    Entry first = entries.getFirst();
    if (!first.decided && first.command instanceof Command.TriedDeclare tried) {
      spare.attempt(List.of(tried.declare().trial(spare.number()).bytes()), first::decide);
      return;
    }
    List<Entry> tried = new ArrayList<>();
    Set<ByteBuf> trials = new LinkedHashSet<>();
    for (Entry entry : entries) {
      if (!(entry.command instanceof Command.DelayedPublish publish)
          || entry.refusal != null
          || trials.size() == trialSize) {
        break;
      }
      if (!isDecided(entry)) {
        tried.add(entry);
        trials.add(publish.trial());
      }
    }
    if (!tried.isEmpty()) {
      metrics.tried.increment(trials.size());
      spare.attempt(trials, refusal -> answered(tried, trials, refusal));
    }
  }

  /** A refusal does not say which of several it was for, so they are tried again, few at first. */
  private void answered(List<Entry> tried, Set<ByteBuf> trials, @Nullable Close refusal) {
    if (refusal == null) {
      trials.forEach(grants::add);
    }
    if (refusal == null || trials.size() == 1) {
      tried.forEach(entry -> entry.decide(refusal));
    }
    trialSize = refusal == null ? Math.min(2 * trialSize, MOST_IN_ONE_TRIAL) : 1;
  }

  private void send(Entry entry) {
    if (entry.command instanceof Command.DelayedPublish publish) {
      send(publish, entry.refusal);
    } else if (entry.command instanceof Command.TriedDeclare tried) {
      send(tried.declare(), entry.refusal);
    } else if (entry.command instanceof Command.Noted noted) {
      send(noted.frame());
    }
  }

  private void send(Command.DelayedPublish publish, @Nullable Close refusal) {
    if (refusal == null) {
      metrics.delayed.increment();
      toBroker.add(publish.toEmbargo());
      return;
    }
    metrics.refused.increment();
    int channel = publish.original().channel();
    errors.expect(channel, refusal);
    toBroker.add(publish.original().to(ChannelErrors.NOWHERE, 0).frame());
    toBroker.add(Frame.contentHeader(channel, publish.bodySize(), NO_PROPERTIES));
  }

  private void send(ExchangeDeclare declare, @Nullable Close ofTrial) {
    Close refusal = declare.refusal(ofTrial);
    if (refusal != null) {
      errors.expect(declare.channel(), refusal);
    }
    send(refusal == null ? declare.after(ofTrial) : declare.lookUp(ChannelErrors.NOWHERE));
  }

  private void send(Frame frame) {
    unansweredDeclares.sent(frame);
    switch (frame.method()) {
      case Method.CHANNEL_OPEN -> errors.reopened(frame.channel());
      case Method.EXCHANGE_DELETE, Method.CONNECTION_UPDATE_SECRET -> grants.forget();
      default -> {}
    }
    toBroker.add(frame);
  }
}
