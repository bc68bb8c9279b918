package dev.whittle.rex;

import org.apiguardian.api.API;

/**
 * An operator that stands for one written call of a non-deterministic function.
 *
 * <p>Calcite copies operands as it expands {@code BETWEEN} or {@code COALESCE}. Copies with the
 * same call site are still one call.
 */
@API(status = API.Status.INTERNAL)
public interface CallSite {}
