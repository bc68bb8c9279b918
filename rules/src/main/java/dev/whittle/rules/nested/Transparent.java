package dev.whittle.rules.nested;

import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** An operator that hands on the rows of its one input and reads nothing of them. */
@API(status = API.Status.INTERNAL)
public interface Transparent extends RelNode {}
