package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/** Holds the manual's page to the jar. */
class ManualIT {
  private static final Path PAGE = Path.of("..", "docs", "flink.md");

  @Test
  void eachOptionIsListedWithItsDefault() throws Exception {
    String page = Files.readString(PAGE);
    for (Field constant : WhittleOptions.class.getFields()) {
      ConfigOption<?> option = (ConfigOption<?>) constant.get(null);
      String row =
          "| `%s` | `%s` | %s |".formatted(constant.getName(), option.key(), option.defaultValue());
      assertTrue(page.contains(row), row);
    }
  }

  @Test
  void sampleNarrowsAJoin() {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    WhittleFlink.install(tables);
    tables.getConfig().set(WhittleOptions.NESTED_FIELDS, true); // off by default

    tables.executeSql(
        "CREATE TABLE t (id INT, s ROW<a INT, b INT>) WITH ('connector' = 'datagen')");
    String plan = tables.explainSql("SELECT x.s.a FROM t x JOIN t y ON x.id = y.id");
    assertTrue(plan.contains("s.a AS s_a"), plan);
  }
}
