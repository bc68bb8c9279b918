package dev.whittle.flink;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RuntimeConverter;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Reads a {@link Feed}. Rows with the same first field go to one task, in their order. */
class MemorySource implements ScanTableSource, SupportsProjectionPushDown {
  final String feed;
  DataType type;
  int[][] paths;

  MemorySource(String feed, DataType type) {
    this.feed = feed;
    this.type = type;
    this.paths =
        IntStream.range(0, type.getChildren().size())
            .mapToObj(field -> new int[] {field})
            .toArray(int[][]::new);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    boolean updates = Feed.named(feed).rows.stream().anyMatch(r -> r.getKind() != RowKind.INSERT);
    boolean retracts =
        Feed.named(feed).rows.stream().anyMatch(r -> r.getKind() == RowKind.UPDATE_BEFORE);
    return !updates
        ? ChangelogMode.insertOnly()
        : retracts ? ChangelogMode.all() : ChangelogMode.upsert();
  }

  @Override
  public boolean supportsNestedProjection() {
    return true;
  }

  @Override
  public void applyProjection(int[][] paths, DataType type) {
    this.paths = paths;
    this.type = type;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return Release.provide(new Scan(feed, paths, context.createDataStructureConverter(type)));
  }

  @Override
  public DynamicTableSource copy() {
    MemorySource copy =
        this instanceof WithLookup ? new WithLookup(feed, type) : new MemorySource(feed, type);
    copy.paths = paths;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "memory";
  }

  private static RowData convert(Row row, int[][] paths, DataStructureConverter converter) {
    Row projected = new Row(row.getKind(), paths.length);
    for (int i = 0; i < paths.length; i++) {
      Object value = row;
      for (int field : paths[i]) {
        value = value == null ? null : ((Row) value).getField(field);
      }
      projected.setField(i, value);
    }
    return (RowData) converter.toInternal(projected);
  }

  /** Can also look rows up by their first field, an integer. */
  static final class WithLookup extends MemorySource implements LookupTableSource {
    WithLookup(String feed, DataType type) {
      super(feed, type);
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
      return LookupFunctionProvider.of(
          new Lookup(feed, paths, context.createDataStructureConverter(type)));
    }
  }

  /** Public, as Flink's generated code calls it. */
  public static final class Lookup extends LookupFunction {
    private final String feed;
    private final int[][] paths;
    private final DataStructureConverter converter;

    Lookup(String feed, int[][] paths, DataStructureConverter converter) {
      this.feed = feed;
      this.paths = paths;
      this.converter = converter;
    }

    @Override
    public Collection<RowData> lookup(RowData key) {
      return Feed.named(feed).rows.stream()
          .filter(row -> Objects.equals(row.getField(0), ((GenericRowData) key).getField(0)))
          .map(row -> convert(row, paths, converter))
          .toList();
    }
  }

  private static final class Scan extends Release.Source implements CheckpointedFunction {
    private final String id;
    private final int[][] paths;
    private final DataStructureConverter converter;
    private final AtomicBoolean cancelled = new AtomicBoolean();
    private transient ListState<Integer> state;
    private int next;

    Scan(String id, int[][] paths, DataStructureConverter converter) {
      this.id = id;
      this.paths = paths;
      this.converter = converter;
    }

    @Override
    public void run(SourceContext<RowData> out) throws InterruptedException {
      converter.open(RuntimeConverter.Context.create(getClass().getClassLoader()));
      Feed feed = Feed.named(id);
      int task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      int tasks = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
      feed.reach(next, cancelled);
      while (next < feed.rows.size() && !cancelled.get()) {
        synchronized (out.getCheckpointLock()) {
          Row row = feed.rows.get(next++);
          if (Math.floorMod(Objects.hashCode(row.getField(0)), tasks) == task) {
            RowData record = convert(row, paths, converter);
            long start = System.nanoTime();
            out.collect(record);
            Job.CHAIN_NANOS.add(next > feed.rows.size() / 2 ? System.nanoTime() - start : 0);
          }
        }
        feed.reach(next, cancelled);
      }
    }

    @Override
    public void cancel() {
      cancelled.set(true);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(next));
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("next", Integer.class));
      Feed.named(id).startedTasks.incrementAndGet();
      for (int saved : state.get()) {
        next = saved;
        Feed.named(id).restoredTasks.incrementAndGet();
      }
    }
  }
}
