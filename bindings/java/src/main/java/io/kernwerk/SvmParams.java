package io.kernwerk;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** How to train a support vector machine. Instances are immutable, and the values are checked when they are used. */
public final class SvmParams {
    // The native library reads these by name. They change only in a fresh copy.
    // [[[cog java.fields(SVM) ]]]
    private SvmTask task = SvmTask.C_SVC;
    private double c = 1;
    private double nu = 0.5;
    private double epsilon = 0.1;
    private double tolerance = 0.001;
    private boolean shrinking = true;
    private boolean probability = false;
    private long cacheBytes = 0;
    private long maxIterations = 0;
    private long seed = 1;
    private SvmLoss loss = SvmLoss.HINGE;
    private SvmBias bias = SvmBias.FREE;
    private double biasScale = 1;
    private boolean sortClasses = false;
    // [[[end]]]
    private SvmKernel kernel = SvmKernel.rbf(0);
    private boolean oneAgainstRest;
    private int[] weightedLabels = {};
    private double[] classWeights = {};
    private Random random;

    private SvmParams() {}

    /** Returns LIBSVM's defaults. */
    public static SvmParams defaults() {
        return new SvmParams();
    }

    // [[[cog java.methods(SVM, "SvmParams") ]]]
    /** What the model predicts. The default is SvmTask.C_SVC. */
    public SvmTask task() {
        return task;
    }

    /** Returns a copy with this value of {@link #task()}. */
    public SvmParams withTask(SvmTask task) {
        return with(copy -> copy.task = Objects.requireNonNull(task, "task"));
    }

    /**
     * The cost of an error, for C-SVC and regression. Infinity allows no error, and suits all but nu-SVR. It
     * must be above 0. The default is 1.
     */
    public double c() {
        return c;
    }

    /** Returns a copy with this value of {@link #c()}. */
    public SvmParams withC(double c) {
        return with(copy -> copy.c = c);
    }

    /** Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1. The default is 0.5. */
    public double nu() {
        return nu;
    }

    /** Returns a copy with this value of {@link #nu()}. */
    public SvmParams withNu(double nu) {
        return with(copy -> copy.nu = nu);
    }

    /**
     * Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative. The
     * default is 0.1.
     */
    public double epsilon() {
        return epsilon;
    }

    /** Returns a copy with this value of {@link #epsilon()}. */
    public SvmParams withEpsilon(double epsilon) {
        return with(copy -> copy.epsilon = epsilon);
    }

    /**
     * The violation of the optimality conditions at which training stops. It must be finite and above 0. The
     * default is 0.001.
     */
    public double tolerance() {
        return tolerance;
    }

    /** Returns a copy with this value of {@link #tolerance()}. */
    public SvmParams withTolerance(double tolerance) {
        return with(copy -> copy.tolerance = tolerance);
    }

    /** Whether the CPU solver sets aside the multipliers that stay at a bound. The default is true. */
    public boolean shrinking() {
        return shrinking;
    }

    /** Returns a copy with this value of {@link #shrinking()}. */
    public SvmParams withShrinking(boolean shrinking) {
        return with(copy -> copy.shrinking = shrinking);
    }

    /** Whether to fit probability estimates. The default is false. */
    public boolean probability() {
        return probability;
    }

    /** Returns a copy with this value of {@link #probability()}. */
    public SvmParams withProbability(boolean probability) {
        return with(copy -> copy.probability = probability);
    }

    /**
     * Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With 0, the free memory decides. The
     * default is 0.
     */
    public long cacheBytes() {
        return cacheBytes;
    }

    /** Returns a copy with this value of {@link #cacheBytes()}. */
    public SvmParams withCacheBytes(long cacheBytes) {
        return with(copy -> copy.cacheBytes = cacheBytes);
    }

    /**
     * Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
     * gives a warning. With 0, a generous limit applies. The default is 0.
     */
    public long maxIterations() {
        return maxIterations;
    }

    /** Returns a copy with this value of {@link #maxIterations()}. */
    public SvmParams withMaxIterations(long maxIterations) {
        return with(copy -> copy.maxIterations = maxIterations);
    }

    /**
     * Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux. The
     * default is 1.
     */
    public long seed() {
        return seed;
    }

    /** Returns a copy with this value of {@link #seed()}. */
    public SvmParams withSeed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /**
     * How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
     * epsilon-SVR. The default is SvmLoss.HINGE.
     */
    public SvmLoss loss() {
        return loss;
    }

    /** Returns a copy with this value of {@link #loss()}. */
    public SvmParams withLoss(SvmLoss loss) {
        return with(copy -> copy.loss = Objects.requireNonNull(loss, "loss"));
    }

    /**
     * How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR. The
     * default is SvmBias.FREE.
     */
    public SvmBias bias() {
        return bias;
    }

    /** Returns a copy with this value of {@link #bias()}. */
    public SvmParams withBias(SvmBias bias) {
        return with(copy -> copy.bias = Objects.requireNonNull(bias, "bias"));
    }

    /**
     * The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
     * finite and above 0. The default is 1.
     */
    public double biasScale() {
        return biasScale;
    }

    /** Returns a copy with this value of {@link #biasScale()}. */
    public SvmParams withBiasScale(double biasScale) {
        return with(copy -> copy.biasScale = biasScale);
    }

    /**
     * Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
     * wins a tied vote. The default is false.
     */
    public boolean sortClasses() {
        return sortClasses;
    }

    /** Returns a copy with this value of {@link #sortClasses()}. */
    public SvmParams withSortClasses(boolean sortClasses) {
        return with(copy -> copy.sortClasses = sortClasses);
    }

    // [[[end]]]

    /** Returns a copy with this kernel. The default is RBF with gamma 1 / the number of features. */
    public SvmParams withKernel(SvmKernel kernel) {
        return with(copy -> copy.kernel = Objects.requireNonNull(kernel, "kernel"));
    }

    /** Returns a copy that trains each class against all others, or else each pair of classes, the default. */
    public SvmParams withOneAgainstRest(boolean oneAgainstRest) {
        return with(copy -> copy.oneAgainstRest = oneAgainstRest);
    }

    /**
     * Returns a copy that draws its folds from {@code random}, as LIBSVM's jar does from {@code svm.rand}, and ignores
     * the seed. The generator is shared, not copied, so each job moves it on.
     */
    public SvmParams withRandom(Random random) {
        return with(copy -> copy.random = Objects.requireNonNull(random, "random"));
    }

    /** Returns a copy that multiplies C by {@code weight} for the class {@code label}, and by no earlier weight. */
    public SvmParams withClassWeight(int label, double weight) {
        int known = weightedLabels.length;
        int place = IntStream.range(0, known)
                .filter(at -> weightedLabels[at] == label)
                .findFirst()
                .orElse(known);
        return with(copy -> {
            copy.weightedLabels = Arrays.copyOf(weightedLabels, Math.max(known, place + 1));
            copy.classWeights = Arrays.copyOf(classWeights, Math.max(known, place + 1));
            copy.weightedLabels[place] = label;
            copy.classWeights[place] = weight;
        });
    }

    /** Returns the kernel. */
    public SvmKernel kernel() {
        return kernel;
    }

    /** Returns whether each class is trained against all others, and not each pair of classes. */
    public boolean oneAgainstRest() {
        return oneAgainstRest;
    }

    /** Returns the generator that takes the place of the seed, if there is one. */
    public Optional<Random> random() {
        return Optional.ofNullable(random);
    }

    /** Returns the factor of C for each class that was given one, by its label. The map cannot be changed. */
    public Map<Integer, Double> classWeights() {
        Map<Integer, Double> weights = new LinkedHashMap<>();
        for (int at = 0; at < weightedLabels.length; at++) {
            weights.put(weightedLabels[at], classWeights[at]);
        }
        return Collections.unmodifiableMap(weights);
    }

    /** Returns whether all settings are equal, even those that the task ignores. Class weights have no order. */
    @Override
    public boolean equals(Object other) {
        return other instanceof SvmParams && settings().equals(((SvmParams) other).settings());
    }

    @Override
    public int hashCode() {
        return settings().hashCode();
    }

    /** Returns every setting with its name, for people to read. */
    @Override
    public String toString() {
        return "SvmParams" + settings();
    }

    private Map<String, Object> settings() {
        Map<String, Object> settings = new LinkedHashMap<>();
        // [[[cog java.settings(SVM.only("task")) ]]]
        settings.put("task", task);
        // [[[end]]]
        settings.put("kernel", kernel);
        // [[[cog java.settings(SVM.span("c", "probability")) ]]]
        settings.put("c", c);
        settings.put("nu", nu);
        settings.put("epsilon", epsilon);
        settings.put("tolerance", tolerance);
        settings.put("shrinking", shrinking);
        settings.put("probability", probability);
        // [[[end]]]
        settings.put("oneAgainstRest", oneAgainstRest);
        settings.put("classWeights", classWeights());
        // [[[cog java.settings(SVM.span("cache_bytes")) ]]]
        settings.put("cacheBytes", cacheBytes);
        settings.put("maxIterations", maxIterations);
        settings.put("seed", seed);
        settings.put("loss", loss);
        settings.put("bias", bias);
        settings.put("biasScale", biasScale);
        settings.put("sortClasses", sortClasses);
        // [[[end]]]
        random().ifPresent(generator -> settings.put("random", generator));
        return settings;
    }

    /** Called by the native library. Returns how far ahead each of {@code count} items finds the one to swap with. */
    private int[] drawShuffle(int count) {
        int[] distances = new int[count];
        Arrays.setAll(distances, at -> random.nextInt(count - at));
        return distances;
    }

    SvmParams withGamma(double gamma) {
        return withKernel(kernel.withGamma(gamma));
    }

    private SvmParams with(Consumer<SvmParams> change) {
        SvmParams copy = new SvmParams();
        // [[[cog java.copy(SVM) ]]]
        copy.task = task;
        copy.c = c;
        copy.nu = nu;
        copy.epsilon = epsilon;
        copy.tolerance = tolerance;
        copy.shrinking = shrinking;
        copy.probability = probability;
        copy.cacheBytes = cacheBytes;
        copy.maxIterations = maxIterations;
        copy.seed = seed;
        copy.loss = loss;
        copy.bias = bias;
        copy.biasScale = biasScale;
        copy.sortClasses = sortClasses;
        // [[[end]]]
        copy.kernel = kernel;
        copy.oneAgainstRest = oneAgainstRest;
        copy.weightedLabels = weightedLabels;
        copy.classWeights = classWeights;
        copy.random = random;
        change.accept(copy);
        return copy;
    }
}
