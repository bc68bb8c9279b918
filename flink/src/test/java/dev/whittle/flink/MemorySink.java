package dev.whittle.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Gathers a job's changes exactly once: they are state until the input ends. */
record MemorySink(DataType type, boolean upserts) implements DynamicTableSink {
  private static final Queue<String> CHANGES = new ConcurrentLinkedQueue<>();

  /** Returns the sorted rows that the last job's changes leave, and forgets them. */
  static List<String> takeRows() {
    List<String> rows = new ArrayList<>();
    CHANGES.stream().filter(c -> c.startsWith("+")).forEach(c -> rows.add(c.substring(1)));
    for (String change : CHANGES) {
      if (change.startsWith("-") && !rows.remove(change.substring(1))) {
        throw new AssertionError("Retracts a row that was never sent: " + change);
      }
    }
    CHANGES.clear();
    return rows.stream().sorted().toList();
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return requested.containsOnly(RowKind.INSERT)
        ? requested
        : upserts ? ChangelogMode.upsert() : ChangelogMode.all();
  }

  @Override
  @SuppressWarnings("deprecation")
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    return Release.provide(new Gather(context.createDataStructureConverter(type), upserts));
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "memory";
  }

  @SuppressWarnings("deprecation")
  private static final class Gather implements Release.Sink, CheckpointedFunction {
    private final DataStructureConverter converter;
    private final List<String> changes = new ArrayList<>();
    private transient ListState<String> state;

    private final boolean upserts;

    Gather(DataStructureConverter converter, boolean upserts) {
      this.upserts = upserts;
      this.converter = converter;
    }

    @Override
    public void invoke(RowData value) {
      String change = ((Row) converter.toExternal(value)).toString();
      if (upserts) {
        // The key is the first field.
        String key = change.substring(2, change.indexOf(',') + 1);
        changes.removeIf(old -> old.startsWith(key, 1));
        if (change.startsWith("-")) {
          return;
        }
      }
      // "+U[1]" becomes "+[1]".
      changes.add(change.charAt(0) + change.substring(2));
    }

    @Override
    public void finish() {
      CHANGES.addAll(changes);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(changes);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("changes", String.class));
      state.get().forEach(changes::add);
    }
  }
}
