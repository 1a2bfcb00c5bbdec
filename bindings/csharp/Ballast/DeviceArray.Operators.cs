namespace Ballast;

// Each operator makes a new array on the default stream, broadcasts, and means what it does on one T.
public sealed partial class DeviceArray<T>
{
    /// <summary>The negative of each element.</summary>
    public static DeviceArray<T> operator -(DeviceArray<T> x) => Apply<T>("x => -x", x);

    /// <summary>Where an element is false, or zero.</summary>
    public static DeviceArray<bool> operator !(DeviceArray<T> x) => Apply<bool>("x => !x", x);

    /// <summary>The sum, element by element.</summary>
    public static DeviceArray<T> operator +(DeviceArray<T> x, DeviceArray<T> y) => Combine("+", x, y);

    /// <summary>The sum, element by element.</summary>
    public static DeviceArray<T> operator +(DeviceArray<T> x, T y) => Combine("+", x, Operand.Of(y));

    /// <summary>The sum, element by element.</summary>
    public static DeviceArray<T> operator +(T x, DeviceArray<T> y) => Combine("+", Operand.Of(x), y);

    /// <summary>The difference, element by element.</summary>
    public static DeviceArray<T> operator -(DeviceArray<T> x, DeviceArray<T> y) => Combine("-", x, y);

    /// <summary>The difference, element by element.</summary>
    public static DeviceArray<T> operator -(DeviceArray<T> x, T y) => Combine("-", x, Operand.Of(y));

    /// <summary>The difference, element by element.</summary>
    public static DeviceArray<T> operator -(T x, DeviceArray<T> y) => Combine("-", Operand.Of(x), y);

    /// <summary>The product, element by element.</summary>
    public static DeviceArray<T> operator *(DeviceArray<T> x, DeviceArray<T> y) => Combine("*", x, y);

    /// <summary>The product, element by element.</summary>
    public static DeviceArray<T> operator *(DeviceArray<T> x, T y) => Combine("*", x, Operand.Of(y));

    /// <summary>The product, element by element.</summary>
    public static DeviceArray<T> operator *(T x, DeviceArray<T> y) => Combine("*", Operand.Of(x), y);

    /// <summary>The quotient, truncated for integers, element by element.</summary>
    public static DeviceArray<T> operator /(DeviceArray<T> x, DeviceArray<T> y) => Combine("/", x, y);

    /// <summary>The quotient, truncated for integers, element by element.</summary>
    public static DeviceArray<T> operator /(DeviceArray<T> x, T y) => Combine("/", x, Operand.Of(y));

    /// <summary>The quotient, truncated for integers, element by element.</summary>
    public static DeviceArray<T> operator /(T x, DeviceArray<T> y) => Combine("/", Operand.Of(x), y);

    /// <summary>The remainder, with the sign of x, element by element.</summary>
    public static DeviceArray<T> operator %(DeviceArray<T> x, DeviceArray<T> y) => Combine("%", x, y);

    /// <summary>The remainder, with the sign of x, element by element.</summary>
    public static DeviceArray<T> operator %(DeviceArray<T> x, T y) => Combine("%", x, Operand.Of(y));

    /// <summary>The remainder, with the sign of x, element by element.</summary>
    public static DeviceArray<T> operator %(T x, DeviceArray<T> y) => Combine("%", Operand.Of(x), y);

    /// <summary>And, element by element.</summary>
    public static DeviceArray<T> operator &(DeviceArray<T> x, DeviceArray<T> y) => Combine("&", x, y);

    /// <summary>And, element by element.</summary>
    public static DeviceArray<T> operator &(DeviceArray<T> x, T y) => Combine("&", x, Operand.Of(y));

    /// <summary>And, element by element.</summary>
    public static DeviceArray<T> operator &(T x, DeviceArray<T> y) => Combine("&", Operand.Of(x), y);

    /// <summary>Or, element by element.</summary>
    public static DeviceArray<T> operator |(DeviceArray<T> x, DeviceArray<T> y) => Combine("|", x, y);

    /// <summary>Or, element by element.</summary>
    public static DeviceArray<T> operator |(DeviceArray<T> x, T y) => Combine("|", x, Operand.Of(y));

    /// <summary>Or, element by element.</summary>
    public static DeviceArray<T> operator |(T x, DeviceArray<T> y) => Combine("|", Operand.Of(x), y);

    /// <summary>Exclusive or, element by element.</summary>
    public static DeviceArray<T> operator ^(DeviceArray<T> x, DeviceArray<T> y) => Combine("^", x, y);

    /// <summary>Exclusive or, element by element.</summary>
    public static DeviceArray<T> operator ^(DeviceArray<T> x, T y) => Combine("^", x, Operand.Of(y));

    /// <summary>Exclusive or, element by element.</summary>
    public static DeviceArray<T> operator ^(T x, DeviceArray<T> y) => Combine("^", Operand.Of(x), y);

    /// <summary>Where x is less, element by element.</summary>
    public static DeviceArray<bool> operator <(DeviceArray<T> x, DeviceArray<T> y) => Compare("<", x, y);

    /// <summary>Where x is less, element by element.</summary>
    public static DeviceArray<bool> operator <(DeviceArray<T> x, T y) => Compare("<", x, Operand.Of(y));

    /// <summary>Where x is less, element by element.</summary>
    public static DeviceArray<bool> operator <(T x, DeviceArray<T> y) => Compare("<", Operand.Of(x), y);

    /// <summary>Where x is greater, element by element.</summary>
    public static DeviceArray<bool> operator >(DeviceArray<T> x, DeviceArray<T> y) => Compare(">", x, y);

    /// <summary>Where x is greater, element by element.</summary>
    public static DeviceArray<bool> operator >(DeviceArray<T> x, T y) => Compare(">", x, Operand.Of(y));

    /// <summary>Where x is greater, element by element.</summary>
    public static DeviceArray<bool> operator >(T x, DeviceArray<T> y) => Compare(">", Operand.Of(x), y);

    /// <summary>Where x is less or equal, element by element.</summary>
    public static DeviceArray<bool> operator <=(DeviceArray<T> x, DeviceArray<T> y) => Compare("<=", x, y);

    /// <summary>Where x is less or equal, element by element.</summary>
    public static DeviceArray<bool> operator <=(DeviceArray<T> x, T y) => Compare("<=", x, Operand.Of(y));

    /// <summary>Where x is less or equal, element by element.</summary>
    public static DeviceArray<bool> operator <=(T x, DeviceArray<T> y) => Compare("<=", Operand.Of(x), y);

    /// <summary>Where x is greater or equal, element by element.</summary>
    public static DeviceArray<bool> operator >=(DeviceArray<T> x, DeviceArray<T> y) => Compare(">=", x, y);

    /// <summary>Where x is greater or equal, element by element.</summary>
    public static DeviceArray<bool> operator >=(DeviceArray<T> x, T y) => Compare(">=", x, Operand.Of(y));

    /// <summary>Where x is greater or equal, element by element.</summary>
    public static DeviceArray<bool> operator >=(T x, DeviceArray<T> y) => Compare(">=", Operand.Of(x), y);

    /// <summary>Where an element equals that of another array, or a number. <c>==</c> compares references.</summary>
    public DeviceArray<bool> EqualTo(Operand other) => Compare("==", this, other);

    private static DeviceArray<T> Combine(string symbol, Operand x, Operand y) =>
        Apply<T>($"x, y => {ElementTypes.NameOf(typeof(T))}({Spelling.Binary(symbol, typeof(T), "x", "y", 0)})", x, y);

    private static DeviceArray<bool> Compare(string symbol, Operand x, Operand y) =>
        Apply<bool>($"x, y => x {symbol} y", x, y);

    private static DeviceArray<TResult> Apply<TResult>(string lambda, params Operand[] inputs)
        where TResult : unmanaged => Adopt<TResult>(Native.MapNew(null, lambda, inputs, [])[0], null);
}
