package dev.whittle.parquet;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.runtime.ColumnVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a scalar outside any list straight into its vector. parquet-java decodes every encoding;
 * only the two commonest cases go round it, a page without NULLs and plain numbers, which it would
 * take a value at a time.
 */
final class ScalarReader implements Leaf.Reader {
  private final Leaf leaf;
  private final Scalar scalar;
  private final ColumnVector target;
  private final ColumnDescriptor column;
  private final PrimitiveTypeName stored;
  private final PageReader pages;
  private final @Nullable Dictionary dictionary;

  /** The decoded entries of the dictionary, each from its first use. */
  private final @Nullable Object[] entries;

  /** For each struct around the leaf, the definition level at which it is there. */
  private final int[] structLevels;

  private int leftInPage;
  private @Nullable IntSupplier levels;
  private @Nullable ValuesReader values;
  private @Nullable ByteBuffer plain;
  private boolean usesDictionary;

  ScalarReader(Leaf leaf, Scalar scalar, ColumnVector target, PageReadStore store)
      throws IOException {
    this.leaf = leaf;
    this.scalar = scalar;
    this.target = target;
    this.column = leaf.schema().getColumns().get(0);
    this.stored = column.getPrimitiveType().getPrimitiveTypeName();
    this.pages = store.getPageReader(column);
    DictionaryPage page = pages.readDictionaryPage();
    this.dictionary = page == null ? null : page.getEncoding().initDictionary(column, page);
    this.entries =
        new Object
            [dictionary == null || scalar.decodeInteger() != null ? 0 : dictionary.getMaxId() + 1];
    this.structLevels = new int[leaf.structs().size()];
    for (int i = 1; i < structLevels.length; i++) {
      structLevels[i] =
          structLevels[i - 1]
              + (leaf.structs().get(i).group().isRepetition(Type.Repetition.OPTIONAL) ? 1 : 0);
    }
  }

  @Override
  public void read(int rows) throws IOException {
    for (int from = 0; from < rows; ) {
      while (leftInPage == 0) {
        nextPage();
      }
      int to = Math.min(rows, from + leftInPage);
      readLevels(from, to);
      readValues(from, to);
      leftInPage -= to - from;
      from = to;
    }
  }

  private void nextPage() throws IOException {
    DataPage page = requireNonNull(pages.readPage(), "a column has too few pages");
    leftInPage = page.getValueCount();
    if (page instanceof DataPageV2 second) {
      openLevels(second.getDefinitionLevels().toInputStream());
      openValues(second.getDataEncoding(), second.getData().toInputStream());
    } else if (page instanceof DataPageV1 first) {
      ByteBufferInputStream bytes = first.getBytes().toInputStream();
      if (first.getDlEncoding() == Encoding.RLE && column.getMaxDefinitionLevel() > 0) {
        openLevels(bytes.sliceStream(BytesUtils.readIntLittleEndian(bytes)));
      } else {
        ValuesReader packed =
            first.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL);
        packed.initFromPage(leftInPage, bytes);
        levels = column.getMaxDefinitionLevel() == 0 ? null : packed::readInteger;
      }
      openValues(first.getValueEncoding(), bytes);
    }
  }

  /** Leaves {@link #levels} null if they are one run of values that are all there. */
  private void openLevels(ByteBufferInputStream bytes) throws IOException {
    int defined = column.getMaxDefinitionLevel();
    levels = null;
    if (defined > 0 && leftInPage > 0) {
      bytes.mark(bytes.available());
      int header = BytesUtils.readUnsignedVarInt(bytes);
      if (header % 2 != 0 || header / 2 < leftInPage || bytes.read() != defined) {
        bytes.reset();
        RunLengthBitPackingHybridDecoder runs =
            new RunLengthBitPackingHybridDecoder(BytesUtils.getWidthFromMaxInt(defined), bytes);
        levels = () -> nextLevel(runs);
      }
    }
  }

  private static int nextLevel(RunLengthBitPackingHybridDecoder runs) {
    try {
      return runs.readInt();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void openValues(Encoding encoding, ByteBufferInputStream bytes) throws IOException {
    usesDictionary = encoding.usesDictionary();
    boolean isNumber = scalar.decodeInteger() != null || stored == PrimitiveTypeName.DOUBLE;
    plain =
        encoding == Encoding.PLAIN && isNumber
            ? bytes.slice(bytes.available()).order(ByteOrder.LITTLE_ENDIAN)
            : null;
    if (plain == null) {
      values =
          usesDictionary
              ? encoding.getDictionaryBasedValuesReader(column, ValuesType.VALUES, dictionary)
              : encoding.getValuesReader(column, ValuesType.VALUES);
      values.initFromPage(leftInPage, bytes);
    }
  }

  private void readLevels(int from, int to) {
    IntSupplier next = levels;
    if (next == null) {
      Arrays.fill(target.nulls(), from, to, false);
      leaf.vectors().forEach(struct -> Arrays.fill(struct.nulls(), from, to, false));
      return;
    }
    for (int row = from; row < to; row++) {
      int level = next.getAsInt();
      target.nulls()[row] = level < column.getMaxDefinitionLevel();
      for (int i = 1; i < structLevels.length; i++) {
        leaf.vectors().get(i).nulls()[row] = level < structLevels[i];
      }
    }
  }

  private void readValues(int from, int to) {
    boolean[] nulls = target.nulls();
    LongUnaryOperator decode = scalar.decodeInteger();
    ByteBuffer numbers = plain;
    if (decode != null) {
      readIntegers(from, to);
      for (int row = decode.equals(Scalars.AS_STORED) ? to : from; row < to; row++) {
        if (!nulls[row]) {
          target.longs()[row] = decode.applyAsLong(target.longs()[row]);
        }
      }
      return;
    }
    for (int row = from; row < to; row++) {
      if (nulls[row]) {
        continue;
      }
      if (numbers != null) {
        target.doubles()[row] = numbers.getDouble();
      } else {
        target.set(row, nextObject(requireNonNull(values)));
      }
    }
  }

  private void readIntegers(int from, int to) {
    boolean[] nulls = target.nulls();
    long[] longs = target.longs();
    boolean isLong = stored == PrimitiveTypeName.INT64;
    ByteBuffer numbers = plain;
    if (numbers == null) {
      ValuesReader reader = requireNonNull(values);
      for (int row = from; row < to; row++) {
        if (!nulls[row]) {
          longs[row] = isLong ? reader.readLong() : reader.readInteger();
        }
      }
    } else if (isLong && levels == null) {
      numbers.asLongBuffer().get(longs, from, to - from);
      numbers.position(numbers.position() + Long.BYTES * (to - from));
    } else {
      int at = numbers.position();
      for (int row = from; row < to; row++) {
        if (!nulls[row]) {
          longs[row] = isLong ? numbers.getLong(at) : numbers.getInt(at);
          at += isLong ? Long.BYTES : Integer.BYTES;
        }
      }
      numbers.position(at);
    }
  }

  private Object nextObject(ValuesReader reader) {
    if (!usesDictionary || dictionary == null) {
      return scalar
          .decode()
          .apply(
              switch (stored) {
                case BOOLEAN -> reader.readBoolean();
                case INT32 -> reader.readInteger();
                case INT64 -> reader.readLong();
                case FLOAT -> reader.readFloat();
                case DOUBLE -> reader.readDouble();
                case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> reader.readBytes();
              });
    }
    int id = reader.readValueDictionaryId();
    Object entry = entries[id];
    if (entry == null) {
      entry =
          scalar
              .decode()
              .apply(
                  switch (stored) {
                    case BOOLEAN -> dictionary.decodeToBoolean(id);
                    case INT32 -> dictionary.decodeToInt(id);
                    case INT64 -> dictionary.decodeToLong(id);
                    case FLOAT -> dictionary.decodeToFloat(id);
                    case DOUBLE -> dictionary.decodeToDouble(id);
                    case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> dictionary.decodeToBinary(id);
                  });
      entries[id] = entry;
    }
    return entry;
  }
}
