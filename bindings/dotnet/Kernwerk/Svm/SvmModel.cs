using System;
using System.Collections.Generic;

namespace Kernwerk;

/// <summary>A trained or loaded support vector machine. It never changes, and threads may share it.</summary>
public sealed unsafe class SvmModel : IDisposable
{
    internal readonly SvmModelHandle Handle;
    private readonly kw_svm_model_info info;

    internal SvmModel(SvmModelHandle handle, IReadOnlyList<string>? warnings = null)
    {
        Handle = handle;
        byte* loadWarning;
        Native.Check(Native.kw_svm_model_load_warning(handle, &loadWarning));
        Warnings = *loadWarning != 0 ? [CString.Decode(loadWarning)] : warnings ?? [];

        var description = new kw_svm_model_info { size = (nuint)sizeof(kw_svm_model_info) };
        Native.Check(Native.kw_svm_model_describe(handle, &description));
        info = description;

        Kernel = new SvmKernel((SvmKernelType)info.kernel, info.gamma, info.coef0, info.degree);
        Labels = NativeArray.Copy(info.labels, info.class_count);
        ClassSizes = CopyAsInts(info.class_sizes, info.class_count);
        Rho = NativeArray.Copy(info.rho, info.decision_count);
    }

    /// <summary>What the model has learnt.</summary>
    public SvmTask Task => (SvmTask)info.task;

    /// <summary>The kernel, with the gamma that training used.</summary>
    public SvmKernel Kernel { get; }

    /// <summary>Whether there is a decision value for each class, and not for each pair of classes.</summary>
    public bool IsOneAgainstRest => info.multiclass == Native.KW_SVM_ONE_AGAINST_REST;

    /// <summary>Each class's label; none for one-class and regression.</summary>
    public IReadOnlyList<int> Labels { get; }

    /// <summary>Each class's number of support vectors.</summary>
    public IReadOnlyList<int> ClassSizes { get; }

    /// <summary>What is subtracted from each decision value.</summary>
    public IReadOnlyList<double> Rho { get; }

    /// <summary>
    /// The number of decision values of a row. Pairs of classes come as 0 and 1, 0 and 2, ..., 1 and 2, ...
    /// </summary>
    public int DecisionCount => (int)info.decision_count;

    /// <summary>
    /// The number of probabilities of a row: one for each class, two for one-class, or 0 without estimates.
    /// </summary>
    public int ProbabilityCount => (int)info.probability_count;

    /// <summary>The scale of the Laplace distribution of a regression's errors, or NaN without estimates.</summary>
    public double LaplaceScale => info.laplace_scale;

    /// <summary>The number of support vectors.</summary>
    public int SupportVectorCount => (int)info.vector_count;

    /// <summary>
    /// The dual objective, summed over the decision functions; NaN unless the model came from training.
    /// </summary>
    public double Objective => info.objective;

    /// <summary>The solver's iterations, summed over the decision functions.</summary>
    public long Iterations => (long)info.iterations;

    /// <summary>Whether the solver stopped at the iteration limit, short of the tolerance.</summary>
    public bool ReachedLimit => info.reached_limit != 0;

    /// <summary>Warnings about the training, such as a single class, or about the file that it was read from.</summary>
    public IReadOnlyList<string> Warnings { get; }

    /// <summary>
    /// The model whose decision value is the sum of coefficients[k] * K(vectors[k], x), less <paramref name="bias"/>.
    /// A value above 0 gives the label +1, and any other -1.
    /// </summary>
    public static SvmModel FromSupportVectors(SvmRows vectors, double[] coefficients, double bias, SvmKernel kernel)
    {
        if (
            Argument.NotNull(coefficients, nameof(coefficients)).Length
            != Argument.NotNull(vectors, nameof(vectors)).Count
        )
        {
            throw new ArgumentException(
                $"there are {coefficients.Length} coefficients for {vectors.Count} vectors",
                nameof(coefficients)
            );
        }

        using var pins = new Pins();
        kw_svm_kernel_params function = Argument.NotNull(kernel, nameof(kernel)).ToNative();
        kw_svm_rows nativeVectors = vectors.ToNative(pins);
        Native.Check(
            Native.kw_svm_model_from_vectors(&nativeVectors, pins.Hold(coefficients), bias, &function, out var handle)
        );
        return new SvmModel(handle);
    }

    /// <summary>Reads a model file, ours or LIBSVM's.</summary>
    public static SvmModel Load(string path)
    {
        fixed (byte* pathPointer = CString.Encode(path, nameof(path)))
        {
            Native.Check(Native.kw_svm_model_load(pathPointer, run: null, out var handle));
            return new SvmModel(handle);
        }
    }

    /// <summary>Reads the bytes of a model file.</summary>
    public static SvmModel FromBytes(byte[] bytes)
    {
        fixed (byte* text = Argument.NotNull(bytes, nameof(bytes)))
        {
            return Parse(text, bytes.Length);
        }
    }

#if NET
    /// <inheritdoc cref="FromBytes(byte[])"/>
    public static SvmModel FromBytes(ReadOnlySpan<byte> bytes)
    {
        fixed (byte* text = bytes)
        {
            return Parse(text, bytes.Length);
        }
    }
#endif

    /// <summary>
    /// Writes a model file, whole or not at all. LIBSVM reads it, or refuses it if it cannot express the model.
    /// </summary>
    public void Save(string path)
    {
        fixed (byte* pathPointer = CString.Encode(path, nameof(path)))
        {
            Native.Check(Native.kw_svm_model_save(Handle, pathPointer, run: null));
        }
    }

    /// <summary>The bytes of the model's file.</summary>
    public byte[] ToBytes()
    {
        byte* text;
        nuint length;
        Native.Check(Native.kw_svm_model_to_memory(Handle, run: null, &text, &length));
        return NativeArray.CopyAndFree(text, length);
    }

    /// <summary>A copy of the support vectors, grouped by class.</summary>
    public SvmRows GetSupportVectors() => WhileAlive(CopySupportVectors);

    /// <summary>
    /// The weights of a model with the linear kernel: a sparse row for each decision function, whose value is the dot
    /// product with that row, less rho. Any other kernel is an <see cref="ArgumentException"/>.
    /// </summary>
    public SvmRows GetWeights() => WhileAlive(CopyWeights);

    /// <summary>LIBSVM's sv_coef, row after row. Each row has a coefficient for each support vector.</summary>
    public double[] GetCoefficients() => WhileAlive(() => NativeArray.Copy(info.coefficients, info.coefficient_count));

    /// <summary>
    /// Each support vector's row in the input that made the model, from 0; none for a model that was loaded.
    /// </summary>
    public int[] GetTrainingRows() =>
        WhileAlive(() => CopyAsInts(info.training_rows, info.training_rows is null ? 0 : info.vector_count));

    /// <summary>The name of each label from 0. Only a classifier from an <see cref="SvmPipeline"/> has any.</summary>
    public string[] ClassNames() =>
        CString.TakeList((text, length) => Native.Check(Native.kw_svm_model_class_names(Handle, text, length)));

    /// <summary>The name of each feature, such as "age" or "city=Bern". Only a model for tables has any.</summary>
    public string[] FeatureNames() =>
        CString.TakeList((text, length) => Native.Check(Native.kw_svm_model_feature_names(Handle, text, length)));

    /// <summary>
    /// Finds the columns of a model from an <see cref="SvmPipeline"/> in the table, and prepares them as in training, for an
    /// evaluator. The warnings count the categories that training did not see.
    /// </summary>
    public SvmRows Encode(Table table, out IReadOnlyList<string> warnings, RunOptions? run = null)
    {
        using var call = new NativeRun(run);
        call.Finish(Native.kw_svm_model_encode(Handle, Table.HandleOf(table), call.Pointer, out var data));
        warnings = Svm.LastWarnings();
        return SvmRows.Take(data);
    }

    /// <summary>Judges such a model's predictions for the rows of the table that have a label.</summary>
    public ModelReport Report(Table table, RunOptions? run = null)
    {
        using var call = new NativeRun(run);
        call.Finish(Native.kw_svm_model_report(Handle, Table.HandleOf(table), call.Pointer, out var report));
        return new ModelReport(report);
    }

    /// <summary>Frees the model. Its evaluators go on working.</summary>
    public void Dispose() => Handle.Dispose();

    private static SvmModel Parse(byte* text, int length)
    {
        Native.Check(Native.kw_svm_model_from_memory(text, (nuint)length, run: null, out var handle));
        return new SvmModel(handle);
    }

    private SvmRows CopySupportVectors()
    {
        var view = new kw_svm_rows { size = (nuint)sizeof(kw_svm_rows) };
        Native.Check(Native.kw_svm_model_vectors(Handle, &view));
        return SvmRows.CopyOf(view);
    }

    private SvmRows CopyWeights()
    {
        var view = new kw_svm_rows { size = (nuint)sizeof(kw_svm_rows) };
        Native.Check(Native.kw_svm_model_weights(Handle, run: null, &view));
        return SvmRows.CopyOf(view);
    }

    private static int[] CopyAsInts(nuint* counts, nuint length) =>
        Array.ConvertAll(NativeArray.Copy(counts, length), count => (int)count);

    /// <summary>Keeps the model's arrays alive while they are read, even if another thread disposes of it.</summary>
    private T WhileAlive<T>(Func<T> read)
    {
        bool held = false;
        Handle.DangerousAddRef(ref held);
        try
        {
            return read();
        }
        finally
        {
            Handle.DangerousRelease();
        }
    }
}
