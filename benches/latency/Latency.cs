// Latency MODEL ROWS: the mean time to predict one row.
using System;
using System.Diagnostics;
using System.Linq;
using Kernwerk;

var all = SvmRows.Read(args[1]);
var rows = Enumerable.Range(0, all.Count).Select(row => all[row]).ToArray();
using var model = SvmModel.Load(args[0]);
using var evaluator = new SvmEvaluator(model);
foreach (string round in new[] { "warming up", "warm" })
{
    int calls = 0;
    for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 1000; calls++)
    {
        evaluator.Predict(rows[calls % rows.Length]);
    }
    Console.WriteLine($"C#, {round}: {1e6 / calls:F2} us a row");
}
