// Counts the ways to place 16 queens.
using Kernwerk;

internal static class NQueensExample
{
    public static string Run(RunOptions run) => $"{NQueens.Count(16, run: run)} ways to place 16 queens";
}
