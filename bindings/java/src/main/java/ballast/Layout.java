package ballast;

import java.util.Arrays;

/** A ballast_array_info. It never changes, so an array reads it once. */
record Layout(DType dtype, long size, boolean contiguous, boolean readOnly, long deviceId, long memory,
    long memoryBytes, long offset, long[] shape, long[] strides) {
  private static final int MAX_RANK = 8;
  private static final int SHAPE = 9;
  private static final int STRIDES = SHAPE + MAX_RANK;
  static final int WORDS = STRIDES + MAX_RANK;

  static Layout of(long[] words) {
    int rank = (int) words[1];
    return new Layout(DType.of(words[0]), words[2], words[3] != 0, words[4] != 0, words[5], words[6], words[7],
        words[8], Arrays.copyOfRange(words, SHAPE, SHAPE + rank), Arrays.copyOfRange(words, STRIDES, STRIDES + rank));
  }

  static int bytesOf(DType dtype) {
    return switch (dtype) {
      case UINT8, BOOL -> 1;
      case FLOAT16, BFLOAT16 -> 2;
      case FLOAT32, INT32, UINT32 -> 4;
      case FLOAT64, INT64, UINT64, COMPLEX64 -> 8;
      case COMPLEX128 -> 16;
    };
  }

  /** How many primitives make an element. */
  static int partsOf(DType dtype) {
    return dtype == DType.COMPLEX64 || dtype == DType.COMPLEX128 ? 2 : 1;
  }

  /** Of the first element, where the memory is the host's. */
  long address() {
    return memory + offset * bytesOf(dtype);
  }

  long bytes() {
    return size * bytesOf(dtype);
  }
}
