package dev.whittle.enumerable.operator;

import dev.whittle.rex.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a {@link LoopGenerator} goes through without making them.
 *
 * @param level moves on with each row
 * @param condition what a row of the cursor must pass to count
 */
record Rows(Cursor cursor, Level level, @Nullable Expr condition, List<Expr> columns) {}
