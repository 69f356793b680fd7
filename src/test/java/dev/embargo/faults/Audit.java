package dev.embargo.faults;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The half of the checker that compares what was sent, what arrived and what the store says. */
final class Audit {
  static final int RATE_LIMIT = 200;

  /**
   * The most that one replica can have in hand: a round in each lane, and the intake's prefetch.
   */
  private static final int IN_RELEASE = Item.LANES * 5_000;

  private static final int IN_INTAKE = 4_000;

  private static final String RECORDS =
      "select type::int, id, state, attempts, accepted_at, ended_at, reason from message_record where app_id = ?";

  final Findings findings;
  final Map<String, Integer> states = new TreeMap<>();

  /** By episode; copies after the broker's refusal are left out. */
  final Map<Episode, Integer> copies = new HashMap<>();

  private final Ledger ledger;
  private final Arrivals arrivals;
  private final Map<Item, Long> storedAgainAt = new HashMap<>();
  private final Set<Long> retried = new HashSet<>();
  private final Map<Long, Integer> limitedPerSecond = new HashMap<>();

  Audit(Ledger ledger, Arrivals arrivals, Findings soFar) {
    this.ledger = ledger;
    this.arrivals = arrivals;
    this.findings = soFar.copy();
  }

  Audit run(Site site, List<Episode> episodes, Occurrences occurrences) throws SQLException {
    List<Item> items = ledger.all();
    items.forEach(item -> item.records = 0);
    try (Connection connection = site.connectToStore();
        PreparedStatement select = connection.prepareStatement(RECORDS)) {
      states.put("occurrences", occurrences.check(connection, arrivals, findings));
      connection.setAutoCommit(false);
      select.setFetchSize(10_000);
      select.setString(1, ledger.trial);
      try (ResultSet row = select.executeQuery()) {
        while (row.next()) {
          checkRecord(items.get(row.getInt(1)), row);
        }
      }
    }
    items.forEach(this::checkItem);
    checkCopies(episodes);
    limitedPerSecond.forEach((second, count) -> {
      // A fifth of a second's worth can leave at once, at either end of the second.
      if (count > RATE_LIMIT * 3 / 2) {
        findings.add(Breach.OVER_RATE_LIMIT, count + " at " + Instant.ofEpochSecond(second));
      }
    });
    return this;
  }

  private void checkRecord(Item item, ResultSet row) throws SQLException {
    long id = row.getLong("id");
    String state = row.getString("state");
    long endedAt = row.getLong("ended_at");
    boolean arrived = item.arrivedAs == id || arrivals.hasSeen(id);
    item.records++;
    if (id != item.arrivedAs && arrived) {
      storedAgainAt.merge(item, row.getLong("accepted_at"), Math::max);
    }
    states.merge(state, 1, Integer::sum);
    if (row.getInt("attempts") > (state.equals("delivered") ? 1 : 0)) {
      retried.add(id);
    }
    if (state.equals("delivered") && !arrived) {
      findings.add(Breach.UNDELIVERED, item);
    }
    if (!isRightEnd(item, state, endedAt)) {
      findings.add(Breach.WRONG_END, item + " is " + state + ": " + row.getString("reason"));
    }
    boolean neverToLeave =
        item.forbidden
            || state.equals("rejected")
            || (state.equals("cancelled")
                && row.getString("reason").endsWith("before it was due."));
    if (neverToLeave && arrived) {
      findings.add(Breach.SENT_THOUGH_CANCELLED, item);
    }
    if (item.kind == Kind.LIMITED && endedAt > 0) {
      limitedPerSecond.merge(endedAt / 1000, 1, Integer::sum);
    }
  }

  private static boolean isRightEnd(Item item, String state, long endedAt) {
    return switch (state) {
      case "scheduled" ->
          !item.withdrawn && !item.kind.mayEndAs("delivered") && item.kind.isKeyed();
      case "expired" -> endedAt >= item.end();
      case "delivered" -> item.kind.mayEndAs(state) && !(item.way == Way.REST && item.withdrawn);
      default -> item.kind.mayEndAs(state);
    };
  }

  private void checkItem(Item item) {
    if (item.records == 0 && (item.isAcknowledged() || item.arrivedAs != 0)) {
      findings.add(Breach.LOST, item);
    }
    if (item.records > 1 && !item.mayBeStoredTwice()) {
      findings.add(Breach.STORED_TWICE, item);
    }
    if (item.overtaken && item.isAcknowledged() && !retried.contains(item.arrivedAs)) {
      findings.add(Breach.OUT_OF_ORDER, item);
    }
  }

  private void checkCopies(List<Episode> episodes) {
    TreeMap<Long, Episode> byBeginning = new TreeMap<>();
    episodes.forEach(episode -> byBeginning.put(episode.began(), episode));
    arrivals.copies().stream()
        .filter(
            copy -> copy.ofSameRecord() ? !retried.contains(copy.embargoId()) : !copy.item().resent)
        .collect(Collectors.groupingBy(copy -> byBeginning.floorEntry(causedAt(copy)).getValue()))
        .forEach(this::checkCopies);
  }

  /** A second record arrives only when it is due, which may be several faults after its cause. */
  private long causedAt(Arrivals.Copy copy) {
    return copy.ofSameRecord() ? copy.at() : storedAgainAt.getOrDefault(copy.item(), copy.at());
  }

  private void checkCopies(Episode episode, List<Arrivals.Copy> those) {
    copies.put(episode, those.size());
    int allowed = episode.mishap().copiesEach();
    if (those.size() > allowed * (IN_RELEASE + IN_INTAKE)) {
      findings.add(Breach.TOO_MANY_COPIES, those.size() + " in " + episode);
    }
    Map<Long, Integer> perRecord = new HashMap<>();
    for (Arrivals.Copy copy : those) {
      if (copy.ofSameRecord()
          && perRecord.merge(copy.embargoId(), 1, Integer::sum) == allowed + 1) {
        findings.add(Breach.TOO_MANY_COPIES, copy.item() + " in " + episode);
      }
    }
  }
}
