package io.kernwerk;

import java.util.List;
import java.util.Objects;

/**
 * Learns a table's label column from its other columns. Categories get a feature each, a missing number gets its
 * column's mean, and numbers are scaled. The model keeps these steps. Instances are immutable.
 */
public final class SvmPipeline {
    static {
        NativeLibrary.load();
    }

    /** How numbers are scaled. */
    public enum Scale {
        /** As standard, or as a range for a chi-square kernel. */
        DEFAULT,
        /** To the mean 0 and the standard deviation 1. */
        STANDARD,
        /** To run from 0 to 1. */
        RANGE,
        /** Not at all. */
        NONE
    }

    /** The best point of a search. */
    public static final class Tuned {
        private final SvmParams params;
        private final ModelReport report;
        private final List<String> warnings;

        /** Called by the native library. */
        private Tuned(SvmParams start, double c, double gamma, ModelReport report, byte[] warnings) {
            this.params = start.withC(c).withGamma(gamma);
            this.report = report;
            this.warnings = NativeTexts.split(warnings);
        }

        /** Returns the parameters, with the best C and gamma. */
        public SvmParams params() {
            return params;
        }

        /** Returns their report on the rows that were held out. */
        public ModelReport report() {
            return report;
        }

        /** Returns the warnings from training. */
        public List<String> warnings() {
            return warnings;
        }
    }

    private final Scale scale;
    private final boolean balanced;

    private SvmPipeline(Scale scale, boolean balanced) {
        this.scale = scale;
        this.balanced = balanced;
    }

    /** Returns the default steps. */
    public static SvmPipeline defaults() {
        return new SvmPipeline(Scale.DEFAULT, false);
    }

    /** Returns a copy that scales numbers this way. */
    public SvmPipeline withScale(Scale scale) {
        return new SvmPipeline(Objects.requireNonNull(scale, "scale"), balanced);
    }

    /** Returns a copy that does or does not weight each class by the inverse of its size. */
    public SvmPipeline withBalanced(boolean balanced) {
        return new SvmPipeline(scale, balanced);
    }

    /** Trains a model. Classes get the labels from 0, in the order of {@link SvmModel#classNames()}. */
    public SvmModel train(Table table, SvmParams params, RunOptions run) {
        return table.handle.call(address -> nativeTrain(address, scale.ordinal(), balanced, params, run));
    }

    /**
     * Judges each point of the grid on rows that neither the steps nor the model were fitted to: the grid's folds if
     * {@code holdout} is 0, and otherwise that share of the rows. With two empty axes it is a plain validation.
     */
    public Tuned tune(
            Table table, SvmParams params, SvmGrid grid, double holdout, ReportMetric metric, RunOptions run) {
        return table.handle.call(address -> nativeTune(
                address,
                scale.ordinal(),
                balanced,
                params,
                grid.cs,
                grid.gammas,
                grid.folds,
                holdout,
                metric.ordinal(),
                run));
    }

    private static native SvmModel nativeTrain(
            long table, int scale, boolean balanced, SvmParams params, RunOptions run);

    private static native Tuned nativeTune(
            long table,
            int scale,
            boolean balanced,
            SvmParams params,
            double[] cs,
            double[] gammas,
            int folds,
            double holdout,
            int metric,
            RunOptions run);
}
