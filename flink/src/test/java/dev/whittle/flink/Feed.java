package dev.whittle.flink;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.types.Row;

/** The rows of a source table, and the controls by which a test holds or fails its tasks. */
final class Feed {
  private static final Map<String, Feed> FEEDS = new ConcurrentHashMap<>();

  final String id;
  final List<Row> rows;
  final AtomicInteger startedTasks = new AtomicInteger();
  final AtomicInteger restoredTasks = new AtomicInteger();

  private final Semaphore heldTasks = new Semaphore(0);
  private final AtomicBoolean failsAtEnd = new AtomicBoolean();
  private volatile int holdAt = -1;

  Feed(List<Row> rows) {
    this(UUID.randomUUID().toString(), rows);
  }

  /** Creates a feed that a stored plan can name. */
  Feed(String id, List<Row> rows) {
    this.id = id;
    this.rows = rows;
    FEEDS.put(id, this);
  }

  static Feed named(String id) {
    return FEEDS.get(id);
  }

  /** Has the tasks wait before the row at {@code index}, which may be the end. */
  void holdAt(int index) {
    heldTasks.drainPermits();
    startedTasks.set(0);
    holdAt = index;
  }

  /** Waits until each task that has started on this feed is held. */
  void awaitHeld() throws InterruptedException, TimeoutException {
    if (!heldTasks.tryAcquire(startedTasks.get(), 2, TimeUnit.MINUTES)) {
      throw new TimeoutException("The source did not reach row " + holdAt);
    }
  }

  void release() {
    holdAt = -1;
  }

  /** Has one task fail once, after its last row. */
  void failAtEnd() {
    failsAtEnd.set(true);
  }

  /** Called by a task before each row, and at the end. */
  void reach(int index, AtomicBoolean cancelled) throws InterruptedException {
    if (index == holdAt) {
      heldTasks.release();
      while (index == holdAt && !cancelled.get()) {
        Thread.sleep(5);
      }
    }
    if (index == rows.size() && failsAtEnd.getAndSet(false)) {
      throw new IllegalStateException("The failure that the test asked for");
    }
  }
}
