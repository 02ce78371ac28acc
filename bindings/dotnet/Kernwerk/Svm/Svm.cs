using System;
using System.Linq;

namespace Kernwerk;

/// <summary>Trains and tunes support vector machines.</summary>
/// <example><code>
/// using var model = Svm.Train(SvmRows.Read("a9a"), new SvmParams { C = 4, Kernel = SvmKernel.Rbf(0.5) });
/// using var evaluator = new SvmEvaluator(model);
/// double[] labels = evaluator.Predict(SvmRows.Read("a9a.t"));
/// </code></example>
public static unsafe class Svm
{
    /// <summary>Trains a model on the rows and their labels.</summary>
    public static SvmModel Train(SvmRows rows, SvmParams parameters, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_svm_rows nativeRows = Argument.NotNull(rows, nameof(rows)).ToNative(pins);
        kw_svm_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative(pins);
        using var call = new NativeRun(run);

        call.Finish(Native.kw_svm_train(&nativeRows, &nativeParams, call.Pointer, out var handle));
        return new SvmModel(handle, LastWarnings());
    }

    /// <summary>
    /// Predicts each row by a model that was trained without the row's fold. Classes are spread evenly over the folds.
    /// </summary>
    public static SvmValidation CrossValidate(SvmRows rows, SvmParams parameters, int folds, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_svm_rows nativeRows = Argument.NotNull(rows, nameof(rows)).ToNative(pins);
        kw_svm_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative(pins);
        using var call = new NativeRun(run);
        nuint foldCount = Argument.Unsigned(folds, nameof(folds));

        var predictions = new double[rows.Count];
        var score = new kw_svm_score { size = (nuint)sizeof(kw_svm_score) };
        kw_status status = Native.kw_svm_cross_validate(
            &nativeRows,
            &nativeParams,
            foldCount,
            call.Pointer,
            pins.Hold(predictions),
            &score
        );
        call.Finish(status);
        return new SvmValidation(predictions, score, LastWarnings());
    }

    /// <summary>
    /// Cross-validates every pair of C and gamma in the grid, on the same folds and sharing their work.
    /// </summary>
    public static SvmGridResult GridSearch(SvmRows rows, SvmParams parameters, SvmGrid grid, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_svm_rows nativeRows = Argument.NotNull(rows, nameof(rows)).ToNative(pins);
        kw_svm_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative(pins);
        using var call = new NativeRun(run);

        kw_svm_grid nativeGrid = Argument.NotNull(grid, nameof(grid)).ToNative(pins);
        double[] cs = [.. grid.Cs.DefaultIfEmpty(parameters.C)];
        double[] gammas = [.. grid.Gammas.DefaultIfEmpty(parameters.Kernel.Gamma)];

        var scores = new double[checked(cs.Length * gammas.Length)];
        nuint best;
        byte* heatMap = null;
        try
        {
            kw_status status = Native.kw_svm_grid_search(
                &nativeRows,
                &nativeParams,
                &nativeGrid,
                call.Pointer,
                pins.Hold(scores),
                &best,
                &heatMap
            );
            call.Finish(status);

            SvmGridPoint[] points = GridPoints(cs, gammas, scores);
            return new SvmGridResult(parameters, points, points[best], CString.Decode(heatMap), LastWarnings());
        }
        finally
        {
            Native.kw_free(heatMap);
        }
    }

    private static SvmGridPoint[] GridPoints(double[] cs, double[] gammas, double[] scores)
    {
        var points = new SvmGridPoint[scores.Length];
        for (int point = 0; point < points.Length; point++)
        {
            points[point] = new SvmGridPoint(cs[point % cs.Length], gammas[point / cs.Length], scores[point]);
        }
        return points;
    }

    internal static string[] LastWarnings() =>
        CString.Decode(Native.kw_svm_last_warnings()).Split(['\n'], StringSplitOptions.RemoveEmptyEntries);
}
