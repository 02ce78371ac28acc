using System;

namespace Kernwerk.Tests;

internal static class KMeansTests
{
    /// <summary>(3, 0), (0, -2) and (5, 0).</summary>
    private static readonly ClusterRows Halves = ClusterRows.OfHalfBits([0x4200, 0, 0, 0xC000, 0x4500, 0], 2);

    [Test]
    public static void FitsWeightedPoints(Backend on)
    {
        var points = ClusterRows.Of([0, 4, 100], 1);
        var fit = KMeans.Fit(points, new KMeansOptions(2) { Restarts = 2, Tolerance = 0 }, [3, 1, 1], on.Run);
        on.AssertRan();
        Assert.SequenceEqual([1f, 100f], fit.Clustering.Centres);
        Assert.SequenceEqual([0, 0, 1], fit.Labels);
        Assert.Equal(12.0, fit.Clustering.Cost);

        Assert.Equal(3, KMeans.Fit(points, new KMeansOptions(50), run: on.Run).Clustering.K);
        Assert.Throws<ArgumentException>(() => KMeans.Fit(points, new KMeansOptions(2) { Tolerance = -1 }));
        Assert.Throws<ArgumentException>(() => KMeans.Fit(points, new KMeansOptions(2), [1]));
        Assert.Throws<ArgumentException>(() => ClusterRows.Of([1, 2, 3], 2));
    }

    [Test]
    public static void StartsFromGivenCentresUnderCosine(Backend on)
    {
        var options = new KMeansOptions(2) { Distance = ClusterDistance.Cosine, MaxIterations = 1 };
        options.Start = ClusterRows.Of([-1, -9, 9, 1], 2);
        var fit = KMeans.Fit(Halves, options, run: on.Run);
        Assert.SequenceEqual([0f, -1f, 1f, 0f], fit.Clustering.Centres);
        Assert.Equal(1, fit.Iterations);

        options.Start = ClusterRows.Of([1, 2], 1);
        Assert.Throws<ArgumentException>(() => KMeans.Fit(Halves, options));
    }

    [Test]
    public static void FindsTheNearestFew(Backend on)
    {
#if KERNWERK_SPANS
        var point = ClusterRows.OfHalves([(Half)6, (Half)0], 2);
#else
        var point = ClusterRows.Of([6, 0], 2);
#endif
        var found = KMeans.Nearest(point, Halves, count: 2, run: on.Run);
        on.AssertRan();
        Assert.SequenceEqual([2, 0], found.Labels);
        Assert.SequenceEqual([1f, 9f], found.Distances);
        Assert.Throws<ArgumentException>(() => KMeans.Nearest(Halves, Halves, count: 4));
    }

    [Test]
    public static void AStreamTakesHalvesUnderCosineAndForgets(Backend on)
    {
        var options = new ClustererOptions(dim: 2, k: 2) { Distance = ClusterDistance.Cosine, HalfLife = 1 };
        using var clusterer = new Clusterer(options, on.Run);
        clusterer.PushRows(Halves);
        Assert.SequenceEqual([1f, 0f, 0f, -1f], clusterer.GetClustering().Centres);
        Assert.SequenceEqual([1.25, 0.5], clusterer.GetClustering().Weights);
    }
}
