using System;

namespace Kernwerk.Tests;

internal static class FieldTests
{
    [Test]
    public static void BatchesAndQueriesFollowTheRules(Backend on)
    {
        using var field = new Field(5, 4, new() { Edges = FieldEdges.Keep }, on.Run);
        field.SetRates(0.5f, 0.25f);
        field.Set([1, 2, 4], [1, 1, 3], [60, 16, 32]);
        field.Deposit([1], [1], [4]);
        field.Deposit([], [], []);
        Field.StepAll(1, field);
        on.AssertRan();
        var (values, degrees, all) = (new float[3], new int[1], new float[20]);
        field.Sample([1, 2, 4], [1, 1, 3], values);
        Assert.SequenceEqual([24.75f, 9, 19.5f], values);
        field.Directions(FieldDirection.Maximum, [2], [1], degrees);
        Assert.Equal((180, (0f, 24.75f, 84.0)), (degrees[0], field.Statistics()));
        field.WindowMean(9, all);
        field.Write(all);
        field.CircularMean(1, all);
        Assert.Near(4.2 - 2 * Math.PI, all[0], 1e-5);
        Assert.Throws<ArgumentException>(() => field.Read(values));
    }

    [Test]
    public static void TheCellsTakePartInStepsAndOutliveTheField(Backend on)
    {
        var field = new Field(300, 200, new() { Neighbours = 4, Walls = true }, on.Run);
        var cells = field.Cells;
        (cells[301], cells[302]) = (64, -1);
        field.Step();
        field.Dispose();
        GC.Collect();
        Assert.SequenceEqual([4f, 16, -1], [cells[300], cells[301], cells[302]]);
        Assert.Throws<ObjectDisposedException>(() => field.Step());
    }
}
