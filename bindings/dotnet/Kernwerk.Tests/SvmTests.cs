using System;
using System.IO;
using System.Linq;
using System.Threading;

namespace Kernwerk.Tests;

internal static class SvmTests
{
    // With a linear kernel the decision function is the first column, and each multiplier is 1/2.
    private static SvmRows TwoPoints => SvmRows.Dense(new double[] { 1, 0, -1, 0 }, 2).WithLabels(1, -1);

    private static SvmParams Linear => new() { Kernel = SvmKernel.Linear() };

    /// <summary>An overlapping cloud of positive points for each class.</summary>
    internal static SvmRows Clouds(int count, int classes)
    {
        var random = new Random(count);
        var values = Enumerable
            .Range(0, count * classes)
            .Select(cell => 1.5 * random.NextDouble() + (cell % classes == cell / classes % classes ? 1 : 0));
        return SvmRows
            .Dense(values.ToArray(), classes)
            .WithLabels([.. Enumerable.Range(0, count).Select(row => (double)(row % classes))]);
    }

    private static void Refused(string cause, Action call) => Assert.ThrowsWith<ArgumentException>(cause, call);

    [Test]
    private static void RealDataGivesLibsvmsModelAndAccuracy(Backend on)
    {
        SvmRows train = SvmRows.Read(Harness.DataPath("svm/realsim3k"));
        SvmRows test = SvmRows.Read(Harness.DataPath("svm/realsim3k.t"));
        using var model = Svm.Train(train, new SvmParams { C = 4, Kernel = SvmKernel.Rbf(0.5) }, on.Run);
        on.AssertRan();
        Assert.Near(-525.707719, model.Objective, 525.7e-4);
        using var evaluator = new SvmEvaluator(model, on.Run);
        double[] labels = evaluator.Predict(test);
        on.AssertRan();
        Assert.Equal(590, labels.Where((label, row) => label == test.Labels[row]).Count());
        Assert.SequenceEqual(labels, Enumerable.Range(0, test.Count).Select(row => evaluator.Predict(test[row])));
    }

    [Test]
    private static void EveryLayoutOfRowsGivesTheSameModel(Backend on)
    {
        SvmRows[] layouts =
        [
            SvmRows.Dense(new float[] { 0, 1, 0, -1 }, 2),
            SvmRows.Dense([
                [0, 1],
                [0, -1],
            ]),
            SvmRows.Sparse([0, 1, 2], [1, 1], new float[] { 1, -1 }, 0),
            SvmRows.Sparse([0, 1, 2], [2, 2], new double[] { 1, -1 }, 1),
        ];
        foreach (SvmRows rows in layouts)
        {
            using var model = Svm.Train(rows.WithLabels(7, 3), Linear, on.Run);
            on.AssertRan();
            Assert.SequenceEqual([7, 3], model.Labels);
            Assert.SequenceEqual([1, 1], model.ClassSizes);
            Assert.SequenceEqual([0, 1], model.GetTrainingRows());
            Assert.Near(-0.5, model.GetCoefficients()[1], 1e-6);
            SvmRow vector = model.GetSupportVectors()[1];
            Assert.Equal((2, -1.0), (vector.Feature(0), vector.Value(0)));
        }
    }

    [Test]
    private static void TheLossAndTheBiasDecideTheWeights(Backend on)
    {
        SvmParams parameters = Linear;
        parameters.Loss = SvmLoss.SquaredHinge;
        parameters.Bias = SvmBias.Regularised;
        parameters.BiasScale = 2;
        parameters.Tolerance = 1e-8;
        using var model = Svm.Train(
            SvmRows.Dense(new double[] { 0, 2, 0, 0 }, 2).WithLabels(1, -1),
            parameters,
            on.Run
        );
        SvmRow weights = model.GetWeights()[0];
        Assert.Equal((1, 2), (weights.Count, weights.Feature(0)));
        Assert.Near(68.0 / 89, weights.Value(0), 1e-6);
        Assert.Near(64.0 / 89, model.Rho[0], 1e-6);

        using var rbf = Svm.Train(TwoPoints, new SvmParams(), on.Run);
        Refused("linear kernel", () => rbf.GetWeights());
    }

    [Test]
    private static void AnEvaluatorServesTheCallersOwnVectorsAndOutlivesTheModel(Backend on)
    {
        var model = SvmModel.FromSupportVectors(TwoPoints, [2, -1], 0.25, SvmKernel.Rbf(0.5));
        using var evaluator = new SvmEvaluator(model, on.Run);
        model.Dispose();
        double expected = 2 * Math.Exp(-2) - Math.Exp(-4) - 0.25;
        Assert.Near(expected, evaluator.DecisionValues(SvmRows.Dense(new float[] { 1, 2 }, 2)).Single(), 1e-5);
        on.AssertRan();
        Func<double[], double>[] overloads =
        [
            value => evaluator.Predict(SvmRow.Dense(1f, 2f), value),
            value => evaluator.Predict(SvmRow.Dense(1.0, 2.0), value),
            value => evaluator.Predict(SvmRow.Sparse([1, 0], new float[] { 2, 1 }, 0), value),
            value => evaluator.Predict(SvmRow.Sparse([1, 2], new double[] { 1, 2 }, 1), value),
#if KERNWERK_SPANS
            value => evaluator.Predict(stackalloc float[] { 1, 2 }, value),
            value => evaluator.Predict(stackalloc double[] { 1, 2 }, value),
            value => evaluator.Predict([1, 0], stackalloc float[] { 2, 1 }, 0, value),
            value => evaluator.Predict([1, 2], stackalloc double[] { 1, 2 }, 1, value),
            value =>
            {
                Span<double> label = stackalloc double[1];
                evaluator.Predict(
                    SvmRows.Dense([
                        [1, 2],
                    ]),
                    label,
                    value
                );
                return label[0];
            },
#endif
        ];
        foreach (Func<double[], double> predict in overloads)
        {
            var value = new double[1];
            Assert.Equal(1, predict(value));
            Assert.Near(expected, value[0], 1e-5);
        }
    }

    [Test]
    private static void OneRowMakesNoGarbage(Backend on)
    {
        SvmRows rows = Clouds(90, 3);
        using var model = Svm.Train(rows, new SvmParams { Probability = true }, on.Run);
        using var evaluator = new SvmEvaluator(model, on.Run);
        double[] decisions = new double[3];
        double[] probabilities = new double[3];
        evaluator.Predict(rows[0], decisions, probabilities);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int row = 0; row < rows.Count; row++)
        {
            evaluator.Predict(rows[row], decisions, probabilities);
        }
        Assert.Equal(before, GC.GetAllocatedBytesForCurrentThread());
        Assert.Near(1, probabilities.Sum(), 1e-9);
    }

    [Test]
    private static void AKernelMatrixGivesProductsWithLabels(Backend on)
    {
        SvmRows rows = SvmRows.Dense(new float[] { 1, 2, 3, 0, 0, -1 }, 2).WithLabels(1, -1, -1);
        using var matrix = new SvmKernelMatrix(rows, SvmKernel.Polynomial(0.5, 1, 2), on.Run);
        Assert.Near(6.25, matrix.Product(0, 1), 1e-5);
        Assert.Near(30.25, matrix.GetDiagonal()[1], 1e-4);
        float[] products = new float[30];
        float[] expected = [-6.25f, 30.25f, 1, 12.25f, -6.25f, 0];
        matrix.AllProducts(Enumerable.Range(1, 10).Select(number => number % 2).ToArray(), products);
        on.AssertRan();
        Assert.True(products.Select((product, at) => Math.Abs(product - expected[at % 6])).Max() < 1e-4);
#if KERNWERK_SPANS
        matrix.AllProducts(0, products.AsSpan(1, 3));
        Assert.Near(12.25, products[1], 1e-4);
#endif
        Refused("products has 2 elements", () => matrix.AllProducts(new[] { 0 }, new float[2]));
        Refused("negative", () => matrix.Product(-1, 0));
        Assert.Throws<ArgumentException>(() => matrix.AllProducts(3, products));

        matrix.SwapIndex(0, 2);
        var active = new float[2];
        matrix.AllProducts(2, active);
        Assert.Near(0, active[0], 1e-4);
        Assert.Near(-6.25, active[1], 1e-4);
        Assert.Near(2.25, matrix.GetDiagonal()[0], 1e-4);
        Refused("there is no row 3", () => matrix.SwapIndex(0, 3));
    }

    [Test]
    private static void WeightsAndTasksReachTheSolver(Backend on)
    {
        using var weighted = Svm.Train(
            TwoPoints.WithWeights(0.125, 3),
            new SvmParams { Kernel = SvmKernel.Linear(), ClassWeights = { [1] = 0.5 } },
            on.Run
        );
        Assert.Equal(0.0625, weighted.GetCoefficients()[0]);
        using var line = Svm.Train(
            TwoPoints,
            new SvmParams
            {
                Kernel = SvmKernel.Linear(),
                Task = SvmTask.EpsilonSvr,
                Epsilon = 0.25,
            },
            on.Run
        );
        using var evaluator = new SvmEvaluator(line, on.Run);
        Assert.Near(1.5, evaluator.Predict(SvmRow.Dense(2.0)), 1e-4);
        using var hull = Svm.Train(Clouds(100, 2), new SvmParams { Task = SvmTask.OneClass, Nu = 0.2 }, on.Run);
        Assert.Near(20, hull.GetCoefficients().Sum(), 1e-4);
        using var stopped = Svm.Train(
            Clouds(3000, 2),
            new SvmParams
            {
                C = 1000,
                Kernel = SvmKernel.Rbf(30),
                MaxIterations = 3,
            },
            on.Run
        );
        Assert.True(stopped.ReachedLimit && stopped.Warnings.Count > 0);
    }

    [Test]
    private static void AHardMarginModelWithoutItsLastLineEndIsReadWithAWarning(Backend on)
    {
        using var model = Svm.Train(
            TwoPoints,
            new SvmParams { Kernel = SvmKernel.Linear(), C = double.PositiveInfinity },
            on.Run
        );
        using var copy = SvmModel.FromBytes(model.ToBytes()[..^1]);
        Assert.Near(-0.5, model.Objective, 1e-6);
        Assert.Equal(0, model.Warnings.Count);
        Assert.Contains("no line end", copy.Warnings[0]);
    }

    [Test]
    private static void AModelWithProbabilitiesSurvivesMemoryAndFiles(Backend on)
    {
        SvmRows rows = Clouds(120, 4);
        using var model = Svm.Train(
            rows,
            new SvmParams
            {
                Kernel = SvmKernel.ExpChi2(1),
                OneAgainstRest = true,
                Probability = true,
            },
            on.Run
        );
        using var copy = SvmModel.FromBytes(model.ToBytes());
        Assert.True(copy.IsOneAgainstRest && copy.DecisionCount == 4 && copy.Kernel.Type == SvmKernelType.ExpChi2);
        string path = Harness.ScratchPath("svm.model");
        model.Save(path);
        Assert.SequenceEqual(copy.ToBytes(), File.ReadAllBytes(path));
        using var loaded = SvmModel.Load(path);
        using var first = new SvmEvaluator(model, on.Run);
        using var second = new SvmEvaluator(loaded, on.Run);
        Assert.SequenceEqual(first.Probabilities(rows), second.Probabilities(rows));
        Assert.Near(120, second.Probabilities(rows).Sum(), 1e-6);
    }

    [Test]
    private static void TheBestGridPointScoresAsItDoesAlone(Backend on)
    {
        SvmRows rows = Clouds(120, 3);
        var result = Svm.GridSearch(
            rows,
            new SvmParams(),
            new SvmGrid
            {
                Cs = [0.01, 4],
                Gammas = [900, 0.5],
                Folds = 3,
                Title = "R&D",
            },
            on.Run
        );
        on.AssertRan();
        Assert.Equal((4, 0.5), (result.Points.Count, result.Best.Gamma));
        Assert.Contains("R&amp;D", result.HeatMapSvg);
        SvmValidation alone = Svm.CrossValidate(rows, result.BestParams, 3, on.Run);
        Assert.Equal(result.Best.Score, alone.Accuracy);
        Assert.Equal(
            alone.Predictions.Where((label, row) => label == rows.Labels[row]).Count() / 120.0,
            alone.Accuracy
        );
        Assert.Equal(
            11,
            Svm.GridSearch(Clouds(12, 2), Linear, new SvmGrid { Gammas = [], Folds = 2 }, on.Run).Points.Count
        );
    }

    [Test]
    private static void ACallbackCancelsOrThrowsThroughTraining(Backend on)
    {
        using var source = new CancellationTokenSource();
        var run = new RunOptions
        {
            Device = on.Device,
            Progress = new Listener(source.Cancel),
            CancellationToken = source.Token,
        };
        Assert.Throws<OperationCanceledException>(() => Svm.Train(Clouds(2000, 2), Linear, run));
        run = new RunOptions { Device = on.Device, Progress = new Listener(() => throw new DivideByZeroException()) };
        Assert.Throws<DivideByZeroException>(() => Svm.Train(Clouds(2000, 2), Linear, run));
    }

    [Test]
    private static void BadInputIsAnExceptionThatNamesTheCause()
    {
        Refused("regression", () => Svm.Train(TwoPoints.WithLabels(0.2, 0.7), Linear));
        Refused("row 2", () => Svm.Train(TwoPoints, new SvmParams { Kernel = SvmKernel.Chi2() }));
        Refused("parameters", () => Svm.Train(TwoPoints, null!));
        Refused("3 values", () => SvmRows.Dense(new float[3], 2));
        Refused("offsets", () => SvmRows.Sparse([0, 2], [0], new float[1], 0));
        string path = Harness.ScratchPath("rows");
        File.WriteAllText(path, "1 1:1\n-1 1:x\n");
        Assert.ThrowsWith<KernwerkException>("rows, line 2", () => SvmRows.Read(path));
        Assert.Equal(
            ErrorKind.IO,
            Assert.Throws<KernwerkException>(() => SvmModel.Load(Harness.ScratchPath("absent"))).Kind
        );

        var model = Svm.Train(TwoPoints, Linear);
        var evaluator = new SvmEvaluator(model);
        Refused("probabilit", () => evaluator.Probabilities(TwoPoints));
        Refused("decisions has 0 elements", () => evaluator.Predict(SvmRow.Dense(1.0), Array.Empty<double>()));
        Assert.Throws<ArgumentException>(() => evaluator.Predict(SvmRow.Dense(double.NaN)));
        Assert.Throws<ArgumentException>(() => evaluator.Predict(SvmRow.Sparse([-1], new float[1] { 1 }, 0)));
        evaluator.Dispose();
        model.Dispose();
        Assert.Throws<ObjectDisposedException>(() => evaluator.Predict(SvmRow.Dense(1.0)));
        Assert.Throws<ObjectDisposedException>(() => model.GetCoefficients());
    }
}
