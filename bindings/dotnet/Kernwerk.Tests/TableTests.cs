using System;
using System.Linq;
using System.Text;

namespace Kernwerk.Tests;

internal static class TableTests
{
    private const string Rows = "5,5;red;cherry\n150;green;Äpfel\n;red;cherry\n170;green;Äpfel\n";

    private static Table Fruit() =>
        Table.FromBytes(
            Encoding.UTF8.GetBytes("grams;colour;fruit\n" + string.Concat(Enumerable.Repeat(Rows, 5))),
            new TableOptions
            {
                Label = "fruit",
                Separator = ';',
                Header = true,
            }
        );

    private static Table NewFruit() => Table.FromBytes(Encoding.UTF8.GetBytes("colour,grams\ngreen,160\nblack,4\n"));

    [Test]
    public static void ATableGoesToATunedModelAndNamedPredictions(Backend on)
    {
        using Table fruit = Fruit(),
            fresh = NewFruit();
        Assert.SequenceEqual(["grams", "colour", "fruit"], fruit.Names);
        Assert.Equal(20, fruit.Count);

        var pipeline = new SvmPipeline { Balanced = true };
        var tuned = pipeline.Tune(
            fruit,
            new SvmParams(),
            new SvmGrid { Cs = [4], Gammas = [] },
            0,
            ReportMetric.F1,
            on.Run
        );
        Assert.Equal(4.0, tuned.Params.C);
        Assert.SequenceEqual([0L, 10L], tuned.Report.Confusion(1));

        using var model = pipeline.Train(fruit, tuned.Params, on.Run);
        using var evaluator = new SvmEvaluator(model, on.Run);
        Assert.SequenceEqual(["cherry", "Äpfel"], model.ClassNames());
        Assert.Equal(1.0, model.Report(fruit, on.Run).Value(ReportMetric.Auc));
        Assert.SequenceEqual([1.0, 0.0], evaluator.Predict(model.Encode(fresh, out var warnings)));
        Assert.Contains("1 in colour", string.Concat(warnings));
    }

    [Test]
    public static void AClassifierKeepsItsBinsAndParameters(Backend on)
    {
        using Table fruit = Fruit(),
            fresh = NewFruit();
        using var made = LazyClassifier.FromTable(fruit, run: on.Run);
        using var loaded = LazyClassifier.Load(made.Save(new LacParams { MaxItems = 2 }), out var parameters, on.Run);
        Assert.Equal(2, parameters.MaxItems);
        Assert.SequenceEqual(made.Bin(fresh)[1], loaded.Bin(fresh)[1]);
        Assert.Equal("Äpfel", loaded.ClassNames()[loaded.Predict(loaded.Bin(fresh), parameters).Classes[0]]);
        Assert.Equal(1.0, loaded.Report(fruit, parameters).Value(ReportMetric.Accuracy));
    }

    [Test]
    public static void AScalingIsSavedAndApplied(Backend on)
    {
        var rows = SvmRows.Dense(new double[] { 2, 4, 6 }, 1).WithLabels(10, 20, 50);
        string path = Harness.ScratchPath($"range-{on.Device}");
        using var fitted = SvmScaling.Fit(rows, labelUpper: 1);
        fitted.Save(path);
        using var loaded = SvmScaling.Load(path);
        Assert.SequenceEqual([0, 0.25, 1], loaded.Apply(rows).Labels!);
        Assert.Throws<ArgumentException>(() => SvmScaling.Fit(rows, 1, 0));
    }
}
