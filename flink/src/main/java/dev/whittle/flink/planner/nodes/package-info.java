/**
 * All that subclasses the internals of Flink's planner. {@code InternalsIT} fails when a release
 * changes what these classes rely on.
 */
package dev.whittle.flink.planner.nodes;
