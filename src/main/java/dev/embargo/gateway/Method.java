package dev.embargo.gateway;

/** The AMQP methods that the gateway looks at: the class in the upper half, then the method. */
final class Method {
  /** Stands for a frame that is no method. */
  static final int NONE = 0;

  static final int CONNECTION_START_OK = 10 << 16 | 11;
  static final int CONNECTION_TUNE = 10 << 16 | 30;
  static final int CONNECTION_TUNE_OK = 10 << 16 | 31;
  static final int CONNECTION_OPEN = 10 << 16 | 40;
  static final int CONNECTION_CLOSE = 10 << 16 | 50;
  static final int CONNECTION_CLOSE_OK = 10 << 16 | 51;
  static final int CONNECTION_UPDATE_SECRET = 10 << 16 | 70;
  static final int CHANNEL_OPEN = 20 << 16 | 10;
  static final int CHANNEL_CLOSE = 20 << 16 | 40;
  static final int CHANNEL_CLOSE_OK = 20 << 16 | 41;
  static final int EXCHANGE_DECLARE = 40 << 16 | 10;
  static final int EXCHANGE_DECLARE_OK = 40 << 16 | 11;
  static final int EXCHANGE_DELETE = 40 << 16 | 20;
  static final int BASIC_PUBLISH = 60 << 16 | 40;
  static final int BASIC_RETURN = 60 << 16 | 50;
  static final int TX_SELECT = 90 << 16 | 10;
  static final int TX_ROLLBACK = 90 << 16 | 30;
  static final int TX_ROLLBACK_OK = 90 << 16 | 31;

  private Method() {}
}
