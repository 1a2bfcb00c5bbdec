namespace Ballast;

/// <summary>A position on an axis: an int, a long or an <see cref="Index"/>.</summary>
public readonly struct Position
{
    private readonly long _value;
    private readonly bool _fromEnd;

    private Position(long value, bool fromEnd) => (_value, _fromEnd) = (value, fromEnd);

    /// <summary>Counted from the start.</summary>
    public static implicit operator Position(long value) => new(value, false);

    /// <summary>Counted from the start or, as <c>^1</c>, from the end.</summary>
    public static implicit operator Position(Index index) => new(index.Value, index.IsFromEnd);

    /// <summary>The position, as C# writes it.</summary>
    public override string ToString() => $"{(_fromEnd ? "^" : "")}{_value}";

    internal long On(long length) => _fromEnd ? length - _value : _value;
}

/// <summary>What a view takes of one axis: a <see cref="Range"/>, a stepped range, or one position.</summary>
public readonly struct Slice
{
    private readonly Position _start, _end;
    private readonly long _step; // 0 for one position

    private Slice(Position start, Position end, long step) => (_start, _end, _step) = (start, end, step);

    internal bool KeepsAxis => _step != 0;

    /// <summary>A range, which must lie within the axis.</summary>
    public static implicit operator Slice(Range range) => Of(range);

    /// <summary>One position. The view loses the axis.</summary>
    public static implicit operator Slice(Position position) => new(position, position, 0);

    /// <summary>One position. The view loses the axis.</summary>
    public static implicit operator Slice(long position) => new(position, position, 0);

    /// <summary>One position. The view loses the axis.</summary>
    public static implicit operator Slice(Index position) => new(position, position, 0);

    /// <summary>Every step-th element of a range. A negative step walks it backwards from its last element.</summary>
    public static Slice Of(Range range, long step = 1) => Of(range.Start, range.End, step);

    /// <summary>The same for the range from start to just before end, which may be 64-bit.</summary>
    public static Slice Of(Position start, Position end, long step) =>
        step != 0 ? new(start, end, step) : throw new InvalidArgumentException("a slice's step may not be 0");

    internal (long First, long Count, long Step) Resolve(int axis, long length)
    {
        long start = _start.On(length), end = _end.On(length);
        if (start < 0 || start > end || (KeepsAxis ? end > length : end >= length))
        {
            string text = KeepsAxis ? $"range {_start}..{_end}" : $"index {_start}";
            throw new OutOfRangeException($"{text} does not fit axis {axis}, of length {length}");
        }
        if (start == end)
        {
            return (start, 0, 1);
        }
        long count = Math.Abs((end - start - 1) / _step) + 1;
        return (_step > 0 ? start : end - 1, count, count > 1 ? _step : 1);
    }
}
