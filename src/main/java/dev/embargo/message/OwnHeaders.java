package dev.embargo.message;

/** The headers that Embargo adds to what it publishes. */
public final class OwnHeaders {
  public static final String ID = "x-embargo-id";
  public static final String DUE_AT = "x-embargo-due-at";
  public static final String EXPIRES_AT = "x-embargo-expires-at";
  public static final String USER_ID = "x-embargo-user-id";
  public static final String CLOSES = "x-embargo-closes";
  public static final String REPLAYS = "x-embargo-replays";

  public static final String ATTEMPT = "x-embargo-attempt";
  public static final String EXCHANGE = "x-embargo-exchange";

  private OwnHeaders() {}
}
