using System.Collections.Generic;

namespace Kernwerk;

/// <summary>The outcome of a cross-validation.</summary>
public sealed class SvmValidation
{
    private readonly SvmScoreFields score;

    internal SvmValidation(double[] predictions, SvmScoreFields score, string[] warnings) =>
        (Predictions, this.score, Warnings) = (predictions, score, warnings);

    /// <summary>What each row got from the model that had not seen it.</summary>
    public IReadOnlyList<double> Predictions { get; }

    /// <summary>The share of rows that got their label exactly, from 0 to 1.</summary>
    public double Accuracy => score.Accuracy;

    /// <summary>The mean of the squared differences between predictions and labels.</summary>
    public double MeanSquaredError => score.MeanSquaredError;

    /// <summary>The square of the correlation between predictions and labels.</summary>
    public double SquaredCorrelation => score.SquaredCorrelation;

    /// <summary>Whether the solver stopped at the iteration limit in some fold.</summary>
    public bool ReachedLimit => score.ReachedLimit != 0;

    /// <summary>What was odd about the job, such as more folds than rows.</summary>
    public IReadOnlyList<string> Warnings { get; }
}
