package dev.whittle.cli.script;

import org.apache.calcite.sql.parser.SqlParserPos;

/** A fault in what the user gave, with a message that is fit to show as it is. */
public final class BadInput extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final SqlParserPos position;

  public BadInput(String message) {
    this(SqlParserPos.ZERO, message);
  }

  public BadInput(SqlParserPos position, String message) {
    super(message);
    this.position = position;
  }

  Problem problem() {
    return new Problem(
        position.getLineNum(), position.getColumnNum(), String.valueOf(getMessage()));
  }
}
