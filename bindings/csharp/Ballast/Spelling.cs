using System.Globalization;
using System.Numerics;

namespace Ballast;

/// <summary>How the expression language says what C#'s operators, methods and constants mean.</summary>
internal static class Spelling
{
    private static readonly Dictionary<(string Name, int Arity), string> Functions = Table();

    // Where System.Numerics departs from C's conventions, which the language follows.
    private static readonly Dictionary<(string Name, int Arity), string> OfComplex = new()
    {
        [("Sqrt", 1)] = "(z = {0}; sqrt(imag(z) == 0 ? complex(real(z), 0) : z))",
        [("Log", 2)] = "log({0}) / log(complex({1}, 0))",
        [("Pow", 2)] = "(z = {0}; n = {1}; z == 0 && n != 0 ? 0 : pow(z, n))",
        [("IsNaN", 1)] = "(z = {0}; isnan(z) && !isinf(z))",
    };

    /// <summary>An operator on operands of one type. <paramref name="serial"/> keeps its local names apart.</summary>
    internal static string Binary(string symbol, Type type, string x, string y, int serial) => symbol switch
    {
        "/" when ElementTypes.IsInteger(type) =>
            $"(n{serial} = {x}; d{serial} = {y}; (n{serial} - fmod(n{serial}, d{serial})) // d{serial})",
        "%" => $"fmod({x}, {y})",
        "<<" or ">>" =>
            $"({x} {symbol} {Cast(type, $"{y} & {(type == typeof(long) || type == typeof(ulong) ? 63 : 31)}")})",
        "&" or "|" when type == typeof(bool) => $"({x} {symbol}{symbol} {y})",
        "^" when type == typeof(bool) => $"({x} != {y})",
        _ => $"({x} {symbol} {y})",
    };

    internal static string Cast(Type type, string text) => $"{ElementTypes.NameOf(type)}({text})";

    /// <summary>The format of a member of Math, MathF or an element type, or null where there is none.</summary>
    internal static string? Function(Type? owner, string name, int arity)
    {
        if (owner == typeof(Complex) && OfComplex.TryGetValue((name, arity), out string? format))
        {
            return format;
        }
        // An integer's Log2 and CopySign are exact, where the language's go through a float.
        bool known = owner is not null && ElementTypes.Has(owner)
            ? !(ElementTypes.IsInteger(owner) && name is "Log2" or "CopySign")
            : owner == typeof(Math) || owner == typeof(MathF);
        return known ? Functions.GetValueOrDefault((name, arity)) : null;
    }

    /// <summary>A constant's exact text, or null where it must travel as a capture.</summary>
    internal static string? Literal(object? value) => value switch
    {
        bool x => x ? "true" : "false",
        int or uint or byte or (long and not long.MinValue) => Convert.ToString(value, CultureInfo.InvariantCulture),
        float x => Literal((double)x),
        double.NaN => "nan",
        double.PositiveInfinity => "inf",
        double.NegativeInfinity => "-inf",
        double x => x.ToString("R", CultureInfo.InvariantCulture) switch
        {
            string text when text.Contains('.') || text.Contains('E') => text.ToLowerInvariant(),
            string whole => whole + ".0",
        },
        _ => null,
    };

    private static Dictionary<(string, int), string> Table()
    {
        var table = new Dictionary<(string, int), string>
        {
            [("Ceiling", 1)] = "ceil({0})",
            [("Truncate", 1)] = "trunc({0})",
            [("IsInfinity", 1)] = "isinf({0})",
            [("Log", 2)] = "(z = {0}; n = {1}; n == 1 || z != 1 && (n == 0 || n == inf) ? nan : log(z) / log(n))",
            [("LogP1", 1)] = "log1p({0})",
            [("ScaleB", 2)] = "ldexp({0}, {1})",
            [("Clamp", 3)] = "(z = {0}; low = {1}; high = {2}; z < low ? low : z > high ? high : z)",
            [(nameof(Complex.Conjugate), 1)] = "conj({0})",
            [(nameof(Complex.Imaginary), 1)] = "imag({0})",
            [(nameof(Complex.Magnitude), 1)] = "abs({0})",
        };
        const string Unary = "Abs Sign Floor Round Sqrt Cbrt Exp Exp2 ExpM1 Log Log2 Log10 Sin Cos Tan Asin Acos Atan "
            + "Sinh Cosh Tanh IsNaN IsFinite Real";
        foreach (string name in Unary.Split(' '))
        {
            table[(name, 1)] = name.ToLowerInvariant() + "({0})";
        }
        foreach (string name in "Min Max Pow Atan2 Hypot CopySign".Split(' '))
        {
            table[(name, 2)] = name.ToLowerInvariant() + "({0}, {1})";
        }
        return table;
    }
}
