using System;
using System.Linq;
using KMLib;
using KMLib.GPU.Solvers;
using KMLib.Helpers;

namespace Kernwerk.Tests;

internal static class LinearSolverTests
{
    private const float C = 4;
    private const int Features = 12;

    /// <summary>The objective is smooth, so its gradient is 0 at the optimum.</summary>
    private static void AssertOptimal(Problem<SparseVec> problem, double[] weights, float positive, double[] costs)
    {
        double[] gradient = [.. weights];
        double objective = weights.Sum(weight => weight * weight) / 2;
        foreach (var (element, label) in problem.Elements.Zip(problem.Y))
        {
            var entries = element.Indices.Zip(element.Values).ToArray();
            int sign = label == positive ? 1 : -1;
            double cost = costs[label == positive ? 0 : 1];
            double error = Math.Max(0, 1 - sign * entries.Sum(entry => weights[entry.First - 1] * entry.Second));
            objective += cost * error * error;
            foreach (var (feature, value) in entries)
            {
                gradient[feature - 1] -= 2 * cost * error * sign * value;
            }
        }
        // Half the gradient's square bounds the distance from the least objective.
        Assert.Near(0, gradient.Sum(slope => slope * slope) / 2, 1e-3 * objective);
    }

    [Test]
    private static void EachSolverGivesTheWeightsOfTheFirstLabel(Backend on)
    {
        foreach (int side in new[] { 1, -1 })
        {
            Problem<SparseVec> problem = Samples.Problem(90);
            problem.Y = Array.ConvertAll(problem.Y, label => side * label);
            int first = (int)problem.Y[0];
            using var standard = new GPUstdBBLinSolver(problem, C, [first], [3]);
            using var nonMonotone = new GPUnmBBLinSolver(problem, C, [-first, first], [0.5, 3]);
            Model<SparseVec> model = new CUDALinSolver(problem, C).ComputeModel();
            on.AssertRan();
            Assert.SequenceEqual([first, -first], model.Labels);
            Assert.Equal((2, Features, -1f), (model.NumberOfClasses, model.FeaturesCount, model.Bias));
            AssertOptimal(problem, model.W, first, [C, C]);
            AssertOptimal(problem, standard.ComputeModel().W, first, [3 * C, C]);
            AssertOptimal(problem, nonMonotone.ComputeModel().W, first, [3 * C, C / 2]);
        }
    }

    [Test]
    private static void SeveralClassesHaveTheirWeightsSideBySide()
    {
        Problem<SparseVec> problem = Samples.Problem(90);
        problem.Y = [.. problem.Y.Select((label, row) => row % 3 == 0 ? 7 : label)];
        problem.FeaturesCount = Features + 2;
        Model<SparseVec> model = new CUDALinSolver(problem, C, [1], [5]).ComputeModel();
        Assert.SequenceEqual(problem.Y.Distinct(), model.Labels);
        Assert.Equal(3 * (Features + 2), model.W.Length);
        for (int function = 0; function < 3; function++)
        {
            float label = model.Labels[function];
            double[] weights = [.. model.W.Where((_, position) => position % 3 == function)];
            AssertOptimal(problem, weights, label, [label == 1 ? 5 * C : C, C]);
        }
    }

    [Test]
    private static void AWeightForNoClassIsRefused()
    {
        Problem<SparseVec> problem = Samples.Problem(10);
        Assert.ThrowsWith<ArgumentOutOfRangeException>(
            "label 5",
            () => new CUDALinSolver(problem, C, [5], [2]).ComputeModel()
        );
        Assert.ThrowsWith<ArgumentException>("one weight", () => new CUDALinSolver(problem, C, [1], []).ComputeModel());
    }
}
