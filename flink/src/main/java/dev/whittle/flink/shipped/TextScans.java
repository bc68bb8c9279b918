package dev.whittle.flink.shipped;

import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a text apart once, for several calls. Each gives NULL where Flink itself must be asked. */
public final class TextScans {
  /** Among the parts of a URL, begins the name of a parameter of its query. */
  public static final String PARAMETER = "?";

  private TextScans() {}

  /** Returns the pieces between the separators, as {@code SPLIT_INDEX} numbers them. */
  public static @Nullable List<String> split(String text, String separator) {
    if (text.isEmpty()) {
      return null;
    }
    List<String> pieces = new ArrayList<>();
    int start = 0;
    for (int end = text.indexOf(separator); end >= 0; end = text.indexOf(separator, start)) {
      pieces.add(text.substring(start, end));
      start = end + separator.length();
    }
    pieces.add(text.substring(start));
    return pieces;
  }

  /** Returns what {@code PARSE_URL} gives for each of some parts, which {@code &} separates. */
  public static @Nullable List<@Nullable String> url(String text, String parts) {
    URL url;
    try {
      url = new URL(text);
    } catch (MalformedURLException | RuntimeException e) {
      return null;
    }
    List<@Nullable String> answers = new ArrayList<>();
    for (String part : parts.split("&", -1)) {
      answers.add(
          switch (part) {
            case "HOST" -> url.getHost();
            case "PATH" -> url.getPath();
            case "QUERY" -> url.getQuery();
            case "REF" -> url.getRef();
            case "PROTOCOL" -> url.getProtocol();
            case "FILE" -> url.getFile();
            case "AUTHORITY" -> url.getAuthority();
            case "USERINFO" -> url.getUserInfo();
            default -> parameter(url.getQuery(), part.substring(PARAMETER.length()));
          });
    }
    return answers;
  }

  private static @Nullable String parameter(@Nullable String query, String name) {
    String closed = query == null ? "" : "&" + query + "&";
    int found = closed.indexOf("&" + name + "=");
    int start = found + name.length() + 2;
    return found < 0 ? null : closed.substring(start, closed.indexOf('&', start));
  }
}
