package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Cell;
import java.util.function.Function;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A thing that a {@link LoopGenerator} goes through: the rows of an input, the pairs of a join, or
 * the elements of an UNNEST. A value that reads nothing of a deeper level is computed once for a
 * row of its own.
 *
 * @param depth larger for a level that moves on more often
 * @param counter counts its rows from 1
 * @param held for the right side of a join, makes the cell of a value of a given type that reads
 *     nothing else; otherwise null
 */
record Level(int depth, Expression counter, @Nullable Function<RelDataType, Cell> held) {}
