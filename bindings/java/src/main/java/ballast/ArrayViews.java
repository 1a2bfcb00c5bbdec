package ballast;

import java.util.Arrays;
import java.util.Objects;

/** The layout of an {@link NDArray}, and its views. A view never copies, and its bounds are checked when it is made. */
public abstract sealed class ArrayViews extends ArrayMethods permits NDArray {
  private Layout layout; // read on first use; a race only reads it twice

  ArrayViews(long handle) {
    super(handle);
  }

  /** {@return the type of its elements} */
  public final DType dtype() {
    return layout().dtype();
  }

  /** {@return how many axes it has} */
  public final int rank() {
    return layout().shape().length;
  }

  /** {@return the length of each axis} */
  public final long[] shape() {
    return layout().shape().clone();
  }

  /** {@return the step along each axis, in elements} */
  public final long[] strides() {
    return layout().strides().clone();
  }

  /** {@return how many elements it has} */
  public final long size() {
    return layout().size();
  }

  /**
   * {@return the length of one axis}
   * @param axis the axis
   */
  public final long size(long axis) {
    int rank = rank();
    if (axis >= -rank && axis < rank) return layout().shape()[(int) (axis < 0 ? axis + rank : axis)];
    throw new BallastException.OutOfRange("axis is " + axis + ", but the array has rank " + rank);
  }

  /** {@return whether it is row-major with no gaps} */
  public final boolean isContiguous() {
    return layout().contiguous();
  }

  /** {@return whether writing to it is refused} */
  public final boolean isReadOnly() {
    return layout().readOnly();
  }

  /** {@return the cl_mem, CUdeviceptr or host address of its memory, valid while it is open and reachable} */
  public final long nativeMemory() {
    return layout().memory();
  }

  /** {@return where its first element is in {@link #nativeMemory}, in elements} */
  public final long nativeOffset() {
    return layout().offset();
  }

  /**
   * {@return a view of a range along one axis, clipped to the axis as in NumPy}
   * @param axis the axis
   * @param start the first position
   * @param stop the position after the last
   */
  public final NDArray slice(long axis, long start, long stop) {
    return slice(axis, start, stop, 1);
  }

  /**
   * {@return a view of {@code start:stop:step} along one axis, as in NumPy}
   * @param axis the axis
   * @param start the first position
   * @param stop the position at which to stop; the extremes of a long reach the ends
   * @param step the step, which is not 0
   */
  public final NDArray slice(long axis, long start, long stop, long step) {
    return Calls.arraySlice(self(), axis, start, stop, step);
  }

  /**
   * {@return a view with one axis reversed}
   * @param axis the axis
   */
  public final NDArray flip(long axis) {
    return slice(axis, Long.MAX_VALUE, Long.MIN_VALUE, -1);
  }

  /**
   * {@return a view of a block of the last two axes, which must lie inside them}
   * @param row its first row
   * @param column its first column
   * @param rows its height
   * @param columns its width
   */
  public final NDArray block(long row, long column, long rows, long columns) {
    if ((row | column | rows | columns) < 0 || rows > size(-2) - row || columns > size(-1) - column) {
      throw new BallastException.OutOfRange("block: " + rows + " by " + columns + " at (" + row + ", " + column
          + ") lies outside shape " + Arrays.toString(shape()));
    }
    try (NDArray band = slice(-2, row, row + rows)) {
      return band.slice(-1, column, column + columns);
    }
  }

  /**
   * {@return a view of one position along an axis, without that axis}
   * @param axis the axis
   * @param index the position
   */
  public final NDArray select(long axis, long index) {
    return Calls.arraySelect(self(), axis, index);
  }

  /**
   * {@return a view of a position on the leading axes, such as a row or an element}
   * @param position a position on each leading axis
   */
  public final NDArray at(long... position) {
    // From the last axis, so that a message names the axis as the caller counts it.
    int last = position.length - 1;
    NDArray view = last < 0 ? view(0, shape(), strides()) : select(last, position[last]);
    for (int axis = last - 1; axis >= 0; axis--) {
      try (NDArray outer = view) {
        view = outer.select(axis, position[axis]);
      }
    }
    return view;
  }

  /** {@return a view with the last two axes swapped} */
  public final NDArray transpose() {
    return Calls.arrayTranspose(self());
  }

  /**
   * {@return a view with the axes in another order}
   * @param axes for each axis of the result, its axis in this array
   */
  public final NDArray permute(long... axes) {
    return Calls.arrayPermute(self(), axes);
  }

  /**
   * {@return a view with a new axis of length 1}
   * @param axis where it stands in the result
   */
  public final NDArray insertAxis(long axis) {
    return Calls.arrayInsertAxis(self(), axis);
  }

  /**
   * {@return a view of a diagonal of the last two axes}
   * @param k 0 for the main one, positive above it and negative below it
   */
  public final NDArray diagonal(long k) {
    return Calls.arrayDiagonal(self(), k);
  }

  /**
   * {@return a view of another shape} It is refused where only a copy could do it.
   * @param shape the length of each axis; one may be -1
   */
  public final NDArray reshape(long... shape) {
    return Calls.arrayReshape(self(), shape);
  }

  /**
   * {@return a view that repeats this array to fill a shape}
   * @param shape the length of each axis
   */
  public final NDArray broadcastTo(long... shape) {
    return Calls.arrayBroadcast(self(), shape);
  }

  /** {@return a view of the real parts of a complex array} */
  public final NDArray real() {
    return Calls.arrayComplexPart(self(), 0);
  }

  /** {@return a view of the imaginary parts of a complex array} */
  public final NDArray imag() {
    return Calls.arrayComplexPart(self(), 1);
  }

  /**
   * {@return any view of its memory}
   * @param offset the view's first element, counted in memory from this array's first
   * @param shape the length of each axis
   * @param strides the step along each axis, in elements, of any sign
   */
  public final NDArray view(long offset, long[] shape, long[] strides) {
    return view(dtype(), offset, shape, strides);
  }

  /**
   * {@return any view of its memory, with the bits read as another type}
   * @param dtype the type of the view's elements, in which the other arguments count
   * @param offset the view's first element, counted in memory from this array's first
   * @param shape the length of each axis
   * @param strides the step along each axis, of any sign
   */
  public final NDArray view(DType dtype, long offset, long[] shape, long[] strides) {
    return Calls.arrayView(self(), dtype, shape, strides, offset);
  }

  /**
   * {@return the matrix that a classic BLAS call describes within this contiguous array}
   * @param order the call's layout
   * @param rows the matrix's rows
   * @param columns its columns
   * @param offset where it starts, in elements
   * @param leadingDimension the distance between its rows if it is row-major, else between its columns
   */
  public final NDArray matrix(Order order, long rows, long columns, long offset, long leadingDimension) {
    boolean byRows = Objects.requireNonNull(order, "order") == Order.ROW_MAJOR;
    long least = byRows ? columns : rows;
    if (leadingDimension < least) {
      throw new BallastException.InvalidArgument(
          "matrix: leadingDimension is " + leadingDimension + ", but must be at least " + least);
    }
    long[] strides = byRows ? new long[] {leadingDimension, 1} : new long[] {1, leadingDimension};
    return within("matrix", offset, new long[] {rows, columns}, strides);
  }

  /**
   * {@return the vector that a classic BLAS call describes within this contiguous array}
   * @param length its elements
   * @param offset where its memory starts, in elements
   * @param increment its step; if negative, the vector runs backwards and ends at {@code offset}, as in BLAS
   */
  public final NDArray vector(long length, long offset, long increment) {
    try (NDArray forwards = within("vector", offset, new long[] {length}, new long[] {Math.abs(increment)})) {
      return increment < 0 ? forwards.flip(0) : forwards.at();
    }
  }

  final Layout layout() {
    handle(this, "array");
    Layout known = layout;
    return known != null ? known : (layout = Calls.arrayDescribe(self()));
  }

  /** A view is proved to lie in the storage, which may hold this array's neighbours too. No stride is negative. */
  private NDArray within(String operation, long offset, long[] shape, long[] strides) {
    if (!isContiguous()) {
      throw new BallastException.InvalidArgument(
          operation + ": the array has strides " + Arrays.toString(strides()) + ", but must be contiguous");
    }
    NDArray view = view(offset, shape, strides);
    long last = offset;
    for (int axis = 0; axis < shape.length; axis++) last += (shape[axis] - 1) * strides[axis];
    if (view.size() == 0 || offset >= 0 && last < size()) return view;
    view.close();
    throw new BallastException.OutOfRange(
        operation + ": it spans elements " + offset + " to " + last + ", but the array has " + size());
  }

  private NDArray self() {
    return (NDArray) this;
  }
}
