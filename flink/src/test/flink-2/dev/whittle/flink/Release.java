package dev.whittle.flink;

import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;

/** What the tests need that differs between Flink 1 and Flink 2. */
@SuppressWarnings("deprecation") // the shortest way to a source that a test can hold open
final class Release {
  private Release() {}

  abstract static class Source extends RichParallelSourceFunction<RowData> {}

  interface Sink extends SinkFunction<RowData> {}

  static ScanTableSource.ScanRuntimeProvider provide(Source source) {
    return SourceFunctionProvider.of(source, /* isBounded= */ true);
  }

  static DynamicTableSink.SinkRuntimeProvider provide(Sink sink) {
    return SinkFunctionProvider.of(sink);
  }

  static StreamGraph job(StreamGraph graph, Configuration configuration) throws Exception {
    return PipelineExecutorUtils.getStreamGraph(graph, configuration);
  }
}
