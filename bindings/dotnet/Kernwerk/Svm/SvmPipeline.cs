using System.Collections.Generic;

namespace Kernwerk;

/// <summary>How a table's numbers are scaled.</summary>
public enum SvmScale
{
    /// <summary>As standard, or as a range for a chi-square kernel.</summary>
    Default,

    /// <summary>To the mean 0 and the standard deviation 1.</summary>
    Standard,

    /// <summary>To run from 0 to 1.</summary>
    Range,

    /// <summary>Not at all.</summary>
    None,
}

/// <summary>The best point of a search on a table.</summary>
public sealed class SvmTuned
{
    internal SvmTuned(SvmParams parameters, IReadOnlyList<string> warnings, ModelReport report)
    {
        Params = parameters;
        Warnings = warnings;
        Report = report;
    }

    /// <summary>The parameters, with the best C and gamma.</summary>
    public SvmParams Params { get; }

    /// <summary>How the columns were used, and the warnings from training.</summary>
    public IReadOnlyList<string> Warnings { get; }

    /// <summary>The report on the rows that were held out.</summary>
    public ModelReport Report { get; }
}

/// <summary>
/// Learns a table's label column from its other columns. Categories get a feature each, a missing number gets its column's
/// mean, and numbers are scaled. The model keeps these steps.
/// </summary>
public sealed unsafe class SvmPipeline
{
    /// <summary>How numbers are scaled.</summary>
    public SvmScale Scale { get; set; }

    /// <summary>Whether each class is weighted by the inverse of its size.</summary>
    public bool Balanced { get; set; }

    /// <summary>Trains a model. Classes get the labels from 0, in the order of <see cref="SvmModel.ClassNames"/>.</summary>
    public SvmModel Train(Table table, SvmParams parameters, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_svm_steps steps = ToNative();
        kw_svm_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative(pins);
        using var call = new NativeRun(run);

        call.Finish(
            Native.kw_svm_train_table(Table.HandleOf(table), &steps, &nativeParams, call.Pointer, out var handle)
        );
        return new SvmModel(handle, Svm.LastWarnings());
    }

    /// <summary>
    /// Judges each point of the grid on rows that neither the steps nor the model were fitted to: the grid's folds if
    /// <paramref name="holdout"/> is 0, and otherwise that share of the rows. With two empty axes it is a plain validation.
    /// </summary>
    public SvmTuned Tune(
        Table table,
        SvmParams parameters,
        SvmGrid grid,
        double holdout,
        ReportMetric metric,
        RunOptions? run = null
    )
    {
        using var pins = new Pins();
        kw_svm_steps steps = ToNative();
        kw_svm_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative(pins);
        kw_svm_grid nativeGrid = Argument.NotNull(grid, nameof(grid)).ToNative(pins);
        using var call = new NativeRun(run);

        double c;
        double gamma;
        call.Finish(
            Native.kw_svm_tune_table(
                Table.HandleOf(table),
                &steps,
                &nativeParams,
                &nativeGrid,
                holdout,
                (int)metric,
                call.Pointer,
                &c,
                &gamma,
                out var report
            )
        );
        return new SvmTuned(parameters.At(c, gamma), Svm.LastWarnings(), new ModelReport(report));
    }

    private kw_svm_steps ToNative() =>
        new()
        {
            size = (nuint)sizeof(kw_svm_steps),
            scale = (int)Scale,
            balanced = Balanced ? 1 : 0,
        };
}
