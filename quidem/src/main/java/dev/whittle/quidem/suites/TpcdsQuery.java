package dev.whittle.quidem.suites;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.hydromatic.tpcds.query.Query;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.jspecify.annotations.Nullable;

/** One statement of TPC-DS. Four of the 99 templates have two, such as Q14a and Q14b. */
public record TpcdsQuery(String name, String sql) {
  /** What the templates' library leaves open: a parameter, or a draw from a distribution. */
  private static final Pattern OPEN =
      Pattern.compile("(?<=')(dist|date)\\w*\\([^']*|\\[\\w+(\\.\\d+)?]");

  /** The first pattern that is found in it says which values it takes, by its number. */
  private static final List<String> VALUES =
      """
      ^date|SDATE: 2000-03-11
      PRICE|COST|AMT: 8,90,31,35,22,54
      COUNTYNUMBER|COUNTY\\.: Williamson County,Walker County,Ziebach County,Franklin Parish,Luce County
      fips_county|STATE: TN,TX,OH,GA,KY,VA,MS,NM,OR
      cities: Midway,Fairview,Oak Grove,Five Points,Riverside
      ^dist\\(distmember: consignment
      categories|CATEGORY: Books,Home,Sports,Electronics,Jewelry,Women
      education|ES: College,Advanced Degree,2 yr Degree
      marital|MS: M,S,W
      gender: F
      reasons: Package was damaged
      COLOR: peach,powder,khaki,brown,honeydew,floral,deep,light,cornflower,midnight,snow,cyan,papaya,orange,frosted,forest
      UNIT: Ounce,Oz,Bunch,Ton,N/A,Dozen,Box,Pound
      SIZE: medium,extra large,N/A,small,petite,large
      SMC: DHL,BARIAN
      NETTWo: cs_net_paid_inc_tax
      ORDERC: 1,2,3
      ZIP: 31904,35709,24128,76232,65084,87816,83926
      BUY_POTENTIAL: Unknown
      GMT: -7
      YEAR: 2000
      HOUR]: 8
      MONTH]: 11
      HOUR|MONTH|DEPCNT: 4,2,1,6,8,9
      RC: 7412,12284,5658,1009,16530
      ID: 677,940,694,808
      """
          .lines()
          .toList();

  /** Returns the statements whose names match a regular expression. */
  public static List<TpcdsQuery> named(String names) {
    List<TpcdsQuery> all = new ArrayList<>();
    for (Query query : Query.values()) {
      String text = query.sql(new Random(query.id)).replaceAll("(?im)^\\s*define .*|--.*", "");
      List<String> statements =
          Splitter.on(';').trimResults().omitEmptyStrings().splitToList(standard(text));
      for (int i = 0; i < statements.size(); i++) {
        all.add(
            new TpcdsQuery(
                "Q" + query.id + (statements.size() > 1 ? "ab".charAt(i) : ""), statements.get(i)));
      }
    }
    return all.stream().filter(query -> query.name.matches(names)).toList();
  }

  private static String standard(String template) {
    return OPEN.matcher(
            template.replaceAll("dist\\w*\\(fips_county,[^)']*\\b6\\b[^)]*\\)", "[GMT]"))
        .replaceAll(TpcdsQuery::value)
        .replaceAll("'(\\d{4})-(\\d)-", "'$1-0$2-")
        .replaceAll("(?<=\\d-\\d\\d-)(\\d)'", "0$1'")
        .replaceAll("(?<=[-+]) *(\\d+) days", " INTERVAL '$1' DAY")
        .replace("d1.d_date + 5", "d1.d_date + INTERVAL '5' DAY")
        .replaceAll("c_last_review_date\\b", "c_last_review_date_sk")
        .replaceAll("(?i)\\b(returns|year|at)\\b", "$1_");
  }

  private static String value(MatchResult open) {
    String line =
        VALUES.stream()
            .filter(
                values ->
                    Pattern.compile(values.substring(0, values.indexOf(": ")))
                        .matcher(open.group())
                        .find())
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException(open.group()));
    List<String> values = Splitter.on(',').splitToList(line.substring(line.indexOf(": ") + 2));
    int number =
        Pattern.compile("\\.(\\d+)]")
            .matcher(open.group())
            .results()
            .mapToInt(n -> Integer.parseInt(n.group(1)))
            .findAny()
            .orElse(1);
    return values.get((number - 1) % values.size());
  }

  /** Returns the plan after Calcite's own sub-query removal, decorrelation and filter push-down. */
  public RelNode plan(Connection connection) throws SQLException {
    Holder<@Nullable RelNode> converted = Holder.empty();
    try (Hook.Closeable hook = Hook.CONVERTED.addThread((Consumer<RelNode>) converted::set)) {
      connection.prepareStatement("EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR " + sql).close();
    }
    RelNode written = requireNonNull(converted.get());
    List<RelOptRule> pushDown =
        List.of(
            CoreRules.FILTER_MERGE,
            CoreRules.FILTER_INTO_JOIN,
            CoreRules.JOIN_CONDITION_PUSH,
            CoreRules.FILTER_PROJECT_TRANSPOSE,
            CoreRules.FILTER_AGGREGATE_TRANSPOSE,
            CoreRules.FILTER_SET_OP_TRANSPOSE);
    RelMetadataProvider metadata = DefaultRelMetadataProvider.INSTANCE;
    return Programs.sequence(
            Programs.subQuery(metadata),
            Programs.decorrelate(),
            Programs.hep(pushDown, true, metadata))
        .run(
            written.getCluster().getPlanner(),
            written,
            written.getTraitSet(),
            List.of(),
            List.of());
  }

  @Override
  public String toString() {
    return name;
  }
}
