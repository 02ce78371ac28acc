using System;

namespace Kernwerk;

/// <summary>What a <see cref="Clusterer"/> is to find: <paramref name="k"/> centres for points of <paramref name="dim"/> coordinates.</summary>
public sealed class ClustererOptions(int dim, int k)
{
    private readonly int kMin = k;

    /// <summary>Maximum number of centres. The number that separates the clusters best is chosen.</summary>
    public int KMax { get; set; } = k;

    /// <summary>The seed of the random choices.</summary>
    public ulong Seed { get; set; }

    /// <summary>The number of cells that a full summary shrinks to. 0 means 16 per centre, and at least 512.</summary>
    public int SummarySize { get; set; }

    /// <summary>The distance.</summary>
    public ClusterDistance Distance { get; set; }

    /// <summary>A row's weight halves with each this many rows that come after it. 0 means never.</summary>
    public long HalfLife { get; set; }

    internal unsafe kw_cluster_options ToNative() =>
        new()
        {
            size = (nuint)sizeof(kw_cluster_options),
            dim = Argument.Unsigned(dim, nameof(dim)),
            k = Argument.Unsigned(kMin, "k"),
            k_max = Argument.Unsigned(KMax, nameof(KMax)),
            seed = Seed,
            summary_size = Argument.Unsigned(SummarySize, nameof(SummarySize)),
            distance = (long)Distance,
            half_life = Argument.Unsigned(HalfLife, nameof(HalfLife)),
        };
}

/// <summary>
/// Clusters a stream of points under the k-means objective, in bounded memory. Points are rows of <see cref="Dim"/> values.
/// The same rows and seed give the same bits, however they are cut into batches. A call that fails changes nothing.
/// </summary>
public sealed unsafe partial class Clusterer : IDisposable
{
    private readonly ClusterHandle handle;
    private readonly RunOptions? run;

    /// <summary>Makes an empty clusterer. All its calls use <paramref name="run"/>.</summary>
    public Clusterer(ClustererOptions options, RunOptions? run = null)
    {
        this.run = run;
        using var call = new NativeRun(run);
        kw_cluster_options nativeOptions = Argument.NotNull(options, nameof(options)).ToNative();
        call.Finish(Native.kw_cluster_create(&nativeOptions, call.Pointer, out handle));
    }

    private Clusterer(byte[] saved, RunOptions? run)
    {
        this.run = run;
        using var call = new NativeRun(run);
        fixed (byte* bytes = Argument.NotNull(saved, nameof(saved)))
        {
            call.Finish(Native.kw_cluster_load(bytes, (nuint)saved.Length, call.Pointer, out handle));
        }
    }

    /// <summary>Restores a clusterer from the bytes that <see cref="Save"/> gave.</summary>
    public static Clusterer Load(byte[] saved, RunOptions? run = null) => new(saved, run);

    /// <summary>The number of coordinates per point.</summary>
    public int Dim => (int)Describe().dim;

    /// <summary>The number of rows so far, including those of merged summaries.</summary>
    public long Rows => (long)Describe().rows;

    /// <summary>Adds points, with a weight of 0 or more for each if there are weights.</summary>
    public void Push(Floats points, Doubles weights = default!)
    {
        using var call = new NativeRun(run);
        nuint rows = RowsOf(points, Sequences.Length(weights));
        fixed (float* pointsPointer = points)
        fixed (double* weightsPointer = weights)
        {
            call.Finish(Native.kw_cluster_push(handle, pointsPointer, weightsPointer, rows, call.Pointer));
        }
    }

    /// <summary>As <c>Push</c>, for points in any precision.</summary>
    public void PushRows(ClusterRows points, double[]? weights = null)
    {
        using var call = new NativeRun(run);
        using var pins = new Pins();
        kw_cluster_rows rows = Argument.NotNull(points, nameof(points)).ToNative(pins);
        call.Finish(Native.kw_cluster_push_rows(handle, &rows, points.Hold(weights, pins), call.Pointer));
    }

    /// <summary>The centres of the rows so far. An empty stream has none.</summary>
    public Clustering GetClustering()
    {
        using var call = new NativeRun(run);
        kw_cluster_info info = Describe();
        int capacity = (int)info.k_max;
        int dim = (int)info.dim;

        var found = Clustering.WithRoom(capacity, dim);
        nuint k;
        double cost;
        fixed (float* centresPointer = found.Centres)
        fixed (double* weightsPointer = found.Weights)
        fixed (long* representativesPointer = found.Representatives)
        {
            kw_status status = Native.kw_cluster_centres(
                handle,
                call.Pointer,
                (nuint)capacity,
                &k,
                centresPointer,
                weightsPointer,
                (ulong*)representativesPointer,
                &cost
            );
            call.Finish(status);
        }
        return found.Filled((int)k, dim, cost);
    }

    /// <summary>The index of each point's nearest centre. It also fills <paramref name="distances"/> with the distances.</summary>
    public int[] Assign(Floats points, float[]? distances = null)
    {
        using var call = new NativeRun(run);
        nuint rows = RowsOf(points, distances?.Length ?? 0);
        var labels = new int[rows];
        fixed (float* pointsPointer = points)
        fixed (int* labelsPointer = labels)
        fixed (float* distancesPointer = distances)
        {
            kw_status status = Native.kw_cluster_assign(
                handle,
                pointsPointer,
                rows,
                call.Pointer,
                (uint*)labelsPointer,
                distancesPointer
            );
            call.Finish(status);
        }
        return labels;
    }

    /// <summary>
    /// Makes up to <paramref name="mostPasses"/> of Lloyd's steps over all rows of the stream, until one saves less than 0.01%
    /// of the cost, and returns the number made. The next push undoes the refinement.
    /// </summary>
    public int Refine(Floats points, int mostPasses, Doubles weights = default!)
    {
        using var call = new NativeRun(run);
        nuint rows = RowsOf(points, Sequences.Length(weights));
        nuint maxPasses = Argument.Unsigned(mostPasses, nameof(mostPasses));
        nuint passes;
        fixed (float* pointsPointer = points)
        fixed (double* weightsPointer = weights)
        {
            call.Finish(
                Native.kw_cluster_refine(handle, pointsPointer, weightsPointer, rows, maxPasses, call.Pointer, &passes)
            );
        }
        return (int)passes;
    }

    /// <summary>Takes the next rows of a second reading of the stream, for <see cref="FinishPass"/>.</summary>
    public void PushAgain(Floats points, Doubles weights = default!)
    {
        using var call = new NativeRun(run);
        nuint rows = RowsOf(points, Sequences.Length(weights));
        fixed (float* pointsPointer = points)
        fixed (double* weightsPointer = weights)
        {
            call.Finish(Native.kw_cluster_push_again(handle, pointsPointer, weightsPointer, rows, call.Pointer));
        }
    }

    /// <summary>Makes one of Lloyd's steps with the rows pushed again, and returns the share of the cost that it saved.</summary>
    public double FinishPass()
    {
        using var call = new NativeRun(run);
        double saving;
        call.Finish(Native.kw_cluster_finish_pass(handle, call.Pointer, &saving));
        return saving;
    }

    /// <summary>The options and the summary as bytes. Refined centres are not part of them.</summary>
    public byte[] Save()
    {
        using var call = new NativeRun(run);
        byte* bytes;
        nuint length;
        call.Finish(Native.kw_cluster_save(handle, call.Pointer, &bytes, &length));
        return NativeArray.CopyAndFree(bytes, length);
    }

    /// <summary>Adds the rows of a saved clusterer, numbered as if they had been pushed now.</summary>
    public void Merge(byte[] saved)
    {
        using var call = new NativeRun(run);
        fixed (byte* bytes = Argument.NotNull(saved, nameof(saved)))
        {
            call.Finish(Native.kw_cluster_merge(handle, bytes, (nuint)saved.Length, call.Pointer));
        }
    }

    /// <summary>Releases the summary and the device's memory.</summary>
    public void Dispose() => handle.Dispose();

    private kw_cluster_info Describe()
    {
        var info = new kw_cluster_info { size = (nuint)sizeof(kw_cluster_info) };
        Native.Check(Native.kw_cluster_describe(handle, &info));
        return info;
    }

    /// <summary>The number of rows in a batch.</summary>
    /// <param name="points">The batch.</param>
    /// <param name="expectedRows">The length of an array that must have a value for each row, or 0 without one.</param>
    private nuint RowsOf(Floats points, int expectedRows)
    {
        int dim = Dim;
        int values = Sequences.Length(points);
        int rows = values / dim;
        if (values % dim != 0 || (expectedRows != 0 && expectedRows != rows))
        {
            string expected = expectedRows == 0 ? "whole" : expectedRows.ToString();
            throw new ArgumentException($"{values} values are not {expected} rows of {dim}.", nameof(points));
        }
        return (nuint)rows;
    }
}
