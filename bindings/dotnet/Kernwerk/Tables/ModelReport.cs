using System.Collections.Generic;

namespace Kernwerk;

/// <summary>A figure of a <see cref="ModelReport"/>. The last three are for a regression.</summary>
public enum ReportMetric
{
    /// <summary>The share of rows that got their class.</summary>
    Accuracy,

    /// <summary>The mean recall of the classes that occur.</summary>
    BalancedAccuracy,

    /// <summary>The mean precision of the classes.</summary>
    Precision,

    /// <summary>Their mean recall.</summary>
    Recall,

    /// <summary>Their mean F1.</summary>
    F1,

    /// <summary>The mean area under the ROC curve of each class against the rest.</summary>
    Auc,

    /// <summary>The root of the mean squared error.</summary>
    Rmse,

    /// <summary>The mean absolute error.</summary>
    Mae,

    /// <summary>The share of the variance that the predictions explain.</summary>
    R2,
}

/// <summary>How well predictions match the truth.</summary>
public sealed class ModelReport
{
    private readonly double[] values;
    private readonly long[] confusion;
    private readonly string text;

    /// <summary>Copies the report, and frees it.</summary>
    internal unsafe ModelReport(ReportHandle handle)
    {
        using (handle)
        {
            var info = new kw_report_info { size = (nuint)sizeof(kw_report_info) };
            Native.Check(Native.kw_report_describe(handle, &info));

            Rows = (long)info.rows;
            values = NativeArray.Copy(info.values, info.value_count);
            ClassNames = CString.DecodeList(info.class_names, info.class_names_length);
            Precision = NativeArray.Copy(info.precision, info.class_count);
            Recall = NativeArray.Copy(info.recall, info.class_count);
            F1 = NativeArray.Copy(info.f1, info.class_count);
            Auc = NativeArray.Copy(info.auc, info.class_count);
            confusion = NativeArray.Copy((long*)info.confusion, info.class_count * info.class_count);
            text = CString.Decode(info.text);
            Json = CString.Decode(info.json);
        }
    }

    /// <summary>The number of rows that were judged.</summary>
    public long Rows { get; }

    /// <summary>The classes that some row has or got; none for a regression.</summary>
    public IReadOnlyList<string> ClassNames { get; }

    /// <summary>Each class's precision.</summary>
    public IReadOnlyList<double> Precision { get; }

    /// <summary>Each class's recall.</summary>
    public IReadOnlyList<double> Recall { get; }

    /// <summary>Each class's F1.</summary>
    public IReadOnlyList<double> F1 { get; }

    /// <summary>Each class's AUC against the rest, or NaN.</summary>
    public IReadOnlyList<double> Auc { get; }

    /// <summary>The report as JSON.</summary>
    public string Json { get; }

    /// <summary>A figure, or NaN if it does not apply or is not defined for these rows.</summary>
    public double Value(ReportMetric metric) => values[(int)metric];

    /// <summary>How many rows of the class at this position in <see cref="ClassNames"/> got each class.</summary>
    public IReadOnlyList<long> Confusion(int trueClass) =>
        new System.ArraySegment<long>(confusion, checked(trueClass * ClassNames.Count), ClassNames.Count);

    /// <summary>The report as the command line prints it.</summary>
    public override string ToString() => text;
}
