using System.Collections.Generic;
using System.Linq;

namespace Kernwerk;

/// <summary>What a support vector machine learns, numbered as by <c>svm-train -s</c>.</summary>
public enum SvmTask
{
    /// <summary>Classification with a cost C for errors.</summary>
    CSvc,

    /// <summary>Classification in which nu bounds the share of errors.</summary>
    NuSvc,

    /// <summary>+1 for rows like the training rows, -1 for outliers.</summary>
    OneClass,

    /// <summary>Regression that ignores errors below epsilon.</summary>
    EpsilonSvr,

    /// <summary>Regression in which nu bounds the share of support vectors.</summary>
    NuSvr,
}

/// <summary>How the cost of an error grows with its distance from the margin or, in regression, from the tube.</summary>
public enum SvmLoss
{
    /// <summary>With the distance, as in LIBSVM.</summary>
    Hinge,

    /// <summary>With its square, as LIBLINEAR does by default.</summary>
    SquaredHinge,
}

/// <summary>How the constant term of a decision function is fitted.</summary>
public enum SvmBias
{
    /// <summary>It costs nothing, as in LIBSVM.</summary>
    Free,

    /// <summary>It is the weight of a constant feature, as with LIBLINEAR's <c>-B</c>.</summary>
    Regularised,

    /// <summary>It is 0, as LIBLINEAR has it by default.</summary>
    Absent,
}

/// <summary>How to train a support vector machine. The defaults are LIBSVM's, and the values are checked when they are used.</summary>
public sealed class SvmParams
{
    // [[[cog csharp.properties(SVM) ]]]
    /// <summary>What the model predicts. The default is SvmTask.CSvc.</summary>
    public SvmTask Task { get; set; } = SvmTask.CSvc;

    /// <summary>
    /// The cost of an error, for C-SVC and regression. Infinity allows no error, and suits all but nu-SVR. It
    /// must be above 0. The default is 1.
    /// </summary>
    public double C { get; set; } = 1;

    /// <summary>
    /// Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1. The default is 0.5.
    /// </summary>
    public double Nu { get; set; } = 0.5;

    /// <summary>
    /// Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative. The
    /// default is 0.1.
    /// </summary>
    public double Epsilon { get; set; } = 0.1;

    /// <summary>
    /// The violation of the optimality conditions at which training stops. It must be finite and above 0. The
    /// default is 0.001.
    /// </summary>
    public double Tolerance { get; set; } = 0.001;

    /// <summary>
    /// Whether the CPU solver sets aside the multipliers that stay at a bound. The default is true.
    /// </summary>
    public bool Shrinking { get; set; } = true;

    /// <summary>Whether to fit probability estimates. The default is false.</summary>
    public bool Probability { get; set; } = false;

    /// <summary>
    /// Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With 0, the free memory decides. The
    /// default is 0.
    /// </summary>
    public long CacheBytes { get; set; } = 0;

    /// <summary>
    /// Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
    /// gives a warning. With 0, a generous limit applies. The default is 0.
    /// </summary>
    public long MaxIterations { get; set; } = 0;

    /// <summary>
    /// Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux. The
    /// default is 1.
    /// </summary>
    public ulong Seed { get; set; } = 1;

    /// <summary>
    /// How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
    /// epsilon-SVR. The default is SvmLoss.Hinge.
    /// </summary>
    public SvmLoss Loss { get; set; } = SvmLoss.Hinge;

    /// <summary>
    /// How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR. The
    /// default is SvmBias.Free.
    /// </summary>
    public SvmBias Bias { get; set; } = SvmBias.Free;

    /// <summary>
    /// The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
    /// finite and above 0. The default is 1.
    /// </summary>
    public double BiasScale { get; set; } = 1;

    /// <summary>
    /// Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
    /// wins a tied vote. The default is false.
    /// </summary>
    public bool SortClasses { get; set; } = false;

    // [[[end]]]

    /// <summary>The kernel. The default is RBF with gamma 1 / the number of features.</summary>
    public SvmKernel Kernel { get; set; } = SvmKernel.Rbf(0);

    /// <summary>Whether to train each class against all others, in place of each pair of classes.</summary>
    public bool OneAgainstRest { get; set; }

    /// <summary>What multiplies C for a class, by its label.</summary>
    public IDictionary<int, double> ClassWeights { get; private set; } = new Dictionary<int, double>();

    internal SvmParams At(double c, double gamma)
    {
        var copy = (SvmParams)MemberwiseClone();
        copy.C = c;
        copy.Kernel = new SvmKernel(Kernel.Type, gamma, Kernel.Coef0, Kernel.Degree);
        copy.ClassWeights = new Dictionary<int, double>(ClassWeights);
        return copy;
    }

    internal unsafe kw_svm_params ToNative(Pins pins)
    {
        SvmKernel kernel = Argument.NotNull(Kernel, nameof(Kernel));
        var weights = ClassWeights.ToArray();
        return new kw_svm_params
        {
            size = (nuint)sizeof(kw_svm_params),
            // [[[cog csharp.to_c(SVM) ]]]
            task = (int)Task,
            c = C,
            nu = Nu,
            epsilon = Epsilon,
            tolerance = Tolerance,
            shrinking = Shrinking ? 1 : 0,
            probability = Probability ? 1 : 0,
            cache_bytes = Argument.Unsigned(CacheBytes, nameof(CacheBytes)),
            max_iterations = Argument.Unsigned(MaxIterations, nameof(MaxIterations)),
            seed = Seed,
            loss = (int)Loss,
            bias = (int)Bias,
            bias_scale = BiasScale,
            sort_classes = SortClasses ? 1 : 0,
            // [[[end]]]
            kernel = (int)kernel.Type,
            degree = kernel.Degree,
            gamma = kernel.Gamma,
            coef0 = kernel.Coef0,
            multiclass = OneAgainstRest ? 1 : 0,
            class_weight_count = (nuint)weights.Length,
            class_weight_labels = pins.Hold(weights.Select(weight => weight.Key).ToArray()),
            class_weights = pins.Hold(weights.Select(weight => weight.Value).ToArray()),
        };
    }
}
