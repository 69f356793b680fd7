package dev.embargo.api;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the bytes of the requests in hand. An upload holds only what has arrived and one step
 * more, so a slow one holds little. It gets a step only while all that it may still need is free.
 * So the last one to get a step can always finish, and uploads never wait for each other for ever.
 */
final class UploadBudget {
  /** What any upload may receive without asking, so that small requests never wait here. */
  static final int FREE = 16 << 10;

  static final int STEP = 32 << 10;

  /** The answer to an upload that has used up what it was given. */
  enum Answer {
    GO_ON,
    WAIT,
    TOO_MANY_WAIT
  }

  /** One upload's part of the budget. */
  final class Share {
    private final long most;
    private final Runnable goOn;
    private long held;

    private Share(long largest, Runnable goOn) {
      this.most = largest - FREE;
      this.goOn = goOn;
    }

    /** Says whether more may be read after so many bytes. After WAIT, {@code goOn} is run. */
    Answer received(long bytes) {
      synchronized (UploadBudget.this) {
        if (waiting.contains(this)) {
          return Answer.WAIT;
        }
        while (bytes - FREE >= held && held < most) {
          if (!grow()) {
            return waiting.size() < mostWaiting && waiting.add(this)
                ? Answer.WAIT
                : Answer.TOO_MANY_WAIT;
          }
        }
        return Answer.GO_ON;
      }
    }

    private boolean grow() {
      if (most - held > free) {
        return false;
      }
      long step = Math.min(STEP, most - held);
      held += step;
      free -= step;
      return true;
    }

    /** Whether it holds bytes while another upload waits for some. */
    boolean isInTheWay() {
      synchronized (UploadBudget.this) {
        return held > 0 && !waiting.isEmpty();
      }
    }

    /** The last bytes may arrive while it waits. */
    void stopWaiting() {
      synchronized (UploadBudget.this) {
        waiting.remove(this);
      }
    }

    void giveBack() {
      List<Share> woken = new ArrayList<>();
      synchronized (UploadBudget.this) {
        waiting.remove(this);
        if (held == 0) {
          return;
        }
        free += held;
        held = 0;
        for (Share next : waiting) {
          if (next.grow()) {
            woken.add(next);
          }
        }
        woken.forEach(waiting::remove);
      }
      woken.forEach(share -> share.goOn.run());
    }
  }

  private final int mostWaiting;
  private final Set<Share> waiting = new LinkedHashSet<>();
  private long free;

  UploadBudget(long bytes, int mostWaiting) {
    this.free = bytes;
    this.mostWaiting = mostWaiting;
  }

  /** For an upload of at most so many bytes, which must be no more than the whole budget. */
  Share shareFor(long largest, Runnable goOn) {
    return new Share(largest, goOn);
  }
}
