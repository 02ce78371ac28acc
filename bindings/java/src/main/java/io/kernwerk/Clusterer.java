package io.kernwerk;

import java.util.Objects;

/**
 * Clusters a stream of points under the k-means objective, in bounded memory. Points are rows of {@code dim} values,
 * one after another. The same rows and seed give the same bits, however they are cut into batches. A call that fails
 * changes nothing.
 */
public final class Clusterer implements AutoCloseable {
    static {
        NativeLibrary.load();
    }

    private final NativeHandle handle;
    private final RunOptions run;

    /** What a clusterer is to find. Objects are immutable. */
    public static final class Options {
        private final int dim;
        private final int k;
        private final int kMax;
        private final long seed;
        private final int summarySize;
        private final ClusterDistance distance;
        private final long halfLife;

        /** Exactly {@code k} centres for points of {@code dim} coordinates, with the seed 0. */
        public Options(int dim, int k) {
            this(dim, k, k, 0, 0, ClusterDistance.EUCLIDEAN, 0);
        }

        private Options(int dim, int k, int kMax, long seed, int summarySize, ClusterDistance distance, long halfLife) {
            this.dim = dim;
            this.k = k;
            this.kMax = kMax;
            this.seed = seed;
            this.summarySize = summarySize;
            this.distance = distance;
            this.halfLife = halfLife;
        }

        /** Returns a copy that allows up to this many centres, and takes the number that separates clusters best. */
        public Options upTo(int maxK) {
            return new Options(dim, k, maxK, seed, summarySize, distance, halfLife);
        }

        /** Returns a copy with this seed. */
        public Options withSeed(long value) {
            return new Options(dim, k, kMax, value, summarySize, distance, halfLife);
        }

        /** Returns a copy whose summary shrinks to this many cells. 0 means 16 for each centre, and at least 512. */
        public Options withSummarySize(int cells) {
            return new Options(dim, k, kMax, seed, cells, distance, halfLife);
        }

        /** Returns a copy with this distance. */
        public Options withDistance(ClusterDistance value) {
            return new Options(dim, k, kMax, seed, summarySize, Objects.requireNonNull(value, "distance"), halfLife);
        }

        /** Returns a copy in which a row's weight halves with each this many rows that come after it. 0 means never. */
        public Options withHalfLife(long rows) {
            return new Options(dim, k, kMax, seed, summarySize, distance, rows);
        }
    }

    /** Makes an empty clusterer with the default run. */
    public Clusterer(Options options) {
        this(options, RunOptions.defaults());
    }

    /** Makes an empty clusterer. All its calls use {@code run}. */
    public Clusterer(Options options, RunOptions run) {
        this(
                nativeNew(
                        options.dim,
                        options.k,
                        options.kMax,
                        options.seed,
                        options.summarySize,
                        options.distance.ordinal(),
                        options.halfLife,
                        run),
                run);
    }

    private Clusterer(long address, RunOptions run) {
        this.handle = new NativeHandle(address);
        this.run = run;
    }

    /** Returns the clusterer that {@link #save} gave these bytes for, with the default run. */
    public static Clusterer load(byte[] saved) {
        return load(saved, RunOptions.defaults());
    }

    /** Returns the clusterer that {@link #save} gave these bytes for. */
    public static Clusterer load(byte[] saved, RunOptions run) {
        return new Clusterer(nativeLoad(saved, run), run);
    }

    /** Returns the number of coordinates in a point. */
    public int dim() {
        return handle.call(Clusterer::nativeDim);
    }

    /** Returns the number of rows so far, those of merged summaries included. */
    public long rows() {
        return handle.call(Clusterer::nativeRows);
    }

    /** Adds points that each count once. */
    public void push(float[] points) {
        push(points, null);
    }

    /** Adds points with a weight of 0 or more for each, or with null for 1. */
    public void push(float[] points, double[] weights) {
        pushRows(ClusterRows.of(points, dim()), weights);
    }

    /** Like {@link #push(float[], double[])}, for points in any precision. */
    public void pushRows(ClusterRows points, double[] weights) {
        handle.run(address -> nativePush(address, points, weights, run));
    }

    /** Returns the centres of the rows so far. An empty stream has none. */
    public Clustering clustering() {
        return handle.call(address -> nativeClustering(address, run));
    }

    /** Returns the index of each point's nearest centre. */
    public int[] assign(float[] points) {
        return assign(points, null);
    }

    /** Like {@link #assign(float[])}, and fills {@code distances} with the distances unless it is null. */
    public int[] assign(float[] points, float[] distances) {
        return handle.call(address -> nativeAssign(address, points, distances, run));
    }

    /**
     * Makes up to {@code mostPasses} of Lloyd's steps over all rows of the stream, until one saves less than 0.01% of
     * the cost, and returns the number made. The weights may be null. The next push undoes the refinement.
     */
    public int refine(float[] points, double[] weights, int mostPasses) {
        return handle.call(address -> nativeRefine(address, points, weights, mostPasses, run));
    }

    /** Takes the next rows of a second reading of the stream, for {@link #finishPass}. The weights may be null. */
    public void pushAgain(float[] points, double[] weights) {
        handle.run(address -> nativePushAgain(address, points, weights, run));
    }

    /** Makes one of Lloyd's steps with the rows pushed again, and returns the share of the cost that it saved. */
    public double finishPass() {
        return handle.call(address -> nativeFinishPass(address, run));
    }

    /** Returns the options and the summary as bytes. Refined centres are not part of them. */
    public byte[] save() {
        return handle.call(address -> nativeSave(address, run));
    }

    /** Adds the rows of a saved clusterer, numbered as if they had been pushed now. */
    public void merge(byte[] saved) {
        handle.run(address -> nativeMerge(address, saved, run));
    }

    @Override
    public void close() {
        handle.close();
    }

    private static native long nativeNew(
            int dim, int k, int kMax, long seed, int summarySize, int distance, long halfLife, RunOptions run);

    private static native long nativeLoad(byte[] saved, RunOptions run);

    private static native int nativeDim(long handle);

    private static native long nativeRows(long handle);

    private static native void nativePush(long handle, ClusterRows points, double[] weights, RunOptions run);

    private static native Clustering nativeClustering(long handle, RunOptions run);

    private static native int[] nativeAssign(long handle, float[] points, float[] distances, RunOptions run);

    private static native int nativeRefine(
            long handle, float[] points, double[] weights, int maxPasses, RunOptions run);

    private static native void nativePushAgain(long handle, float[] points, double[] weights, RunOptions run);

    private static native double nativeFinishPass(long handle, RunOptions run);

    private static native byte[] nativeSave(long handle, RunOptions run);

    private static native void nativeMerge(long handle, byte[] saved, RunOptions run);
}
