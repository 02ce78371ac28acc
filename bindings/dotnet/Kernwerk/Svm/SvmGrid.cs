using System;
using System.Collections.Generic;
using System.Linq;

namespace Kernwerk;

/// <summary>
/// The points of a grid search. The default is LIBSVM's grid. An empty axis has the one value in the parameters.
/// </summary>
public sealed class SvmGrid
{
    /// <summary>The values of C. By default 2^-5 to 2^15, in steps of 4 times.</summary>
    public IReadOnlyList<double> Cs { get; set; } = PowersOfFour(-5, 11);

    /// <summary>The values of gamma. By default 2^-15 to 2^3, in steps of 4 times.</summary>
    public IReadOnlyList<double> Gammas { get; set; } = PowersOfFour(-15, 10);

    /// <summary>The number of folds, at least 2.</summary>
    public int Folds { get; set; } = 5;

    /// <summary>The heading of the heat map.</summary>
    public string Title { get; set; } = "Grid search";

    internal unsafe kw_svm_grid ToNative(Pins pins) =>
        new()
        {
            size = (nuint)sizeof(kw_svm_grid),
            c_count = (nuint)Cs.Count,
            cs = pins.Hold(Cs.ToArray()),
            gamma_count = (nuint)Gammas.Count,
            gammas = pins.Hold(Gammas.ToArray()),
            folds = Argument.Unsigned(Folds, nameof(Folds)),
            title = pins.Hold(CString.Encode(Title, nameof(Title))),
        };

    private static double[] PowersOfFour(int firstExponent, int count) =>
        [.. Enumerable.Range(0, count).Select(step => Math.Pow(2, firstExponent + 2 * step))];
}

/// <summary>A pair of C and gamma, and its score.</summary>
public readonly struct SvmGridPoint
{
    internal SvmGridPoint(double c, double gamma, double score)
    {
        C = c;
        Gamma = gamma;
        Score = score;
    }

    /// <summary>The cost of an error.</summary>
    public double C { get; }

    /// <summary>The kernel's gamma.</summary>
    public double Gamma { get; }

    /// <summary>The accuracy from 0 to 1, or the mean squared error of a regression.</summary>
    public double Score { get; }
}

/// <summary>The outcome of a grid search.</summary>
public sealed class SvmGridResult
{
    internal SvmGridResult(
        SvmParams parameters,
        SvmGridPoint[] points,
        SvmGridPoint best,
        string heatMapSvg,
        string[] warnings
    )
    {
        BestParams = parameters.At(best.C, best.Gamma);
        Points = points;
        Best = best;
        HeatMapSvg = heatMapSvg;
        Warnings = warnings;
    }

    /// <summary>Every point: all values of C for the first gamma, then for the second, and so on.</summary>
    public IReadOnlyList<SvmGridPoint> Points { get; }

    /// <summary>The point with the highest accuracy, or the lowest error. A tie goes to the smaller C.</summary>
    public SvmGridPoint Best { get; }

    /// <summary>The search's parameters at the best point, to train the final model with.</summary>
    public SvmParams BestParams { get; }

    /// <summary>An SVG picture of the scores.</summary>
    public string HeatMapSvg { get; }

    /// <summary>Warnings about the job, such as an iteration limit that was reached.</summary>
    public IReadOnlyList<string> Warnings { get; }
}
