namespace Ballast;

public sealed partial class DeviceArray<T>
{
    /// <summary>One element, with a position on every axis: <c>a[0, ^1]</c>. Reading waits for it.</summary>
    [System.Runtime.CompilerServices.IndexerName("At")]
    public T this[params Position[] positions]
    {
        get
        {
            using DeviceArray<T> element = ElementAt(positions);
            return element.Item();
        }
        set
        {
            using DeviceArray<T> element = ElementAt(positions);
            element.Fill(value);
        }
    }

    /// <summary>A view, such as <c>a[1..^1, 0]</c>. Axes left out stay whole. Assigning broadcasts into it.</summary>
    [System.Runtime.CompilerServices.IndexerName("At")]
    public DeviceArray<T> this[params Slice[] slices]
    {
        get
        {
            long[] lengths = Shape, steps = Strides;
            if (slices.Length > lengths.Length)
            {
                throw new OutOfRangeException($"{slices.Length} indices, but the array has rank {lengths.Length}");
            }
            List<long> shape = [], strides = [];
            long offset = 0;
            for (int axis = 0; axis < lengths.Length; axis++)
            {
                Slice slice = axis < slices.Length ? slices[axis] : Slice.Of(..);
                (long first, long count, long step) = slice.Resolve(axis, lengths[axis]);
                offset += first * steps[axis];
                if (slice.KeepsAxis)
                {
                    shape.Add(count);
                    strides.Add(step * steps[axis]);
                }
            }
            return View([.. shape], [.. strides], shape.Contains(0) ? 0 : offset);
        }
        set
        {
            using DeviceArray<T> view = this[slices];
            view.CopyFrom(value);
        }
    }

    /// <summary>A view with the last two axes swapped.</summary>
    public DeviceArray<T> Transpose() => ViewOf<T>(Native.ArrayTranspose(this));

    /// <summary>A view whose axis i is this array's axis <c>axes[i]</c>.</summary>
    public DeviceArray<T> Permute(params long[] axes) => ViewOf<T>(Native.ArrayPermute(this, axes));

    /// <summary>A view of another shape, in which one length may be -1. Refused where only a copy could do.</summary>
    public DeviceArray<T> Reshape(params long[] shape) => ViewOf<T>(Native.ArrayReshape(this, shape));

    /// <summary>A view that repeats this array to fill a shape.</summary>
    public DeviceArray<T> BroadcastTo(params long[] shape) => ViewOf<T>(Native.ArrayBroadcast(this, shape));

    /// <summary>A view with a new axis of length 1.</summary>
    public DeviceArray<T> InsertAxis(long axis) => ViewOf<T>(Native.ArrayInsertAxis(this, axis));

    /// <summary>A view of a diagonal of the last two axes: above the main one where k is positive.</summary>
    public DeviceArray<T> Diagonal(long k = 0) => ViewOf<T>(Native.ArrayDiagonal(this, k));

    /// <summary>Any view of its storage. Strides, and the offset from its first element, count elements.</summary>
    /// <exception cref="OutOfRangeException">The view reaches outside the storage.</exception>
    public DeviceArray<T> View(ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, long offset = 0) =>
        ViewAs<T>(shape, strides, offset);

    /// <summary>Any view of its storage's bytes as another type, whose elements strides and offset count.</summary>
    public DeviceArray<TOther> ViewAs<TOther>(ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, long offset = 0)
        where TOther : unmanaged =>
        ViewOf<TOther>(Native.ArrayView(this, ElementTypes.DTypeOf(typeof(TOther)), shape, strides, offset));

    private DeviceArray<T> ElementAt(Position[] positions) => positions.Length == Rank
        ? this[Array.ConvertAll(positions, position => (Slice)position)]
        : throw new OutOfRangeException(
            $"{positions.Length} indices, but the array has rank {Rank}: for a view, write [i, ..]");
}
