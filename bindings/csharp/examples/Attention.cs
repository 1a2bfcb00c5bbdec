namespace Ballast.Examples;

public static class Attention
{
    /// <summary>Causal multi-head attention. Each array is (batch, token, head, feature), and stays so.</summary>
    public static DeviceArray<float> Causal(DeviceArray<float> q, DeviceArray<float> k, DeviceArray<float> v)
    {
        static DeviceArray<float> ByHead(DeviceArray<float> x) => x.Permute(0, 2, 1, 3);

        using var scope = new Scope();
        var scores = Blas.Gemm(ByHead(q), ByHead(k), alpha: 1 / Math.Sqrt(q.Shape[^1]), opB: Op.Transpose);
        scores.Map(s => Element.Coordinate(-1) <= Element.Coordinate(-2) ? s : float.NegativeInfinity, scores);

        var largest = scores.Max(axes: [-1], keepDims: true);
        scores.Map(largest, (s, top) => MathF.Exp(s - top), scores);
        scores.Map(scores.Sum(axes: [-1], keepDims: true), (s, total) => s / total, scores);

        var result = q.Device.Allocate<float>(q.Shape);
        Blas.Gemm(scores, ByHead(v), ByHead(result));
        return scope.Keep(result);
    }
}
