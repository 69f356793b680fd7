package dev.embargo.faults;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The half of the checker that judges each delivery as it comes. */
final class Arrivals {
  /** A further arrival of an item: the same record again, or else a second record of it. */
  record Copy(Item item, long embargoId, boolean ofSameRecord, long at) {}

  private record Span(long from, long to) {}

  /** How long a publish that began within its window may take to arrive, on a busy machine. */
  private static final long TRANSIT_MILLIS = 10_000;

  private static final long BLACKOUT_MARGIN_MILLIS = 1_000;

  private final Ledger ledger;
  private final Findings findings;
  private final List<Copy> copies = new ArrayList<>();

  /** The hash of the message_id under which a record arrived, unless it was its item's first. */
  private final Map<Long, Integer> otherRecords = new HashMap<>();

  private final Map<String, Integer> highestNumbers = new HashMap<>();
  private final Map<String, Long> latestStarts = new HashMap<>();
  private final Map<String, Long> latestProbes = new HashMap<>();
  private final List<Span> blackouts = new ArrayList<>();
  private final List<Span> standstills = new ArrayList<>();
  private final List<Span> closedHours = new ArrayList<>();

  Arrivals(Ledger ledger, Findings findings) {
    this.ledger = ledger;
    this.findings = findings;
  }

  /** Nothing could be published from then until now, so no window within that may surface. */
  synchronized void blackoutEnds(long since) {
    blackouts.add(new Span(since, System.currentTimeMillis()));
  }

  /** A frozen replica or a silent link lets go of what it has held since then. */
  synchronized void standstillEnds(long since) {
    standstills.add(new Span(since - TRANSIT_MILLIS, System.currentTimeMillis()));
  }

  /** Of the ordered streams, nothing that falls due from now on may come before then. */
  synchronized void orderedAreClosedUntil(long opening) {
    closedHours.add(new Span(System.currentTimeMillis(), opening));
  }

  /** Whether probes sent since then have come by every way and through every lane. */
  synchronized boolean flowsSince(long moment) {
    return latestProbes.values().stream().filter(sentAt -> sentAt >= moment).count()
        == (long) Way.values().length * Item.LANES;
  }

  synchronized List<Copy> copies() {
    return List.copyOf(copies);
  }

  synchronized boolean hasSeen(long embargoId) {
    return otherRecords.containsKey(embargoId);
  }

  synchronized void see(Delivery delivery, boolean lapsed, long at) {
    try {
      judge(delivery, lapsed, at);
    } catch (RuntimeException unrecognisable) {
      findings.add(Breach.ALTERED, unrecognisable + " on " + delivery.getProperties());
    }
  }

  private void judge(Delivery delivery, boolean lapsed, long at) {
    AMQP.BasicProperties properties = delivery.getProperties();
    long embargoId = Long.parseLong(properties.getHeaders().get("x-embargo-id").toString());
    long dueAt = (Long) properties.getHeaders().get("x-embargo-due-at");
    int idHash = properties.getMessageId().hashCode();
    if (!ledger.trial.equals(properties.getAppId())) {
      otherRecords.put(embargoId, idHash);
      if (at < dueAt) {
        findings.add(Breach.EARLY, properties);
      }
      return;
    }
    Item item = ledger.get(Integer.parseInt(properties.getType()));
    if (at < Math.max(item.start, dueAt)) {
      findings.add(Breach.EARLY, item);
    }
    if (item.kind == Kind.ORDERED
        && closedHours.stream()
            .anyMatch(closed -> item.start >= closed.from() && at < closed.to())) {
      findings.add(Breach.OUTSIDE_HOURS, item);
    }
    if (!isIntact(item, delivery, lapsed, dueAt)) {
      findings.add(Breach.ALTERED, item + " came as " + properties);
    }
    // What the sink's own queue repeats or holds back is not the service's doing.
    boolean redelivered = delivery.getEnvelope().isRedeliver();
    boolean direct = !lapsed && !redelivered;
    boolean first = item.arrivedAs == 0;
    if ((direct && isLate(item, at)) || ((direct || first) && surfaces(item, at))) {
      findings.add(Breach.STALE, item + " came " + (at - item.end()) + " ms after its end");
    }
    if (first) {
      item.arrivedIdHash = idHash;
      item.arrivedAs = embargoId;
      seeFirst(item, direct);
      return;
    }
    Integer earlierHash =
        embargoId == item.arrivedAs
            ? Integer.valueOf(item.arrivedIdHash)
            : otherRecords.putIfAbsent(embargoId, idHash);
    if (earlierHash != null && earlierHash != idHash) {
      findings.add(Breach.COPY_UNDER_ANOTHER_ID, item);
    }
    if (direct) {
      copies.add(new Copy(item, embargoId, earlierHash != null, at));
    }
  }

  private void seeFirst(Item item, boolean direct) {
    if (item.kind == Kind.PROBE) {
      latestProbes.merge(item.routingKey() + item.way, item.sentAt, Math::max);
    }
    if (!direct) {
      return;
    }
    if (item.kind == Kind.ORDERED || item.kind == Kind.LIMITED) {
      String stream = item.routingKey() + item.way;
      // One that was never acknowledged has no place in the order.
      if (item.acknowledgedAt >= 0) {
        item.overtaken = highestNumbers.merge(stream, item.number, Math::max) > item.number;
      }
    }
    long latestStart = latestStarts.merge(item.routingKey(), item.start, Math::max);
    // Only a reply over REST tells by when a message was in the store.
    item.overtaken |=
        item.way == Way.REST
            && item.kind == Kind.PLAIN
            && item.isAcknowledged()
            && Math.max(item.start, item.acknowledgedAt) < latestStart;
  }

  private boolean isLate(Item item, long at) {
    return at - TRANSIT_MILLIS > item.end()
        && standstills.stream().noneMatch(s -> item.end() > s.from() && item.start < s.to());
  }

  private boolean surfaces(Item item, long at) {
    return item.kind == Kind.BRIEF
        && blackouts.stream()
            .anyMatch(b ->
                item.start >= b.from()
                    && item.end() + BLACKOUT_MARGIN_MILLIS <= b.to()
                    && at >= b.to());
  }

  private boolean isIntact(Item item, Delivery delivery, boolean lapsed, long dueAt) {
    AMQP.BasicProperties properties = delivery.getProperties();
    Map<String, Object> headers = properties.getHeaders();
    String messageId = item.messageId(ledger.trial);
    return Arrays.equals(item.body(), delivery.getBody())
        && (messageId == null || messageId.equals(properties.getMessageId()))
        && item.label().equals(headers.get("label").toString())
        && (!item.way.speaksAmqp() || headers.get("int16").equals((short) item.number))
        && (item.kind == Kind.DELAYED ? dueAt >= item.start : dueAt == item.start)
        && (item.kind != Kind.BRIEF || headers.get("x-embargo-expires-at").equals(item.end()))
        && (lapsed
            || (item.routingKey().equals(delivery.getEnvelope().getRoutingKey())
                && !headers.containsKey("x-death")
                && hasRightTtl(item, properties.getExpiration())));
  }

  /** The TTL of a message with an end is the time that was left when its publish began. */
  private static boolean hasRightTtl(Item item, String ttl) {
    return switch (item.kind) {
      case BRIEF -> Long.parseLong(ttl) > 0 && Long.parseLong(ttl) <= item.end() - item.start;
      case PERISHABLE -> Item.OWN_TTL.equals(ttl);
      default -> ttl == null;
    };
  }
}
