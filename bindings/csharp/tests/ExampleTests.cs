using Ballast.Examples;

namespace Ballast.Tests;

public static class ExampleTests
{
    public static void TheFiveJobs(Device device) => FiveJobs.Run(device);

    public static void AttentionMatchesPlainLoops(Device device)
    {
        const int Batch = 2, Tokens = 7, Heads = 3, Features = 4;
        static int At(int batch, int token, int head) => ((batch * Tokens + token) * Heads + head) * Features;

        var random = new Random(1);
        float[] Draw() => [.. Enumerable.Range(0, At(Batch, 0, 0)).Select(_ => 4 * random.NextSingle() - 2)];
        DeviceArray<float> Upload(float[] values) => device.Upload(values, Batch, Tokens, Heads, Features);

        using var scope = new Scope();
        float[] q = Draw(), k = Draw(), v = Draw(), found = Attention.Causal(Upload(q), Upload(k), Upload(v)).ToArray();
        for (int i = 0; i < found.Length; i++)
        {
            int feature = i % Features, head = i / Features % Heads, token = i / At(0, 1, 0) % Tokens;
            int batch = i / At(1, 0, 0);
            double total = 0, weighted = 0;
            for (int seen = 0; seen <= token; seen++)
            {
                int key = At(batch, seen, head), query = At(batch, token, head);
                double score = Enumerable.Range(0, Features).Sum(f => (double)q[query + f] * k[key + f]);
                double weight = Math.Exp(score / Math.Sqrt(Features));
                (total, weighted) = (total + weight, weighted + weight * v[key + feature]);
            }
            Check.That(Math.Abs(found[i] - weighted / total) < 1e-5);
        }
    }
}
