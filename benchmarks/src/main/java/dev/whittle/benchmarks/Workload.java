package dev.whittle.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * One job, and the contenders that do it.
 *
 * @param units how many rows or values one run handles; figures are given for each
 */
record Workload(String name, long units, Map<String, Contender> contenders) {
  /** The contender that the others are compared with. */
  static final String WHITTLE = "whittle";

  /** A way to do the job. */
  interface Contender {
    /** Loads data and plans. The result does the job, and returns a checksum of its answer. */
    Callable<Long> prepare() throws Exception;
  }

  Workload(String name, long units) {
    this(name, units, new LinkedHashMap<>());
  }

  Workload with(String contender, Contender code) {
    contenders.put(contender, code);
    return this;
  }

  /** Returns how many seconds to warm up. The JIT needs long for thousands of columns. */
  int warmUpSeconds() {
    return name.startsWith("wide") ? 12 : 3;
  }

  static List<Workload> all() {
    List<Workload> all = new ArrayList<>(CalcWorkloads.all());
    all.addAll(JsonWorkloads.all());
    all.addAll(RollupWorkloads.all());
    all.addAll(ParquetWorkloads.all());
    all.addAll(MatchWorkloads.all());
    return all;
  }
}
