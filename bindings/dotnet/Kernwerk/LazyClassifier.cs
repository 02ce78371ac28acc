using System;
using System.Collections.Generic;
using System.Linq;

namespace Kernwerk;

/// <summary>How a class's rules make its score.</summary>
public enum LacScore
{
    /// <summary>The sum of their confidences, divided by one more than their number.</summary>
    Average,

    /// <summary>The sum of their confidences.</summary>
    Sum,
}

/// <summary>What counts as a rule, and how rules vote.</summary>
public sealed class LacParams
{
    // [[[cog csharp.properties(LAC) ]]]
    /// <summary>Maximum number of items per rule. It must be 1 to 6. The default is 3.</summary>
    public int MaxItems { get; set; } = 3;

    /// <summary>
    /// Minimum number of training rows that have a rule's items and class. It must be at least 1. The default is
    /// 1.
    /// </summary>
    public int MinCount { get; set; } = 1;

    /// <summary>How a class's rules make its score. The default is LacScore.Average.</summary>
    public LacScore Score { get; set; } = LacScore.Average;

    /// <summary>
    /// Raises the minimum count to this share, rounded down, of the training rows that share an item with the
    /// test row. It must be from 0 to 1. The default is 0.
    /// </summary>
    public double MinSupport { get; set; } = 0;

    /// <summary>Minimum confidence of a rule. It must be from 0 to 1. The default is 0.</summary>
    public double MinConf { get; set; } = 0;

    // [[[end]]]

    internal unsafe kw_lac_params ToNative() =>
        new()
        {
            size = (nuint)sizeof(kw_lac_params),
            // [[[cog csharp.to_c(LAC) ]]]
            max_items = Argument.Unsigned(MaxItems, nameof(MaxItems)),
            min_count = (uint)Argument.Unsigned(MinCount, nameof(MinCount)),
            score = (int)Score,
            min_support = MinSupport,
            min_conf = MinConf,
            // [[[end]]]
        };
}

/// <summary>What was predicted for some rows. The tables have a row for each of them, and a column for each class.</summary>
public sealed class LacPredictions
{
    internal LacPredictions(int rows, int classes)
    {
        Classes = new int[rows];
        Probabilities = new double[rows, classes];
        Points = new double[rows, classes];
        Rules = new long[rows, classes];
    }

    /// <summary>The class of each row.</summary>
    public int[] Classes { get; }

    /// <summary>The probabilities.</summary>
    public double[,] Probabilities { get; }

    /// <summary>The sums of the rules' confidences.</summary>
    public double[,] Points { get; }

    /// <summary>The numbers of rules.</summary>
    public long[,] Rules { get; }
}

/// <summary>Training rows that have these items tend to have a class.</summary>
public sealed class LacRule
{
    internal LacRule(string[] items, int count, double confidence)
    {
        Items = items;
        Count = count;
        Confidence = confidence;
    }

    /// <summary>The items.</summary>
    public string[] Items { get; }

    /// <summary>The number of training rows that have the items and the class.</summary>
    public int Count { get; }

    /// <summary>Their share of the training rows that have the items.</summary>
    public double Confidence { get; }
}

/// <summary>
/// Classifies each row by the rules that its own items form in the training rows. A row is a set of items, and an item is any
/// text without a NUL, so one from a table should name its column. Rows may be added between predictions.
/// </summary>
public sealed unsafe class LazyClassifier : IDisposable
{
    private readonly LacHandle handle;
    private readonly RunOptions? run;
    private nuint classCount;

    /// <summary>Makes a classifier with no training rows. All its calls use <paramref name="run"/>.</summary>
    public LazyClassifier(RunOptions? run = null)
    {
        this.run = run;
        Native.Check(Native.kw_lac_create(out handle));
    }

    private LazyClassifier(LacHandle handle, RunOptions? run)
    {
        this.handle = handle;
        this.run = run;
        classCount = (nuint)ClassNames().Length;
    }

    /// <summary>
    /// Makes a classifier with the table's rows, whose numbers it cuts into bins. The class is the label column, or else the
    /// last. With <paramref name="skipMissing"/>, a missing value gives no item.
    /// </summary>
    public static LazyClassifier FromTable(Table table, bool skipMissing = false, RunOptions? run = null)
    {
        using var call = new NativeRun(run);
        call.Finish(Native.kw_lac_from_table(Table.HandleOf(table), skipMissing, call.Pointer, out var handle));
        return new LazyClassifier(handle, run);
    }

    /// <summary>Makes a classifier from the bytes of <see cref="Save"/>, and gives the parameters that they hold.</summary>
    public static LazyClassifier Load(byte[] bytes, out LacParams parameters, RunOptions? run = null)
    {
        using var pins = new Pins();
        var saved = new kw_lac_params { size = (nuint)sizeof(kw_lac_params) };
        byte* start = pins.Hold(Argument.NotNull(bytes, nameof(bytes)));
        Native.Check(Native.kw_lac_load(start, (nuint)bytes.Length, &saved, out var handle));

        parameters = new LacParams
        {
            MaxItems = (int)saved.max_items,
            MinCount = (int)saved.min_count,
            Score = (LacScore)saved.score,
            MinSupport = saved.min_support,
            MinConf = saved.min_conf,
        };
        return new LazyClassifier(handle, run);
    }

    /// <summary>The bytes of a file with the training rows, the bins, the classes' names and the parameters.</summary>
    public byte[] Save(LacParams parameters)
    {
        kw_lac_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative();
        byte* bytes;
        nuint length;
        Native.Check(Native.kw_lac_save(handle, &nativeParams, &bytes, &length));
        return NativeArray.CopyAndFree(bytes, length);
    }

    /// <summary>The name of each class. One that came with none has its number.</summary>
    public string[] ClassNames() =>
        CString.TakeList((text, length) => Native.Check(Native.kw_lac_class_names(handle, text, length)));

    /// <summary>Turns a table's rows into the items of a classifier that was made from a table.</summary>
    public IReadOnlyList<string[]> Bin(Table table)
    {
        using var call = new NativeRun(run);
        TableHandle source = Table.HandleOf(table);
        string[] items = CString.TakeList(
            (text, length) => call.Finish(Native.kw_lac_bin(handle, source, call.Pointer, text, length))
        );

        var rows = new List<string[]>();
        for (int start = 0; start < items.Length; start += rows.Last().Length + 1)
        {
            // An empty item ends each row.
            int end = Array.IndexOf(items, "", start);
            rows.Add([.. new ArraySegment<string>(items, start, end - start)]);
        }
        return rows;
    }

    /// <summary>Judges such a classifier's predictions for the rows of the table that have a class.</summary>
    public ModelReport Report(Table table, LacParams parameters)
    {
        using var call = new NativeRun(run);
        kw_lac_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative();
        call.Finish(Native.kw_lac_report(handle, Table.HandleOf(table), &nativeParams, call.Pointer, out var report));
        return new ModelReport(report);
    }

    /// <summary>Adds training rows, each with a class from 0.</summary>
    public void Add(IEnumerable<IEnumerable<string>> rows, int[] classes)
    {
        using var packed = new PackedRows(rows);
        if (Argument.NotNull(classes, nameof(classes)).Length != packed.Count)
        {
            throw new ArgumentException("There must be a class for each row.", nameof(classes));
        }

        lock (handle)
        {
            fixed (int* classesPointer = classes)
            fixed (nuint* classCountPointer = &classCount)
            {
                kw_status status = Native.kw_lac_add(
                    handle,
                    packed.Items,
                    packed.Lengths,
                    (nuint)packed.Count,
                    (uint*)classesPointer,
                    classCountPointer
                );
                Native.Check(status);
            }
        }
    }

    /// <summary>Classifies rows. The CPU and the GPU give the same bits.</summary>
    public LacPredictions Predict(IEnumerable<IEnumerable<string>> rows, LacParams? parameters = null)
    {
        using var packed = new PackedRows(rows);
        using var call = new NativeRun(run);
        kw_lac_params nativeParams = (parameters ?? new()).ToNative();

        // The lock keeps Add from changing the number of classes, which sizes the tables.
        lock (handle)
        {
            var predictions = new LacPredictions(packed.Count, (int)classCount);
            fixed (int* classes = predictions.Classes)
            fixed (double* probabilities = predictions.Probabilities)
            fixed (double* points = predictions.Points)
            fixed (long* rules = predictions.Rules)
            {
                kw_status status = Native.kw_lac_predict(
                    handle,
                    packed.Items,
                    packed.Lengths,
                    (nuint)packed.Count,
                    &nativeParams,
                    call.Pointer,
                    classCount,
                    (uint*)classes,
                    probabilities,
                    points,
                    (ulong*)rules
                );
                call.Finish(status);
            }
            return predictions;
        }
    }

    /// <summary>Up to <paramref name="most"/> rules that a row has for a class: the most confident first, then the most frequent.</summary>
    public IReadOnlyList<LacRule> Explain(
        IEnumerable<string> row,
        int classNumber,
        int most,
        LacParams? parameters = null
    )
    {
        using var packed = new PackedRows([row]);
        using var call = new NativeRun(run);
        nuint maxRules = Argument.Unsigned(most, nameof(most));
        kw_lac_params nativeParams = (parameters ?? new()).ToNative();

        var rules = new List<LacRule>();
        bool AddRule(byte** items, nuint itemCount, uint rows, double confidence)
        {
            var texts = new string[itemCount];
            for (int item = 0; item < texts.Length; item++)
            {
                texts[item] = CString.Decode(items[item]);
            }
            rules.Add(new LacRule(texts, (int)rows, confidence));
            return true;
        }
        void OnRule(void* user, byte** items, nuint itemCount, uint rows, double confidence) =>
            call.RunCallback(resultOnException: false, () => AddRule(items, itemCount, rows, confidence));

        kw_status status = Native.kw_lac_explain(
            handle,
            packed.Items,
            packed.Lengths[0],
            (uint)classNumber,
            maxRules,
            &nativeParams,
            call.Pointer,
            OnRule,
            null
        );
        call.Finish(status);
        return rules;
    }

    /// <summary>Sets the rule length, confidence and score to the best in a cross-validation, and returns their accuracy there.</summary>
    public double Tune(LacParams parameters)
    {
        using var call = new NativeRun(run);
        kw_lac_params nativeParams = Argument.NotNull(parameters, nameof(parameters)).ToNative();
        double accuracy;
        call.Finish(Native.kw_lac_tune(handle, &nativeParams, call.Pointer, &accuracy));

        parameters.MaxItems = (int)nativeParams.max_items;
        parameters.MinConf = nativeParams.min_conf;
        parameters.Score = (LacScore)nativeParams.score;
        return accuracy;
    }

    /// <summary>Releases the training rows.</summary>
    public void Dispose() => handle.Dispose();

    /// <summary>Rows as the C functions take them: all their items as C strings, and the length of each row.</summary>
    private sealed class PackedRows : IDisposable
    {
        private readonly Pins pins = new();

        internal PackedRows(IEnumerable<IEnumerable<string>> rows)
        {
            string[][] table = Argument.NotNull(rows, nameof(rows)).Select(row => row.ToArray()).ToArray();
            IEnumerable<string> items = table.SelectMany(row => row);

            // Each distinct item is encoded once. All are encoded before any is pinned, since encoding can throw.
            var texts = items.Distinct().ToDictionary(item => item, item => CString.Encode(item, "item"));
            var addresses = texts.ToDictionary(text => text.Key, text => (IntPtr)pins.Hold(text.Value));

            Items = (byte**)pins.Hold(items.Select(item => addresses[item]).ToArray());
            Lengths = pins.Hold(table.Select(row => (nuint)row.Length).ToArray());
            Count = table.Length;
        }

        internal byte** Items { get; }

        internal nuint* Lengths { get; }

        internal int Count { get; }

        public void Dispose() => pins.Dispose();
    }
}
