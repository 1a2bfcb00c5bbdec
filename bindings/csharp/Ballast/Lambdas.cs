using System.Linq.Expressions;

namespace Ballast;

/// <summary>
/// Map, reduce and scan from C# lambdas, which keep C#'s meaning. Inputs broadcast. Captured variables are read once
/// a call, and new values compile nothing. An accumulator may be a tuple, made by <c>ValueTuple.Create</c>.
/// </summary>
public static class Lambdas
{
    /// <summary>Applies a lambda to each element, into <paramref name="result"/> or a new array.</summary>
    public static DeviceArray<TResult> Map<T, TResult>(
        this DeviceArray<T> x, Expression<Func<T, TResult>> map, DeviceArray<TResult>? result = null,
        DeviceStream? stream = null)
        where T : unmanaged where TResult : unmanaged => Single<TResult>(Apply(map, [x], Outputs(result), stream));

    /// <summary>Applies a lambda to each pair of elements, into <paramref name="result"/> or a new array.</summary>
    public static DeviceArray<TResult> Map<T1, T2, TResult>(
        this DeviceArray<T1> x, DeviceArray<T2> y, Expression<Func<T1, T2, TResult>> map,
        DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T1 : unmanaged where T2 : unmanaged where TResult : unmanaged =>
        Single<TResult>(Apply(map, [x, y], Outputs(result), stream));

    /// <summary>Applies a lambda to each triple of elements, into <paramref name="result"/> or a new array.</summary>
    public static DeviceArray<TResult> Map<T1, T2, T3, TResult>(
        this DeviceArray<T1> x, DeviceArray<T2> y, DeviceArray<T3> z, Expression<Func<T1, T2, T3, TResult>> map,
        DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T1 : unmanaged where T2 : unmanaged where T3 : unmanaged where TResult : unmanaged =>
        Single<TResult>(Apply(map, [x, y, z], Outputs(result), stream));

    /// <summary>Applies a lambda that returns a pair to each element, into two new arrays, in one pass.</summary>
    public static (DeviceArray<TFirst> First, DeviceArray<TSecond> Second) MapToPair<T, TFirst, TSecond>(
        this DeviceArray<T> x, Expression<Func<T, (TFirst, TSecond)>> map, DeviceStream? stream = null)
        where T : unmanaged where TFirst : unmanaged where TSecond : unmanaged
    {
        DeviceArray[] results = Apply(map, [x], null, stream);
        return ((DeviceArray<TFirst>)results[0], (DeviceArray<TSecond>)results[1]);
    }

    /// <summary>Combines all elements, and waits. The combiner must be associative and commutative.</summary>
    public static T Reduce<T>(
        this DeviceArray<T> x, Expression<Func<T, T, T>> combine, T identity, DeviceStream? stream = null)
        where T : unmanaged => Expressions.Reduce<T>(FoldOf(null, combine, identity, null), [x], stream);

    /// <summary>Maps and combines all elements in one pass, and waits for the result.</summary>
    public static TSum Reduce<T, TSum>(
        this DeviceArray<T> x, Expression<Func<T, TSum>> map, Expression<Func<TSum, TSum, TSum>> combine,
        TSum identity, DeviceStream? stream = null)
        where T : unmanaged where TSum : struct =>
        Expressions.Reduce<TSum>(FoldOf(map, combine, identity, null), [x], stream);

    /// <summary>Maps and combines all pairs of elements in one pass, and waits for the result.</summary>
    public static TSum Reduce<T1, T2, TSum>(
        this DeviceArray<T1> x, DeviceArray<T2> y, Expression<Func<T1, T2, TSum>> map,
        Expression<Func<TSum, TSum, TSum>> combine, TSum identity, DeviceStream? stream = null)
        where T1 : unmanaged where T2 : unmanaged where TSum : struct =>
        Expressions.Reduce<TSum>(FoldOf(map, combine, identity, null), [x, y], stream);

    /// <summary>Maps and combines along some axes, or with null all. The result stays on the device.</summary>
    public static DeviceArray<TSum> ReduceAlong<T, TSum>(
        this DeviceArray<T> x, long[]? axes, Expression<Func<T, TSum>> map,
        Expression<Func<TSum, TSum, TSum>> combine, TSum identity, bool keepDims = false,
        DeviceArray<TSum>? result = null, DeviceStream? stream = null)
        where T : unmanaged where TSum : unmanaged =>
        x.ReduceAlong(axes, map, combine, identity, sum => sum, keepDims, result, stream);

    /// <summary>Maps, combines and finishes along some axes, or with null all, on the device.</summary>
    public static DeviceArray<TResult> ReduceAlong<T, TSum, TResult>(
        this DeviceArray<T> x, long[]? axes, Expression<Func<T, TSum>> map,
        Expression<Func<TSum, TSum, TSum>> combine, TSum identity, Expression<Func<TSum, TResult>> finish,
        bool keepDims = false, DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T : unmanaged where TSum : struct where TResult : unmanaged => Single<TResult>(
            Expressions.Reduce(FoldOf(map, combine, identity, finish), [x], axes, keepDims, Outputs(result), stream));

    /// <summary>The same for pairs of elements.</summary>
    public static DeviceArray<TResult> ReduceAlong<T1, T2, TSum, TResult>(
        this DeviceArray<T1> x, DeviceArray<T2> y, long[]? axes, Expression<Func<T1, T2, TSum>> map,
        Expression<Func<TSum, TSum, TSum>> combine, TSum identity, Expression<Func<TSum, TResult>> finish,
        bool keepDims = false, DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T1 : unmanaged where T2 : unmanaged where TSum : struct where TResult : unmanaged => Single<TResult>(
            Expressions.Reduce(
                FoldOf(map, combine, identity, finish), [x, y], axes, keepDims, Outputs(result), stream));

    /// <summary>Combines each prefix along an axis, in order. The combiner must be associative.</summary>
    public static DeviceArray<T> Scan<T>(
        this DeviceArray<T> x, Expression<Func<T, T, T>> combine, T identity, long axis = 0, bool exclusive = false,
        DeviceArray<T>? result = null, DeviceStream? stream = null)
        where T : unmanaged => x.Scan(v => v, combine, identity, sum => sum, axis, exclusive, result, stream);

    /// <summary>Maps, combines and finishes each prefix along an axis, in order.</summary>
    public static DeviceArray<TResult> Scan<T, TSum, TResult>(
        this DeviceArray<T> x, Expression<Func<T, TSum>> map, Expression<Func<TSum, TSum, TSum>> combine,
        TSum identity, Expression<Func<TSum, TResult>> finish, long axis = 0, bool exclusive = false,
        DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T : unmanaged where TSum : struct where TResult : unmanaged => Single<TResult>(
            Expressions.Scan(FoldOf(map, combine, identity, finish), [x], axis, exclusive, Outputs(result), stream));

    /// <summary>The same for pairs of elements.</summary>
    public static DeviceArray<TResult> Scan<T1, T2, TSum, TResult>(
        this DeviceArray<T1> x, DeviceArray<T2> y, Expression<Func<T1, T2, TSum>> map,
        Expression<Func<TSum, TSum, TSum>> combine, TSum identity, Expression<Func<TSum, TResult>> finish,
        long axis = 0, bool exclusive = false, DeviceArray<TResult>? result = null, DeviceStream? stream = null)
        where T1 : unmanaged where T2 : unmanaged where TSum : struct where TResult : unmanaged => Single<TResult>(
            Expressions.Scan(FoldOf(map, combine, identity, finish), [x, y], axis, exclusive, Outputs(result), stream));

    private static DeviceArray[]? Outputs(DeviceArray? result) => result is null ? null : [result];

    private static DeviceArray<T> Single<T>(DeviceArray[] results) where T : unmanaged
    {
        if (results is [DeviceArray<T> result])
        {
            return result;
        }
        Array.ForEach(results, each => each.Dispose());
        throw new DTypeMismatchException($"the lambda gives {results.Length} components, but an array holds one");
    }

    private static DeviceArray[] Apply(
        LambdaExpression map, Operand[] inputs, DeviceArray[]? outputs, DeviceStream? stream)
    {
        var translator = new Translator();
        return Expressions.Map(translator.Translate(map, stored: true), inputs, translator.Captures, outputs, stream);
    }

    private static Fold FoldOf(
        LambdaExpression? map, LambdaExpression combine, object identity, LambdaExpression? finish)
    {
        var translator = new Translator();
        ParameterExpression sum = Expression.Parameter(identity.GetType());
        return new Fold(translator.Translate(combine, stored: false))
        {
            Map = map is null ? "" : translator.Translate(map, stored: false),
            Finish = translator.Translate(finish ?? Expression.Lambda(sum, sum), stored: true),
            Identity = Tuples.Operands(identity),
            Captures = translator.Captures,
        };
    }
}
