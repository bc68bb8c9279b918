package dev.whittle.quidem.suites;

import com.google.common.base.Throwables;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import net.hydromatic.sqllogictest.OptionsParser.SuppliedOptions;
import net.hydromatic.sqllogictest.SqlTestQuery;
import net.hydromatic.sqllogictest.TestStatistics;
import net.hydromatic.sqllogictest.executors.JdbcExecutor;

/**
 * What an engine made of one query of SQL Logic Test.
 *
 * @param details the wrong rows, or the cause of the error
 */
record Answer(Kind kind, String details) {
  /** How the query ended. */
  enum Kind {
    RIGHT,
    WRONG,
    ERROR
  }

  /** Runs a query, and has the suite's own checker judge the rows. */
  static Answer of(Connection connection, SqlTestQuery query, SuppliedOptions options)
      throws NoSuchAlgorithmException {
    Verdict verdict = new Verdict();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query.getQuery())) {
      new JdbcExecutor(options, "", "", "") {}.validate(
          query, rows, query.outputDescription, verdict);
      return verdict.answer;
    } catch (SQLException
        | RuntimeException
        | AssertionError
        | LinkageError
        | StackOverflowError e) {
      return new Answer(Kind.ERROR, Throwables.getRootCause(e).toString());
    }
  }

  /** Hears the checker's complaint. */
  private static final class Verdict extends TestStatistics {
    private Answer answer = new Answer(Kind.RIGHT, "");

    Verdict() {
      super(/* stopAtFirstError= */ false, /* verbosity= */ 0);
    }

    @Override
    public boolean addFailure(FailedTestDescription failure) {
      answer = new Answer(Kind.WRONG, failure.error + ": " + failure.details);
      return false;
    }
  }
}
