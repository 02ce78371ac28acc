using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Kernwerk;

/// <summary>A source of points: the original's PStream. An exception ends the job and reaches its caller.</summary>
public interface IPointStream
{
    /// <summary>
    /// Writes up to <paramref name="num"/> rows, and returns how many. Only the last read may fall short.
    /// </summary>
    int Read(float[] dest, int dim, int num);

    /// <summary>Whether the last read reached the end.</summary>
    bool AtEnd { get; }
}

/// <summary>The arguments of the original's streamCluster.</summary>
/// <param name="kmin">Minimum number of centres. As in the original, the search can end outside the range.</param>
/// <param name="kmax">Maximum number of centres.</param>
/// <param name="dim">The number of coordinates per point.</param>
/// <param name="chunksize">The number of points per chunk. Each chunk gets a local search of its own.</param>
/// <param name="centersize">Maximum number of intermediate centres kept from all chunks together.</param>
public sealed class StreamClusterOptions(int kmin, int kmax, int dim, int chunksize, int centersize)
{
    /// <summary>As for srand48. The original program's is 1.</summary>
    public uint Seed { get; set; } = 1;

    internal unsafe kw_streamcluster_options ToNative() =>
        new()
        {
            size = (nuint)sizeof(kw_streamcluster_options),
            kmin = Argument.Unsigned(kmin, nameof(kmin)),
            kmax = Argument.Unsigned(kmax, nameof(kmax)),
            dim = Argument.Unsigned(dim, nameof(dim)),
            chunksize = Argument.Unsigned(chunksize, nameof(chunksize)),
            centersize = Argument.Unsigned(centersize, nameof(centersize)),
            seed = Seed,
        };
}

/// <summary>The centres that streamcluster found.</summary>
public sealed unsafe class StreamClusterCentres : IDisposable
{
    private readonly StreamclusterResultHandle handle;

    internal StreamClusterCentres(StreamclusterResultHandle handle)
    {
        this.handle = handle;
        var view = new kw_streamcluster_centres { size = (nuint)sizeof(kw_streamcluster_centres) };
        Native.Check(Native.kw_streamcluster_result_centres(handle, &view));

        Ids = NativeArray.Copy((long*)view.ids, view.count);
        Weights = NativeArray.Copy(view.weights, view.count);
        Coordinates = NativeArray.Copy(view.coordinates, view.count * view.dim);
        // The view points into memory that the handle owns.
        GC.KeepAlive(handle);
    }

    /// <summary>The original's IDs. They are positions after a shuffle, and name no input row.</summary>
    public IReadOnlyList<long> Ids { get; }

    /// <summary>The number of points that each centre stands for.</summary>
    public IReadOnlyList<float> Weights { get; }

    /// <summary>A row for each centre.</summary>
    public IReadOnlyList<float> Coordinates { get; }

    /// <summary>Writes the original's output file.</summary>
    public void Write(string path)
    {
        fixed (byte* pathPointer = CString.Encode(path, nameof(path)))
        {
            Native.Check(Native.kw_streamcluster_result_write(handle, pathPointer));
        }
    }

    /// <summary>Releases the native copy, which only <see cref="Write"/> needs.</summary>
    public void Dispose() => handle.Dispose();
}

/// <summary>PARSEC's and Rodinia's streamcluster, with the same output and no global state.</summary>
public static unsafe class StreamCluster
{
    /// <summary>Clusters the rows of <paramref name="stream"/> in chunks.</summary>
    public static StreamClusterCentres Cluster(
        IPointStream stream,
        StreamClusterOptions options,
        RunOptions? run = null
    )
    {
        Argument.NotNull(stream, nameof(stream));
        using var call = new NativeRun(run);
        kw_streamcluster_options nativeOptions = Argument.NotNull(options, nameof(options)).ToNative();
        var callbacks = new StreamCallbacks(stream, call);
        kw_point_stream nativeStream = callbacks.ToNative();

        kw_status status = Native.kw_streamcluster_run(&nativeStream, &nativeOptions, call.Pointer, out var result);
        GC.KeepAlive(callbacks);
        call.Finish(status);
        return new StreamClusterCentres(result);
    }

    /// <summary>
    /// Clusters the <paramref name="count"/> points that the original program generates when it is given no file.
    /// </summary>
    public static StreamClusterCentres ClusterGenerated(
        long count,
        StreamClusterOptions options,
        RunOptions? run = null
    )
    {
        using var call = new NativeRun(run);
        kw_streamcluster_options nativeOptions = Argument.NotNull(options, nameof(options)).ToNative();
        nuint points = Argument.Unsigned(count, nameof(count));
        call.Finish(Native.kw_streamcluster_run_generated(points, &nativeOptions, call.Pointer, out var result));
        return new StreamClusterCentres(result);
    }

    /// <summary>An <see cref="IPointStream"/> as C callbacks, which are valid while this object lives.</summary>
    private sealed class StreamCallbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate nuint ReadCallback(IntPtr user, IntPtr dest, int dim, int num);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int FlagCallback(IntPtr user);

        private readonly IPointStream stream;
        private readonly ReadCallback readCallback;
        private readonly FlagCallback failedCallback;
        private readonly FlagCallback atEndCallback;
        private float[]? buffer;
        private bool failed;
        private bool atEnd;

        internal StreamCallbacks(IPointStream stream, NativeRun call)
        {
            this.stream = stream;
            readCallback = (_, dest, dim, num) =>
                call.RunCallback<nuint>(resultOnException: 0, () => Read(dest, dim, num));
            failedCallback = _ => failed ? 1 : 0;
            atEndCallback = _ => atEnd ? 1 : 0;
        }

        internal kw_point_stream ToNative() =>
            new()
            {
                read = (void*)Marshal.GetFunctionPointerForDelegate(readCallback),
                failed = (void*)Marshal.GetFunctionPointerForDelegate(failedCallback),
                at_end = (void*)Marshal.GetFunctionPointerForDelegate(atEndCallback),
            };

        private nuint Read(IntPtr dest, int dim, int num)
        {
            // It stays set if anything below throws.
            failed = true;

            buffer ??= new float[checked(dim * num)];
            int rows = stream.Read(buffer, dim, num);
            nuint count = Argument.Unsigned(rows, nameof(rows));
            // A count above num is passed on for the library to refuse, but must not overrun its array.
            Marshal.Copy(buffer, 0, dest, Math.Min(rows, num) * dim);
            atEnd = stream.AtEnd;

            failed = false;
            return count;
        }
    }
}
