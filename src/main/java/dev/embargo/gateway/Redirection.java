package dev.embargo.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Delays;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Headers;
import dev.embargo.message.Names;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import dev.embargo.parsing.Misspellings;
import dev.embargo.parsing.SignedTargets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which publishes wait in Embargo, and addresses those to it. */
final class Redirection {
  private static final FieldValue TRUE = FieldValue.of(true);

  private final Names names;
  private final Sources sources;
  private final VirtualHosts hosts;
  private final SignedTargets targets;

  Redirection(Names names, Sources sources, SignedTargets targets) {
    this.names = names;
    this.sources = sources;
    this.hosts = sources.hosts();
    this.targets = targets;
  }

  String exchange() {
    return names.gateway();
  }

  /** Returns null for a publish that passes as it is. */
  Command.@Nullable DelayedPublish redirect(Publish publish, Frame header, Handshake connection) {
    Envelope envelope = Envelope.decode(header.envelope());
    if (!asksToWait(envelope.headers())
        || sources.leadsIntoEmbargo(hosts.named(connection.virtualHost()), publish.destination())) {
      return null;
    }
    try {
      return redirected(publish, header.bodySize(), envelope, connection);
    } catch (Refusal obstacle) {
      Close refusal =
          Close.preconditionFailed(
              "this message cannot be delayed: " + obstacle.reason(), Method.BASIC_PUBLISH);
      return new Command.DelayedPublish(
          publish, header.bodySize(), Unpooled.EMPTY_BUFFER, Unpooled.EMPTY_BUFFER, refusal);
    }
  }

  private Command.DelayedPublish redirected(
      Publish publish, long bodySize, Envelope envelope, Handshake connection) {
    String host = connection.virtualHost();
    if (!hosts.serves(host)) {
      throw obstacle("Embargo does not serve vhost '" + host + "' (embargo.virtual-hosts)");
    }
    Destination target = publish.destination();
    Envelope copies = copies(envelope.headers());
    if (target.isDefaultExchange() && !copies.headers().entries().isEmpty()) {
      throw obstacle("Embargo does not follow CC or BCC on the default exchange");
    }
    ByteBuf trial = trial(publish, envelope.headers(), copies, connection.spareChannel());
    targets.sign(envelope, host, target);
    Frame header = Frame.contentHeader(publish.channel(), bodySize, envelope.encode());
    if (header.size() > connection.frameMax()) {
      throw obstacle("its headers leave the gateway no room in frame_max " + connection.frameMax());
    }
    // Mandatory, or the broker would confirm it although the gateway's queue is missing.
    Frame method = publish.to(names.gateway(), Publish.MANDATORY).frame();
    ByteBuf both = Frame.onHeap().writeBytes(method.bytes()).writeBytes(header.bytes());
    return new Command.DelayedPublish(publish, bodySize, both, trial, null);
  }

  private static Refusal obstacle(String sentence) {
    return Refusal.of(Refusal.Kind.INVALID, sentence);
  }

  private static boolean asksToWait(Headers headers) {
    for (Headers.Header header : headers.entries()) {
      if (asksToWait(header)) {
        return true;
      }
    }
    return false;
  }

  private static boolean asksToWait(Headers.Header header) {
    DirectiveName directive = DirectiveName.forHeader(header.name());
    if (directive == null) {
      return Misspellings.nearlySpellsOurStart(header.name());
    }
    Object value = shallowValue(header);
    return switch (directive) {
      case VHOST, TENANT, EXCHANGE, ROUTING_KEY -> false;
      case DELAY -> value != null && mayBePositive(header.name(), value);
      default -> value != null;
    };
  }

  /** Lists and tables are not looked into, since they may nest without bound. */
  private static @Nullable Object shallowValue(Headers.Header header) {
    return header.value().nestsDeeperThan(0) ? List.of() : header.value().read();
  }

  /** One that cannot be read is kept as rejected, where it can be mended, and is not sent early. */
  private static boolean mayBePositive(String name, Object delay) {
    try {
      return Delays.millis(name, delay) > 0;
    } catch (Refusal unreadable) {
      return true;
    }
  }

  /** An envelope with only the further routing keys, which topic permissions cover too. */
  private static Envelope copies(Headers headers) {
    Envelope copies = new Envelope();
    for (Headers.Header header : headers.entries()) {
      if (SignedTargets.namesCopies(header)) {
        copies.headers().entries().add(header);
      }
    }
    return copies;
  }

  private static ByteBuf trial(Publish publish, Headers headers, Envelope copies, int channel) {
    // That exchange type keeps a message when it routes it, which a rollback does not undo.
    copies.headers().add("x-recent-history-no-store", TRUE);
    byte[] envelope = copies.encode();
    ByteBuf trial = Frame.onHeap();
    for (byte[] routingKey : routingKeys(publish, headers)) {
      trial
          .writeBytes(new Publish(channel, publish.exchange(), routingKey, 0).frame().bytes())
          .writeBytes(Frame.contentHeader(channel, 0, envelope).bytes());
    }
    return trial;
  }

  /** Its own, and that of its closing event. The service rejects two such that differ. */
  private static List<byte[]> routingKeys(Publish publish, Headers headers) {
    List<byte[]> keys = new ArrayList<>(List.of(publish.routingKey()));
    for (Headers.Header header : headers.entries()) {
      if (keys.size() == 1 && SignedTargets.namesClosingEvent(header)) {
        Object key = shallowValue(header);
        if (key != null) {
          keys.add(Texts.name(header.name(), key, Texts.LONGEST_NAME).getBytes(UTF_8));
        }
      }
    }
    return keys;
  }
}
