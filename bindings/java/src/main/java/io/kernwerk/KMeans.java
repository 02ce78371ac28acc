package io.kernwerk;

import java.util.Objects;
import java.util.function.Consumer;

/**
 * K-means in one call, for points in memory. The same points and options give the same bits on every device.
 *
 * <pre>{@code
 * KMeans.Fit fit = KMeans.fit(ClusterRows.of(points, 128), new KMeans.Options(1000));
 * ClusterRows centres = ClusterRows.of(fit.clustering().centres(), 128);
 * int[] nearest = KMeans.nearest(ClusterRows.of(queries, 128), centres, ClusterDistance.EUCLIDEAN, 8).labels();
 * }</pre>
 */
public final class KMeans {
    static {
        NativeLibrary.load();
    }

    private KMeans() {}

    /** What a fit is to find. Objects are immutable. */
    public static final class Options {
        private final Settings settings;

        /** Exactly {@code k} centres under the Euclidean distance, with the seed 0. */
        public Options(int k) {
            settings = new Settings();
            settings.k = k;
            settings.kMax = k;
        }

        private Options(Settings settings) {
            this.settings = settings;
        }

        /** Returns a copy that allows up to this many centres, and takes the number that separates clusters best. */
        public Options upTo(int maxK) {
            return changed(copy -> copy.kMax = maxK);
        }

        /** Returns a copy with this seed. */
        public Options withSeed(long seed) {
            return changed(copy -> copy.seed = seed);
        }

        /** Returns a copy with this distance. */
        public Options withDistance(ClusterDistance distance) {
            return changed(copy -> copy.distance = Objects.requireNonNull(distance, "distance"));
        }

        /** Returns a copy that keeps the best of this many runs. 0 means from 8 for small problems to 1 for large. */
        public Options withRestarts(int restarts) {
            return changed(copy -> copy.restarts = restarts);
        }

        /** Returns a copy with this maximum of Lloyd's iterations over all rows in one descent. 0 means 100. */
        public Options withMaxIterations(int maxIterations) {
            return changed(copy -> copy.maxIterations = maxIterations);
        }

        /**
         * Returns a copy that stops when moving the centres to their means would save no more than this share of the
         * cost. The default is 0.0004, or less for small problems.
         */
        public Options withTolerance(double tolerance) {
            return changed(copy -> copy.tolerance = tolerance);
        }

        /** Returns a copy that makes one run of plain Lloyd's iteration from these k centres, in their order. */
        public Options withStart(ClusterRows centres) {
            return changed(copy -> copy.start = centres);
        }

        private Options changed(Consumer<Settings> change) {
            Settings copy = settings.clone();
            change.accept(copy);
            return new Options(copy);
        }
    }

    private static final class Settings implements Cloneable {
        int k;
        int kMax;
        long seed;
        ClusterDistance distance = ClusterDistance.EUCLIDEAN;
        int restarts;
        int maxIterations;
        Double tolerance;
        ClusterRows start;

        @Override
        protected Settings clone() {
            try {
                return (Settings) super.clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    /** What a fit found. */
    public static final class Fit {
        private final Clustering clustering;
        private final int[] labels;
        private final int iterations;

        /** Called by the native library. */
        Fit(Clustering clustering, int[] labels, int iterations) {
            this.clustering = clustering;
            this.labels = labels;
            this.iterations = iterations;
        }

        /** Returns the centres and the cost. No cluster is empty. */
        public Clustering clustering() {
            return clustering;
        }

        /** Returns the index of each point's nearest centre. */
        public int[] labels() {
            return labels.clone();
        }

        /** Returns the number of Lloyd's iterations over all rows in the best run's descent. */
        public int iterations() {
            return iterations;
        }
    }

    /** The nearest centres of some points. Each point has equally many entries in both arrays, nearest first. */
    public static final class Neighbours {
        private final int[] labels;
        private final float[] distances;

        /** Called by the native library. */
        Neighbours(int[] labels, float[] distances) {
            this.labels = labels;
            this.distances = distances;
        }

        /** Returns the indices of the centres. Of equally near ones, the earlier comes first. */
        public int[] labels() {
            return labels.clone();
        }

        /** Returns the distances to them. */
        public float[] distances() {
            return distances.clone();
        }
    }

    /** Finds centres for points that each count once, with the default run. */
    public static Fit fit(ClusterRows points, Options options) {
        return fit(points, null, options, RunOptions.defaults());
    }

    /** Finds centres for points with a weight of 0 or more for each, or with null for 1. */
    public static Fit fit(ClusterRows points, double[] weights, Options options, RunOptions run) {
        Settings settings = options.settings;
        boolean hasTolerance = settings.tolerance != null;
        return nativeFit(
                points,
                weights,
                settings.k,
                settings.kMax,
                settings.seed,
                settings.distance.ordinal(),
                settings.restarts,
                settings.maxIterations,
                hasTolerance,
                hasTolerance ? settings.tolerance : 0,
                settings.start,
                run);
    }

    /** Finds the {@code count} nearest centres of each point, at most 256, with the default run. */
    public static Neighbours nearest(ClusterRows points, ClusterRows centres, ClusterDistance distance, int count) {
        return nearest(points, centres, distance, count, RunOptions.defaults());
    }

    /** Finds the {@code count} nearest centres of each point, at most 256. */
    public static Neighbours nearest(
            ClusterRows points, ClusterRows centres, ClusterDistance distance, int count, RunOptions run) {
        return nativeNearest(points, centres, distance.ordinal(), count, run);
    }

    private static native Fit nativeFit(
            ClusterRows points,
            double[] weights,
            int k,
            int kMax,
            long seed,
            int distance,
            int restarts,
            int maxIterations,
            boolean hasTolerance,
            double tolerance,
            ClusterRows start,
            RunOptions run);

    private static native Neighbours nativeNearest(
            ClusterRows points, ClusterRows centres, int distance, int count, RunOptions run);
}
