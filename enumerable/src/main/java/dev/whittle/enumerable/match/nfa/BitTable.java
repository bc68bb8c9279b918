package dev.whittle.enumerable.match.nfa;

import java.util.Arrays;

/** Lines of bits that grow on demand. Clearing costs no more than the setting did. */
final class BitTable {
  private static final long[] EMPTY = {};

  private final Budget budget;
  private final long[][] lines;
  private final int[] wordsInUse;
  private final int[] linesInUse;
  private int lineCount;

  BitTable(int size, Budget budget) {
    this.budget = budget;
    this.lines = new long[size][];
    this.wordsInUse = new int[size];
    this.linesInUse = new int[size];
    Arrays.fill(lines, EMPTY);
  }

  boolean get(int line, int bit) {
    long[] words = lines[line];
    int word = bit / Long.SIZE;
    return word < words.length && (words[word] & (1L << bit)) != 0;
  }

  void set(int line, int bit) {
    int word = bit / Long.SIZE;
    if (word >= wordsInUse[line]) {
      extend(line, word);
    }
    lines[line][word] |= 1L << bit;
  }

  private void extend(int line, int word) {
    if (wordsInUse[line] == 0) {
      linesInUse[lineCount++] = line;
    }
    if (word >= lines[line].length) {
      lines[line] = Arrays.copyOf(lines[line], budget.grow(lines[line].length, word, Long.BYTES));
    }
    wordsInUse[line] = word + 1;
  }

  void clear() {
    while (lineCount > 0) {
      int line = linesInUse[--lineCount];
      Arrays.fill(lines[line], 0, wordsInUse[line], 0);
      wordsInUse[line] = 0;
    }
  }
}
