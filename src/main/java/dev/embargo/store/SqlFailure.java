package dev.embargo.store;

import java.sql.SQLException;

/** Carries a {@link SQLException} out of a transaction's work. */
public final class SqlFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final SQLException sql;

  SqlFailure(SQLException sql) {
    super(sql);
    this.sql = sql;
  }

  public SQLException sql() {
    return sql;
  }
}
