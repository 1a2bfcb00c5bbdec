using System.Globalization;
using System.Linq.Expressions;
using System.Numerics;
using System.Reflection;

namespace Ballast;

/// <summary>
/// Turns the expression trees of one call into text. Each node's text has the dtype of its C# type, so the
/// language's own promotions never come into play. What reads no parameter is computed on the host, as a capture.
/// </summary>
internal sealed class Translator
{
    private const int MaxDepth = 256;

    private static readonly Dictionary<ExpressionType, string> Operators = new()
    {
        [ExpressionType.Add] = "+",
        [ExpressionType.Subtract] = "-",
        [ExpressionType.Multiply] = "*",
        [ExpressionType.Divide] = "/",
        [ExpressionType.Modulo] = "%",
        [ExpressionType.And] = "&",
        [ExpressionType.Or] = "|",
        [ExpressionType.ExclusiveOr] = "^",
        [ExpressionType.LeftShift] = "<<",
        [ExpressionType.RightShift] = ">>",
        [ExpressionType.Equal] = "==",
        [ExpressionType.NotEqual] = "!=",
        [ExpressionType.LessThan] = "<",
        [ExpressionType.LessThanOrEqual] = "<=",
        [ExpressionType.GreaterThan] = ">",
        [ExpressionType.GreaterThanOrEqual] = ">=",
    };

    private readonly List<Operand> _captures = [];
    private readonly Dictionary<ParameterExpression, string> _names = [];
    private readonly Dictionary<(string Source, object Value), int> _positions = [];
    private readonly Dependence _dependence;
    private int _serial;

    internal Translator() => _dependence = new(_names);

    internal Operand[] Captures => [.. _captures];

    /// <summary>A lambda's text. A result that is stored is cast, since narrow types are computed wider.</summary>
    internal string Translate(LambdaExpression lambda, bool stored)
    {
        ArgumentNullException.ThrowIfNull(lambda);
        string[] names = lambda.Parameters.Select((parameter, i) => _names[parameter] = $"{(char)('a' + i)}").ToArray();
        _dependence.Visit(lambda.Body);
        string body = Text(lambda.Body);
        if (stored && Tuples.Is(lambda.ReturnType))
        {
            body = $"r = {body}; {CastComponents(lambda.ReturnType, i => $"r[{i}]")}";
        }
        else if (stored)
        {
            body = Spelling.Cast(lambda.ReturnType, body);
        }
        return $"({string.Join(", ", names)}) => {body}";
    }

    private static InvalidExpressionException Refusal(Expression node, string what) =>
        new($"`{node}` cannot run on a device: expressions have no {what}");

    private static string CastComponents(Type type, Func<int, string> component) =>
        $"({string.Join(", ", Tuples.Components(type).Select((each, i) => Spelling.Cast(each, component(i))))})";

    /// <summary>An accumulator may be wider than its C# type. That of a 16-bit float stays so.</summary>
    private static string Narrowed(Type type, string text) =>
        type == typeof(bool) || type == typeof(byte) ? Spelling.Cast(type, text) : text;

    private static object? Evaluate(Expression node) => node switch
    {
        ConstantExpression constant => constant.Value,
        MemberExpression { Member: FieldInfo field, Expression: null or ConstantExpression } member =>
            field.GetValue((member.Expression as ConstantExpression)?.Value),
        _ => Expression.Lambda<Func<object?>>(Expression.Convert(node, typeof(object))).Compile(true)(),
    };

    private string Text(Expression node)
    {
        if (Tuples.Components(node.Type).FirstOrDefault(type => !ElementTypes.Has(type)) is Type foreign)
        {
            throw Refusal(node, Tuples.Is(foreign) ? "nested tuples" : $"type {foreign.Name}");
        }
        if (!_dependence.Varying.Contains(node) && !MakesTuple(node))
        {
            return Fixed(node);
        }
        return node switch
        {
            ParameterExpression parameter => Narrowed(node.Type, _names[parameter]),
            UnaryExpression unary => Unary(unary),
            BinaryExpression { NodeType: ExpressionType.AndAlso } both =>
                Choice(both.Left, both.Right, Expression.Constant(false)),
            BinaryExpression { NodeType: ExpressionType.OrElse } either =>
                Choice(either.Left, Expression.Constant(true), either.Right),
            BinaryExpression binary => Binary(binary),
            ConditionalExpression choice => Choice(choice.Test, choice.IfTrue, choice.IfFalse),
            MemberExpression member => Member(member),
            MethodCallExpression call => Call(call),
            NewExpression made when Tuples.Is(node.Type) => $"({List(made.Arguments)})",
            NewExpression made when node.Type == typeof(Complex) || node.Type == typeof(Complex32) =>
                $"complex({List(made.Arguments)})",
            _ => throw Refusal(node, $"{node.NodeType} node"),
        };
    }

    private static bool MakesTuple(Expression node) =>
        (node is MethodCallExpression call && call.Method.DeclaringType == typeof(ValueTuple))
        || (node is NewExpression { Arguments.Count: > 0 } && Tuples.Is(node.Type));

    private string List(IEnumerable<Expression> nodes) => string.Join(", ", nodes.Select(Text));

    private string Fixed(Expression node)
    {
        if (node is ConstantExpression constant && Spelling.Literal(constant.Value) is string literal)
        {
            return Spelling.Cast(node.Type, literal);
        }
        // The combiner's laws are sampled with a value for each capture, so a variable read twice must be one capture.
        // Its text tells -0 from 0, which are equal.
        object value = Evaluate(node)!;
        (string Source, object Value) key = ($"{node} is {value}", value);
        if (!_positions.TryGetValue(key, out int first))
        {
            _positions[key] = first = _captures.Count;
            _captures.AddRange(Tuples.Operands(key.Value));
        }
        return CastComponents(node.Type, i => $"${first + i}");
    }

    /// <summary>The host decides what it can, so that the captures of a branch not taken are never computed.</summary>
    private string Choice(Expression test, Expression ifTrue, Expression ifFalse) => _dependence.Varying.Contains(test)
        ? $"({Text(test)} ? {Text(ifTrue)} : {Text(ifFalse)})"
        : Text((bool)Evaluate(test)! ? ifTrue : ifFalse);

    private string Unary(UnaryExpression node)
    {
        RequireBuiltIn(node, node.Method);
        return node.NodeType switch
        {
            ExpressionType.Convert => Spelling.Cast(node.Type, Text(node.Operand)),
            ExpressionType.UnaryPlus => Text(node.Operand),
            ExpressionType.Negate => $"(-{Text(node.Operand)})",
            ExpressionType.Not when node.Type == typeof(bool) => $"(!{Text(node.Operand)})",
            ExpressionType.Not or ExpressionType.OnesComplement => $"(~{Text(node.Operand)})",
            _ => throw Refusal(node, $"operator {node.NodeType}"),
        };
    }

    private string Binary(BinaryExpression node)
    {
        RequireBuiltIn(node, node.Method);
        return Operators.TryGetValue(node.NodeType, out string? symbol)
            ? Spelling.Binary(symbol, node.Left.Type, Text(node.Left), Text(node.Right), _serial++)
            : throw Refusal(node, $"operator {node.NodeType}");
    }

    private static void RequireBuiltIn(Expression node, MethodInfo? method)
    {
        if (method is not null && !(ElementTypes.Has(method.DeclaringType!) && method.IsSpecialName))
        {
            throw Refusal(node, $"method {method.DeclaringType?.Name}.{method.Name}");
        }
    }

    private string Member(MemberExpression node)
    {
        if (node.Expression is null)
        {
            return node.Member.Name == nameof(Element.Index) ? "index" : "count";
        }
        return Tuples.Is(node.Expression.Type)
            ? Narrowed(node.Type, $"{Text(node.Expression)}[{node.Member.Name[^1] - '1'}]")
            : Function(node, node.Member, [node.Expression]);
    }

    private string Call(MethodCallExpression node)
    {
        if (MakesTuple(node))
        {
            return $"({List(node.Arguments)})";
        }
        if (node.Method.DeclaringType != typeof(Element))
        {
            return Function(node, node.Method, node.Object is null ? node.Arguments : []);
        }
        return _dependence.Varying.Contains(node.Arguments[0])
            ? throw Refusal(node, "axis that varies from element to element")
            : string.Create(CultureInfo.InvariantCulture, $"index({Evaluate(node.Arguments[0])})");
    }

    private string Function(Expression node, MemberInfo member, IReadOnlyList<Expression> arguments)
    {
        string format = Spelling.Function(member.DeclaringType, member.Name, arguments.Count)
            ?? throw Refusal(node, $"{member.DeclaringType?.Name}.{member.Name} of that form");
        object[] texts = [.. arguments.Select(Text)];
        string text = string.Format(CultureInfo.InvariantCulture, format, texts);
        return node.Type == typeof(Half) ? $"({text})" : Spelling.Cast(node.Type, text);
    }

    /// <summary>Finds the nodes whose value differs from element to element.</summary>
    private sealed class Dependence(Dictionary<ParameterExpression, string> parameters) : ExpressionVisitor
    {
        private bool _varies;
        private int _depth;

        internal HashSet<Expression> Varying { get; } = [];

        public override Expression? Visit(Expression? node)
        {
            if (node is null)
            {
                return null;
            }
            if (++_depth > MaxDepth)
            {
                throw new UnsupportedException($"a lambda may nest at most {MaxDepth} deep");
            }
            bool siblingVaries = _varies;
            _varies = (node is ParameterExpression parameter && parameters.ContainsKey(parameter))
                || ((node as MemberExpression)?.Member ?? (node as MethodCallExpression)?.Method)?.DeclaringType
                == typeof(Element);
            base.Visit(node);
            if (_varies)
            {
                Varying.Add(node);
            }
            _varies |= siblingVaries;
            _depth--;
            return node;
        }
    }
}
