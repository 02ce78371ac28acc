package io.kernwerk;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** How well predictions match the truth. Instances are immutable. */
public final class ModelReport {
    private final long rows;
    private final double[] values;
    private final List<String> classNames;
    private final double[] precision;
    private final double[] recall;
    private final double[] f1;
    private final double[] auc;
    private final long[] confusion;
    private final String text;
    private final String json;

    /** Called by the native library. */
    private ModelReport(
            long rows,
            double[] values,
            byte[] classNames,
            double[] precision,
            double[] recall,
            double[] f1,
            double[] auc,
            long[] confusion,
            String text,
            String json) {
        this.rows = rows;
        this.values = values;
        this.classNames = NativeTexts.split(classNames);
        this.precision = precision;
        this.recall = recall;
        this.f1 = f1;
        this.auc = auc;
        this.confusion = confusion;
        this.text = text;
        this.json = json;
    }

    /** Returns the number of rows that were judged. */
    public long rows() {
        return rows;
    }

    /** Returns a figure, or NaN if it does not apply or is not defined for these rows. */
    public double value(ReportMetric metric) {
        return values[metric.ordinal()];
    }

    /** Returns the classes that some row has or got; none for a regression. */
    public List<String> classNames() {
        return classNames;
    }

    /** Returns each class's precision. */
    public double[] precision() {
        return precision.clone();
    }

    /** Returns each class's recall. */
    public double[] recall() {
        return recall.clone();
    }

    /** Returns each class's F1. */
    public double[] f1() {
        return f1.clone();
    }

    /** Returns each class's AUC against the rest, or NaN. */
    public double[] auc() {
        return auc.clone();
    }

    /** Returns how many rows of the class at this position in {@link #classNames()} got each class. */
    public long[] confusion(int trueClass) {
        int start = Objects.checkIndex(trueClass, classNames.size()) * classNames.size();
        return Arrays.copyOfRange(confusion, start, start + classNames.size());
    }

    /** Returns the report as JSON. */
    public String toJson() {
        return json;
    }

    /** Returns the report as the command line prints it. */
    @Override
    public String toString() {
        return text;
    }
}
