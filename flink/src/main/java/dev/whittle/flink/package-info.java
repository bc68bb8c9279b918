/** Whittle in Apache Flink: one call, and its options. */
package dev.whittle.flink;
