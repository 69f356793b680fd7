package dev.embargo.faults;

import java.util.List;

/**
 * The faults that the whole suite injects on one layout.
 *
 * @param percent its share of the messages
 */
record Stage(Layout layout, int percent, List<Dose> doses) {
  /** A fault, and how often it strikes. */
  record Dose(int times, Mishap mishap) {}

  static final List<Stage> ALL =
      List.of(
          new Stage(
              Layout.PLAIN,
              91,
              List.of(
                  new Dose(9, ServiceFaults.KILL),
                  new Dose(2, ClosedHours.KILL),
                  new Dose(1, ClosedHours.DATABASE_CRASH),
                  new Dose(1, ServiceFaults.CRASH_LOOP),
                  new Dose(2, ServiceFaults.FREEZE),
                  new Dose(1, ServiceFaults.ROLLING_RESTART),
                  new Dose(2, ServiceFaults.SKEWED_CLOCK),
                  new Dose(2, ServiceFaults.CANCEL_WHILE_DOWN),
                  new Dose(1, ServiceFaults.CANCEL_BEHIND_BACKLOG),
                  new Dose(2, ServiceFaults.CANCEL_BEHIND_FROZEN_READER),
                  new Dose(6, GatewayFaults.KILL),
                  new Dose(2, GatewayFaults.RESTART),
                  new Dose(6, GatewayFaults.CUT),
                  new Dose(4, BrokerFaults.KILL),
                  new Dose(3, BrokerFaults.MEMORY_ALARM),
                  new Dose(3, BrokerFaults.DISK_ALARM),
                  new Dose(32, BrokerFaults.CUT),
                  new Dose(2, BrokerFaults.SILENCE),
                  new Dose(4, BrokerFaults.OUTBOUND_DELETED),
                  new Dose(4, BrokerFaults.INTAKE_EXCHANGE_DELETED),
                  new Dose(5, BrokerFaults.INTAKE_QUEUE_DELETED),
                  new Dose(4, BrokerFaults.FULL_QUEUE),
                  new Dose(4, BrokerFaults.REVOKED),
                  new Dose(16, BrokerFaults.CONSUMER_CANCELLED),
                  new Dose(6, DatabaseFaults.CRASH),
                  new Dose(1, DatabaseFaults.AWAY),
                  new Dose(32, DatabaseFaults.CUT),
                  new Dose(32, DatabaseFaults.CUT_AT_COMMIT),
                  new Dose(2, DatabaseFaults.SILENCE),
                  new Dose(4, DatabaseFaults.READ_ONLY),
                  new Dose(4, DatabaseFaults.FULL))),
          new Stage(
              Layout.POOLED,
              3,
              List.of(
                  new Dose(3, DatabaseFaults.POOLER_KILLED),
                  // Here, since a rotation rewrites every row, and this store stays small.
                  new Dose(2, ServiceFaults.KEY_ROTATION),
                  new Dose(1, ServiceFaults.KILL),
                  new Dose(4, DatabaseFaults.CUT),
                  new Dose(4, DatabaseFaults.CUT_AT_COMMIT))),
          new Stage(Layout.STANDBY, 3, List.of(new Dose(4, DatabaseFaults.PROMOTION))),
          new Stage(Layout.CLUSTER, 3, List.of(new Dose(3, BrokerFaults.LEADER_LOSS))));
}
