package dev.whittle.cli.script;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.apache.calcite.avatica.util.Quoting;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DOUBLE_QUOTE        | SELECT 'a;''b' AS "c;""d"
          DOUBLE_QUOTE        | SELECT 'back\\', '-- not a comment'
          DOUBLE_QUOTE        | SELECT E'it\\'s;'
          DOUBLE_QUOTE        | SELECT /* it's; */ m['];']
          BACK_TICK           | SELECT `a;'`
          BRACKET             | SELECT [a;']
          BACK_TICK_BACKSLASH | SELECT 'it\\'s;'
          """)
  void aSemicolonInQuotesOrCommentsEndsNothing(Quoting quoting, String sql) {
    assertEquals(
        List.of(sql, sql),
        Script.split("f", sql + ";" + sql, quoting).stream().map(Statement::sql).toList());
  }

  @Test
  void aNoBreakSpaceIsASpaceOutsideQuotes() {
    assertEquals(
        List.of(new Statement("f", 1, 2, "VALUES 'a\u00A0b'", null)),
        Script.split("f", "\u00A0VALUES\u00A0'a\u00A0b'", Quoting.DOUBLE_QUOTE));
  }

  @Test
  void aStatementKnowsWhereItStarts() {
    assertEquals(
        List.of(
            new Statement("f", 2, 3, "VALUES\n1", null),
            new Statement("f", 4, 9, "VALUES 2", null)),
        Script.split(
            "f",
            "\uFEFF-- it's; one\r\n  VALUES\r\n1;;\r\n/* ; */ VALUES 2 -- the end",
            Quoting.DOUBLE_QUOTE));
  }
}
