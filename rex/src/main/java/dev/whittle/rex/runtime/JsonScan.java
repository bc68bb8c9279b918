package dev.whittle.rex.runtime;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Answers several {@link JsonRead}s in one streaming pass, which builds no tree for the rest of the
 * text.
 *
 * <p>It answers only where the host's own functions are sure to agree. For any other text it gives
 * NULL, and the plan asks them.
 */
@API(status = API.Status.INTERNAL)
public final class JsonScan {
  /**
   * Among the reads, says that the host keeps fractions as decimals and sorts keys, as Flink 2
   * does.
   */
  public static final String DECIMALS = "decimals";

  /** Past these, Jackson's releases differ in whether they build a tree. */
  private static final int MAX_DEPTH = 200;

  private static final int MAX_LENGTH = 5_000_000;

  /** An exponent of this many digits may overflow a decimal. */
  private static final int LONG_EXPONENT = 9;

  private static final ObjectMapper PLAIN = new ObjectMapper();
  private static final ObjectMapper WITH_DECIMALS =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
  private static final Compiled<JsonScan> SCANS = new Compiled<>(JsonScan::new);

  private final List<JsonRead> reads = new ArrayList<>();
  private final Node root = new Node();
  private final boolean hasDecimals;

  /** A value that some path leads to or through. */
  private static final class Node {
    final Map<Object, Node> children = new HashMap<>();
    int[] own = {};
    int[] ownAndBelow = {};
    boolean isWritten;
  }

  private JsonScan(String spec) {
    List<String> words = Pattern.compile(" ").splitAsStream(spec).toList();
    hasDecimals = words.contains(DECIMALS);
    words.stream().filter(word -> !word.equals(DECIMALS)).map(JsonRead::parse).forEach(this::add);
  }

  private void add(JsonRead read) {
    Node node = root;
    for (Object step : requireNonNull(JsonRead.steps(read.path()))) {
      node = node.children.computeIfAbsent(step, key -> new Node());
      node.ownAndBelow = plus(node.ownAndBelow, reads.size());
    }
    node.own = plus(node.own, reads.size());
    node.isWritten |= read.kind() == JsonRead.Kind.JSON;
    reads.add(read);
  }

  private static int[] plus(int[] numbers, int number) {
    return IntStream.concat(IntStream.of(numbers), IntStream.of(number)).toArray();
  }

  /**
   * Returns an answer for each of the reads that {@code spec} lists, or null if the host must be
   * asked.
   */
  public static @Nullable List<@Nullable String> scan(@Nullable String text, String spec) {
    return text == null || text.length() > MAX_LENGTH ? null : SCANS.get(spec).answer(text);
  }

  private @Nullable List<@Nullable String> answer(String text) {
    @Nullable String[] answers = new String[reads.size()];
    try (JsonParser parser = PLAIN.getFactory().createParser(text)) {
      // Like the hosts, it reads one value and ignores what follows.
      JsonToken first = parser.nextToken();
      return first != null && first.isStructStart() && visit(root, parser, text, answers)
          ? Arrays.asList(answers)
          : null;
    } catch (IOException | NumberFormatException e) {
      return null;
    }
  }

  /** Reads the value that the parser is at. Returns false if the host must be asked. */
  private boolean visit(Node node, JsonParser parser, String text, @Nullable String[] answers)
      throws IOException {
    JsonToken token = parser.currentToken();
    // Of a repeated key, the last counts.
    for (int read : node.ownAndBelow) {
      answers[read] = null;
    }
    if (token.isScalarValue()) {
      return token == JsonToken.VALUE_NULL || (skip(parser) && answerScalar(node, parser, answers));
    }
    int start = node.isWritten ? (int) parser.currentTokenLocation().getCharOffset() : 0;
    if (!visitChildren(node, parser, text, answers)) {
      return false;
    }
    for (int read : node.own) {
      if (reads.get(read).kind() == JsonRead.Kind.SHAPE) {
        answers[read] = token == JsonToken.START_OBJECT ? "object" : "array";
      } else if (reads.get(read).kind() == JsonRead.Kind.JSON) {
        ObjectMapper mapper = hasDecimals ? WITH_DECIMALS : PLAIN;
        String json =
            mapper.writeValueAsString(
                mapper.readValue(
                    text.substring(start, (int) parser.currentLocation().getCharOffset()),
                    Object.class));
        answers[read] = json;
        if (json.length() > reads.get(read).limit()) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean visitChildren(
      Node node, JsonParser parser, String text, @Nullable String[] answers) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        Node child = node.children.get(name);
        if (!(child == null ? skip(parser) : visit(child, parser, text, answers))) {
          return false;
        }
      }
      return true;
    }
    for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
      Node child = node.children.get(index);
      if (!(child == null ? skip(parser) : visit(child, parser, text, answers))) {
        return false;
      }
    }
    return true;
  }

  /** Passes over a value. Returns false if the host might fail to build its tree. */
  private boolean skip(JsonParser parser) throws IOException {
    int depth = 0;
    for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth > MAX_DEPTH) {
        return false;
      }
      if (hasDecimals
          && token == JsonToken.VALUE_NUMBER_FLOAT
          && parser.getTextLength() > LONG_EXPONENT
          && parser.getText().toLowerCase(Locale.ROOT).contains("e")) {
        parser.getDecimalValue();
      }
      if (depth == 0) {
        return true;
      }
    }
  }

  private boolean answerScalar(Node node, JsonParser parser, @Nullable String[] answers)
      throws IOException {
    for (int index : node.own) {
      JsonRead read = reads.get(index);
      if (read.kind() != JsonRead.Kind.JSON) {
        String answer = scalar(read.kind(), parser);
        answers[index] = answer;
        if (answer == null || answer.length() > read.limit()) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Returns null for a value of another type than is asked for, which each host converts in its own
   * way.
   */
  private @Nullable String scalar(JsonRead.Kind kind, JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    boolean isFraction = token == JsonToken.VALUE_NUMBER_FLOAT;
    Number number =
        !token.isNumeric()
            ? null
            : isFraction && hasDecimals ? parser.getDecimalValue() : parser.getNumberValue();
    return switch (kind) {
      case TEXT -> number == null ? parser.getText() : number.toString();
      case INT -> number instanceof Integer ? number.toString() : null;
      case LONG -> number instanceof Long ? number.toString() : null;
      case DOUBLE ->
          number != null && isFraction && Double.isFinite(number.doubleValue())
              ? String.valueOf(number.doubleValue())
              : null;
      case BOOLEAN -> token.isBoolean() ? parser.getText() : null;
      case SHAPE, JSON -> "scalar";
    };
  }
}
