package io.kernwerk;

import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * A trained or loaded support vector machine. It never changes, and threads may share it.
 *
 * <p>Serialisation keeps every value exactly, and later releases read the result. The copy is closed on its own.
 */
public final class SvmModel implements AutoCloseable, Serializable {
    private static final long serialVersionUID = 1L;

    static {
        NativeLibrary.load();
    }

    // None is serialised: an SvmSerialForm takes the model's place.
    final transient NativeHandle handle;
    private final transient SvmTask task;
    private final transient SvmKernel kernel;
    private final transient boolean oneAgainstRest;
    private final transient int[] labels;
    private final transient double[] rho;
    private final transient int probabilityCount;
    private final transient double laplaceScale;
    private final transient int vectorCount;
    private final transient double objective;
    private final transient long iterations;
    private final transient boolean reachedLimit;
    private final transient List<String> warnings;
    /** Null unless the model was deserialised, since the native model then lacks them. */
    private final transient int[] restoredTrainingRows;

    /** Called by the native library. */
    private SvmModel(
            long address,
            int task,
            SvmKernel kernel,
            boolean oneAgainstRest,
            int[] labels,
            double[] rho,
            int probabilityCount,
            double laplaceScale,
            int vectorCount,
            double objective,
            long iterations,
            boolean reachedLimit,
            String warnings) {
        this.handle = new NativeHandle(address);
        this.task = SvmTask.values()[task];
        this.kernel = kernel;
        this.oneAgainstRest = oneAgainstRest;
        this.labels = labels;
        this.rho = rho;
        this.probabilityCount = probabilityCount;
        this.laplaceScale = laplaceScale;
        this.vectorCount = vectorCount;
        this.objective = objective;
        this.iterations = iterations;
        this.reachedLimit = reachedLimit;
        this.warnings = Svm.lines(warnings);
        this.restoredTrainingRows = null;
    }

    /** Takes over a model that was read from a file's bytes, and adds what a file does not keep. */
    SvmModel(
            SvmModel parsed,
            int[] trainingRows,
            double objective,
            long iterations,
            boolean reachedLimit,
            String warnings) {
        this.handle = parsed.handle;
        this.task = parsed.task;
        this.kernel = parsed.kernel;
        this.oneAgainstRest = parsed.oneAgainstRest;
        this.labels = parsed.labels;
        this.rho = parsed.rho;
        this.probabilityCount = parsed.probabilityCount;
        this.laplaceScale = parsed.laplaceScale;
        this.vectorCount = parsed.vectorCount;
        this.objective = objective;
        this.iterations = iterations;
        this.reachedLimit = reachedLimit;
        this.warnings = Svm.lines(warnings);
        this.restoredTrainingRows = trainingRows;
    }

    /**
     * Returns the model whose decision value is the sum of coefficients[k] * K(vectors[k], x), less {@code bias}. A
     * value above 0 gives the label +1, and any other -1.
     */
    public static SvmModel fromSupportVectors(SvmRows vectors, double[] coefficients, double bias, SvmKernel kernel) {
        return nativeFromSupportVectors(vectors, coefficients, bias, kernel);
    }

    /** Reads a model file, ours or LIBSVM's. */
    public static SvmModel load(Path path) {
        return nativeLoad(path.toFile().getPath(), RunOptions.defaults());
    }

    /** Reads the bytes of a model file. */
    public static SvmModel fromBytes(byte[] bytes) {
        return nativeFromBytes(bytes, RunOptions.defaults());
    }

    /** Writes a model file, whole or not at all. LIBSVM reads it, or refuses it if it cannot express the model. */
    public void save(Path path) {
        handle.run(address -> nativeSave(address, path.toFile().getPath(), RunOptions.defaults()));
    }

    /** Returns the bytes of the model's file. */
    public byte[] toBytes() {
        return handle.call(address -> nativeToBytes(address, RunOptions.defaults()));
    }

    /** Returns what the model has learnt. */
    public SvmTask task() {
        return task;
    }

    /** Returns the kernel, with the gamma that training used. */
    public SvmKernel kernel() {
        return kernel;
    }

    /** Returns whether there is a decision value for each class, and not for each pair of classes. */
    public boolean isOneAgainstRest() {
        return oneAgainstRest;
    }

    /** Returns each class's label; none for one-class and regression. */
    public int[] labels() {
        return labels.clone();
    }

    /** Returns the number of decision values of a row. Pairs of classes come as 0 and 1, 0 and 2, ..., 1 and 2, ... */
    public int decisionCount() {
        return rho.length;
    }

    /** Returns the number of probabilities of a row: one for each class, two for one-class, or 0 without estimates. */
    public int probabilityCount() {
        return probabilityCount;
    }

    /** Returns the scale of the Laplace distribution of a regression's errors, or NaN without estimates. */
    public double laplaceScale() {
        return laplaceScale;
    }

    /** Returns what is subtracted from each decision value. */
    public double[] rho() {
        return rho.clone();
    }

    /** Returns the number of support vectors. */
    public int supportVectorCount() {
        return vectorCount;
    }

    /** Returns a copy of the support vectors, grouped by class. */
    public SvmRows supportVectors() {
        return handle.call(SvmModel::nativeSupportVectors);
    }

    /**
     * Computes the weights of a model with the linear kernel: a sparse row for each decision function, whose value is
     * the dot product with that row, less rho.
     *
     * @throws IllegalArgumentException if the kernel is not linear
     */
    public SvmRows weights() {
        return handle.call(SvmModel::nativeWeights);
    }

    /** Returns each class's number of support vectors. */
    public int[] classSizes() {
        return handle.call(SvmModel::nativeClassSizes);
    }

    /** Returns LIBSVM's sv_coef, row after row. Each row has a coefficient for each support vector. */
    public double[] coefficients() {
        return handle.call(SvmModel::nativeCoefficients);
    }

    /**
     * Returns LIBSVM's probA: each decision function's sigmoid slope, or a regression's Laplace scale. It may be empty.
     */
    public double[] probA() {
        return handle.call(SvmModel::nativeProbA);
    }

    /** Returns LIBSVM's probB: each decision function's sigmoid offset. It may be empty. */
    public double[] probB() {
        return handle.call(SvmModel::nativeProbB);
    }

    /** Returns the ten decision values that give a one-class model's probabilities, or none. */
    public double[] densityMarks() {
        return handle.call(SvmModel::nativeDensityMarks);
    }

    /** Returns each support vector's row in the input that made the model, from 0; none for a model that was loaded. */
    public int[] trainingRows() {
        // It takes the handle in both cases, so that a closed model always refuses.
        return handle.call(
                address -> restoredTrainingRows == null ? nativeTrainingRows(address) : restoredTrainingRows.clone());
    }

    /** Returns the dual objective, summed over the decision functions; NaN unless the model came from training. */
    public double objective() {
        return objective;
    }

    /** Returns the number of the solver's iterations, summed over the decision functions. */
    public long iterations() {
        return iterations;
    }

    /** Returns whether the solver stopped at the iteration limit, short of the tolerance. */
    public boolean reachedLimit() {
        return reachedLimit;
    }

    /** Returns the warnings from training, such as that there was a single class, or from reading its file. */
    public List<String> warnings() {
        return warnings;
    }

    /** Returns the name of each label from 0. Only a classifier from an {@link SvmPipeline} has any. */
    public List<String> classNames() {
        return NativeTexts.split(handle.call(SvmModel::nativeClassNames));
    }

    /** Returns the name of each feature, such as "age" or "city=Bern". Only a model for tables has any. */
    public List<String> featureNames() {
        return NativeTexts.split(handle.call(SvmModel::nativeFeatureNames));
    }

    /** Finds the columns of a model from an {@link SvmPipeline} in the table, and prepares them as in training. */
    public SvmEncoded encode(Table table, RunOptions run) {
        return handle.call(model -> table.handle.call(rows -> nativeEncode(model, rows, run)));
    }

    /** Judges such a model's predictions for the rows of the table that have a label. */
    public ModelReport report(Table table, RunOptions run) {
        return handle.call(model -> table.handle.call(rows -> nativeReport(model, rows, run)));
    }

    /** Frees the model. Its evaluators go on working. */
    @Override
    public void close() {
        handle.close();
    }

    private Object writeReplace() {
        return new SvmSerialForm(this);
    }

    private void readObject(ObjectInputStream stream) throws InvalidObjectException {
        throw new InvalidObjectException("an SvmModel is read only from its serial form");
    }

    private static native SvmModel nativeFromSupportVectors(
            SvmRows vectors, double[] coefficients, double bias, SvmKernel kernel);

    private static native SvmModel nativeLoad(String path, RunOptions run);

    private static native SvmModel nativeFromBytes(byte[] bytes, RunOptions run);

    private static native void nativeSave(long handle, String path, RunOptions run);

    private static native byte[] nativeToBytes(long handle, RunOptions run);

    private static native SvmRows nativeSupportVectors(long handle);

    private static native byte[] nativeClassNames(long handle);

    private static native byte[] nativeFeatureNames(long handle);

    private static native SvmEncoded nativeEncode(long handle, long table, RunOptions run);

    private static native ModelReport nativeReport(long handle, long table, RunOptions run);

    private static native SvmRows nativeWeights(long handle);

    private static native int[] nativeClassSizes(long handle);

    private static native double[] nativeCoefficients(long handle);

    private static native double[] nativeProbA(long handle);

    private static native double[] nativeProbB(long handle);

    private static native double[] nativeDensityMarks(long handle);

    private static native int[] nativeTrainingRows(long handle);
}
