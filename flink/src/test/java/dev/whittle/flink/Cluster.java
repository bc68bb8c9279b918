package dev.whittle.flink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.InstantiationUtil;

/** One MiniCluster for the JVM, which listens on loopback only. */
final class Cluster {
  static final int PARALLELISM = 2;
  private static final String LOOPBACK = "127.0.0.1";

  static final MiniCluster INSTANCE = start();

  private Cluster() {}

  private static MiniCluster start() {
    Configuration config =
        new Configuration()
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(RestOptions.ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_PORT, "0");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(2 * PARALLELISM)
                .build());
    try {
      cluster.start();
    } catch (Exception e) {
      throw new IllegalStateException("The MiniCluster did not start", e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
    return cluster;
  }

  /** Returns an environment whose jobs run on this cluster. */
  static StreamExecutionEnvironment environment() {
    return new StreamExecutionEnvironment() {
      @Override
      public JobClient executeAsync(StreamGraph graph) throws Exception {
        var job = Release.job(graph, configuration);
        // This JVM has Whittle's jar, and a real cluster need not.
        String shipped = new String(InstantiationUtil.serializeObject(job), ISO_8859_1);
        if (shipped.contains("dev.whittle.flink.planner")) {
          throw new AssertionError("The job needs a class of Whittle");
        }
        return new MiniClusterJobClient(
            INSTANCE.submitJob(job).get().getJobID(),
            INSTANCE,
            Cluster.class.getClassLoader(),
            JobFinalizationBehavior.NOTHING);
      }
    }.setParallelism(PARALLELISM);
  }
}
