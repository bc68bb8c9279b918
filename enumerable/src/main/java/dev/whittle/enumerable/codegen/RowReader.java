package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import java.util.List;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.jspecify.annotations.Nullable;

/** Where compiled expressions get their columns. */
public interface RowReader {
  /** Returns the parameters that every method needs in order to read a column. */
  List<ParameterExpression> parameters();

  /** Reads a leaf that was made by {@link dev.whittle.rex.ExprGraph#column}. */
  Value read(Expr column, Block block);

  /** Returns where a shared value is kept, or null if that is for one row. */
  default @Nullable Cell cell(Expr expr) {
    return null;
  }

  /**
   * Returns an expression for the same value that is cheaper on this row, or {@code expr} itself.
   */
  default Expr resolve(Expr expr) {
    return expr;
  }
}
