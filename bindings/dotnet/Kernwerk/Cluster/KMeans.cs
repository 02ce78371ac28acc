using System;

namespace Kernwerk;

/// <summary>What a fit is to find: <paramref name="k"/> centres.</summary>
public sealed class KMeansOptions(int k)
{
    private readonly int kMin = k;

    /// <summary>Maximum number of centres. The number that separates the clusters best is chosen.</summary>
    public int KMax { get; set; } = k;

    /// <summary>The seed of the random choices.</summary>
    public ulong Seed { get; set; }

    /// <summary>The distance.</summary>
    public ClusterDistance Distance { get; set; }

    /// <summary>The number of runs, of which the best is kept. 0 means from 8 for small problems to 1 for large ones.</summary>
    public int Restarts { get; set; }

    /// <summary>Maximum number of Lloyd's iterations over all rows in one descent. 0 means 100.</summary>
    public int MaxIterations { get; set; }

    /// <summary>
    /// It stops when moving the centres to their means would save no more than this share of the cost. Null means 0.0004,
    /// or less for small problems.
    /// </summary>
    public double? Tolerance { get; set; }

    /// <summary>Null, or k centres from which to make one run of plain Lloyd's iteration. They keep their order.</summary>
    public ClusterRows? Start { get; set; }

    internal unsafe kw_cluster_fit_options ToNative(Pins pins) =>
        new()
        {
            size = (nuint)sizeof(kw_cluster_fit_options),
            k = Argument.Unsigned(kMin, "k"),
            k_max = Argument.Unsigned(KMax, nameof(KMax)),
            seed = Seed,
            distance = (long)Distance,
            restarts = Argument.Unsigned(Restarts, nameof(Restarts)),
            max_iterations = Argument.Unsigned(MaxIterations, nameof(MaxIterations)),
            tolerance = Tolerance is double tolerance ? pins.Hold([tolerance]) : null,
            start = Start is ClusterRows start ? pins.Hold([start.ToNative(pins)]) : null,
        };
}

/// <summary>What a fit found.</summary>
public sealed class KMeansFit
{
    internal KMeansFit(Clustering clustering, int[] labels, int iterations)
    {
        Clustering = clustering;
        Labels = labels;
        Iterations = iterations;
    }

    /// <summary>The centres and the cost. No cluster is empty.</summary>
    public Clustering Clustering { get; }

    /// <summary>The index of each point's nearest centre.</summary>
    public int[] Labels { get; }

    /// <summary>The number of Lloyd's iterations over all rows in the best run's descent.</summary>
    public int Iterations { get; }
}

/// <summary>The nearest centres of some points. Each point has equally many entries in both arrays, nearest first.</summary>
public sealed class NearestCentres
{
    internal NearestCentres(int entries)
    {
        Labels = new int[entries];
        Distances = new float[entries];
    }

    /// <summary>The indices of the centres. Of equally near ones, the earlier comes first.</summary>
    public int[] Labels { get; }

    /// <summary>The distances to them.</summary>
    public float[] Distances { get; }
}

/// <summary>K-means in one call, for points in memory. The same points and options give the same bits on every device.</summary>
public static unsafe class KMeans
{
    /// <summary>Finds centres, with a weight of 0 or more for each point if there are weights.</summary>
    public static KMeansFit Fit(
        ClusterRows points,
        KMeansOptions options,
        double[]? weights = null,
        RunOptions? run = null
    )
    {
        using var call = new NativeRun(run);
        using var pins = new Pins();
        kw_cluster_rows rows = Argument.NotNull(points, nameof(points)).ToNative(pins);
        kw_cluster_fit_options settings = Argument.NotNull(options, nameof(options)).ToNative(pins);

        int capacity = Math.Min(Math.Max((int)settings.k, (int)settings.k_max), points.Count);
        var found = Clustering.WithRoom(capacity, points.Dim);
        var labels = new int[points.Count];
        var info = new kw_cluster_fit_info { size = (nuint)sizeof(kw_cluster_fit_info) };
        kw_status status = Native.kw_cluster_fit(
            &rows,
            points.Hold(weights, pins),
            &settings,
            call.Pointer,
            &info,
            (uint*)pins.Hold(labels),
            pins.Hold(found.Centres),
            pins.Hold(found.Weights),
            (ulong*)pins.Hold(found.Representatives)
        );
        call.Finish(status);
        return new KMeansFit(found.Filled((int)info.k, points.Dim, info.cost), labels, (int)info.iterations);
    }

    /// <summary>Finds the <paramref name="count"/> nearest centres of each point, at most 256.</summary>
    public static NearestCentres Nearest(
        ClusterRows points,
        ClusterRows centres,
        ClusterDistance distance = ClusterDistance.Euclidean,
        int count = 1,
        RunOptions? run = null
    )
    {
        using var call = new NativeRun(run);
        using var pins = new Pins();
        kw_cluster_rows rows = Argument.NotNull(points, nameof(points)).ToNative(pins);
        kw_cluster_rows centreRows = Argument.NotNull(centres, nameof(centres)).ToNative(pins);
        nuint wanted = Argument.Unsigned(count, nameof(count));

        // The library refuses a greater count.
        var found = new NearestCentres(checked(points.Count * Math.Min(count, centres.Count)));
        uint* labels = (uint*)pins.Hold(found.Labels);
        float* distances = pins.Hold(found.Distances);
        call.Finish(
            Native.kw_cluster_nearest(&rows, &centreRows, (long)distance, wanted, call.Pointer, labels, distances)
        );
        return found;
    }
}
