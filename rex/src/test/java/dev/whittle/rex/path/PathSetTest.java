package dev.whittle.rex.path;

import static org.apache.calcite.sql.type.SqlTypeName.BIGINT;
import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelRecordType;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.junit.jupiter.api.Test;

/** Paths in the row {@code (K, V ROW(ID, M ROW(A, B)), N)}, where N is a nullable ROW(A, B). */
class PathSetTest {
  private final RelDataTypeFactory types = new JavaTypeFactoryImpl();
  private final RexBuilder rex = new RexBuilder(types);
  private final RelDataType pair = types.builder().add("A", INTEGER).add("B", INTEGER).build();
  private final RelDataType row =
      types
          .builder()
          .add("K", INTEGER)
          .add("V", types.builder().add("ID", INTEGER).add("M", pair).build())
          .add("N", new RelRecordType(StructKind.FULLY_QUALIFIED, pair.getFieldList(), true))
          .build();

  @Test
  void findsPathsInsideCallsInRowOrder() {
    assertEquals(List.of("K", "V.ID", "V.M.B"), names(plus(read(1, 1, 1), read(0)), read(1, 0)));
  }

  @Test
  void pathAbsorbsThePathsUnderIt() {
    assertEquals(List.of("V.ID", "V.M"), names(read(1, 1, 0), read(1, 1), read(1, 0)));
    assertEquals(List.of("V"), names(read(1, 1, 0), read(1)));
  }

  @Test
  void samePathInTwoColumnsIsTwoPaths() {
    assertEquals(List.of("V.ID", "N.A"), names(read(1, 0), read(2, 0)));
  }

  @Test
  void fieldOfACorrelationVariableIsNoPathOfThisRow() {
    RexNode outer = rex.makeFieldAccess(rex.makeCorrel(row, new CorrelationId(0)), 1);
    assertEquals(List.of(), names(rex.makeFieldAccess(outer, 0)));
  }

  @Test
  void fieldOfACallReadsWhatTheCallReads() {
    RexNode struct = rex.makeCall(SqlStdOperatorTable.ROW, read(1, 0), read(0));
    assertEquals(List.of("K", "V.ID"), names(rex.makeFieldAccess(struct, 0)));
  }

  @Test
  void castThatConvertsIsNoPath() {
    RelDataType bigint = types.createTypeWithNullability(types.createSqlType(BIGINT), true);
    assertNull(FieldPath.of(rex.makeAbstractCast(bigint, read(1, 0), false)));
  }

  @Test
  void notNullFieldOfANullableStructIsReadAsNullable() {
    assertTrue(read(2, 0).getType().isNullable());
    assertFalse(read(1, 0).getType().isNullable());
    assertEquals(path(2, 0), FieldPath.of(read(2, 0)));
  }

  @Test
  void readThatHidesANullNeedsTheWholeColumn() {
    assertEquals(List.of("N"), names(rex.makeFieldAccess(new RexInputRef(2, pair), 0)));
  }

  @Test
  void sliceRenumbersItsColumns() {
    PathSet paths = PathSet.of(List.of(path(0), path(1, 0), path(2, 1)));
    assertEquals(List.of(path(0, 0)), paths.slice(1, 1).paths());
  }

  @Test
  void layoutPointsEachReadAtTheColumnThatHoldsIt() {
    PathLayout layout = PathLayout.of(PathSet.of(List.of(path(1, 0), path(1, 1))));
    RelDataType narrow = types.builder().add("V_ID", INTEGER).add("V_M", pair).build();
    assertEquals(
        "+($1.B, $0)", layout.rewrite(plus(read(1, 1, 1), read(1, 0)), rex, narrow).toString());
    assertThrows(IllegalArgumentException.class, () -> layout.rewrite(read(1), rex, narrow));
  }

  private static FieldPath path(int column, Integer... fields) {
    return FieldPath.ofFields(column, List.of(fields));
  }

  private RexNode read(int column, Integer... fields) {
    return path(column, fields).toRex(rex, row);
  }

  private RexNode plus(RexNode left, RexNode right) {
    return rex.makeCall(SqlStdOperatorTable.PLUS, left, right);
  }

  private List<String> names(RexNode... expressions) {
    return PathSet.readBy(List.of(expressions), row).paths().stream()
        .map(path -> String.join(".", path.names(row)))
        .toList();
  }
}
