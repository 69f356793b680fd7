package dev.embargo.broker;

/** Whether a message can be published to its destination now. */
public sealed interface Opening {
  /** It can, by this call and before the publisher is asked anything else. */
  @FunctionalInterface
  non-sealed interface Ready extends Opening {
    /** The envelope must carry the id as {@code x-embargo-id}, by which a return is recognised. */
    Attempt publish(long id, byte[] envelope, byte[] body);
  }

  /** Why it cannot. */
  enum None implements Opening {
    /** Confirms are coming in, and will soon make room. */
    FULL,
    /** This destination waits for confirms that are not coming in. Others need not. */
    STALLED,
    /** A queue of this destination has just refused a message. */
    REFUSING,
    /** So many destinations like it are stuck that no channel is left to try it on. */
    CROWDED,
    /** An earlier publish must be made again first, or the connection is lost. */
    HALTED
  }
}
