package dev.embargo.faults;

/** How the replicas reach their servers. */
enum Layout {
  /** One PostgreSQL and one RabbitMQ, each behind a proxy per replica. */
  PLAIN,
  /** The same, with PgBouncer in transaction mode before PostgreSQL. */
  POOLED,
  /** A primary and a synchronous standby, both in the JDBC URL. */
  STANDBY,
  /** Three RabbitMQ nodes in a list of addresses. They stay a cluster, so this comes last. */
  CLUSTER
}
