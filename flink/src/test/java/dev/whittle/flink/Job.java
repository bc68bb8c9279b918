package dev.whittle.flink;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.executiongraph.IOMetrics;
import org.apache.flink.table.api.Executable;

/** A job on the {@link Cluster}, and what Flink measured of it. One runs at a time. */
final class Job {
  /** The time that sources wait for the records they emit. The first half is for the JIT. */
  static final LongAdder CHAIN_NANOS = new LongAdder();

  private final JobClient client;
  private List<String> rows;
  private long calls;
  private long millis;
  private long chainNanos;

  Job(Executable insert) {
    Functions.CALLS.set(0);
    CHAIN_NANOS.reset();
    MemorySink.takeRows();
    client = insert.execute().getJobClient().orElseThrow();
  }

  Job await() {
    millis = client.getJobExecutionResult().orTimeout(3, TimeUnit.MINUTES).join().getNetRuntime();
    rows = MemorySink.takeRows();
    calls = Functions.CALLS.get();
    chainNanos = CHAIN_NANOS.sum();
    return this;
  }

  List<String> rows() {
    return rows;
  }

  long calls() {
    return calls;
  }

  long millis() {
    return millis;
  }

  /** Returns the time that the operators chained to the source take for half of the records. */
  double chainMillis() {
    return chainNanos / 1e6;
  }

  long bytesInto(String operator) {
    return metrics(operator).mapToLong(IOMetrics::getNumBytesIn).sum();
  }

  double busyMillis(String operator) {
    return metrics(operator).mapToDouble(IOMetrics::getAccumulateBusyTime).sum();
  }

  /** Takes a checkpoint, and returns the bytes that an operator's tasks have in it. */
  long checkpoint(String operator) throws InterruptedException {
    long id = Cluster.INSTANCE.triggerCheckpoint(client.getJobID(), CheckpointType.FULL).join();
    // The statistics come a little after the checkpoint.
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (System.nanoTime() < deadline && !(statistics(id) instanceof CompletedCheckpointStats)) {
      Thread.sleep(10);
    }
    return statistics(id)
        .getTaskStateStats(vertex(graph(), operator).getJobVertexId())
        .getStateSize();
  }

  private AbstractCheckpointStats statistics(long checkpoint) {
    return graph().getCheckpointStatsSnapshot().getHistory().getCheckpointById(checkpoint);
  }

  /** Takes a savepoint, ends the job, and returns the savepoint's address. */
  String suspend(Path folder) {
    String savepoint =
        client.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL).join();
    client.cancel().join();
    Cluster.INSTANCE.requestJobResult(client.getJobID()).join();
    return savepoint;
  }

  /** Waits for all tasks, as Flink takes no checkpoint before they run. */
  Job awaitRunning() throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (System.nanoTime() < deadline && !isRunning(graph())) {
      Thread.sleep(10);
    }
    return this;
  }

  private static boolean isRunning(AccessExecutionGraph graph) {
    return !graph.getAllVertices().isEmpty()
        && graph.getAllVertices().values().stream()
            .flatMap(vertex -> Arrays.stream(vertex.getTaskVertices()))
            .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
  }

  private Stream<IOMetrics> metrics(String operator) {
    return Arrays.stream(vertex(graph(), operator).getTaskVertices())
        .map(task -> task.getCurrentExecutionAttempt().getIOMetrics());
  }

  private AccessExecutionGraph graph() {
    return Cluster.INSTANCE.getArchivedExecutionGraph(client.getJobID()).join();
  }

  private static AccessExecutionJobVertex vertex(AccessExecutionGraph graph, String operator) {
    return graph.getAllVertices().values().stream()
        .filter(vertex -> vertex.getName().contains(operator))
        .findFirst()
        .orElseThrow();
  }
}
