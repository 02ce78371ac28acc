using System;
using System.Collections.Generic;
using System.Linq;

namespace Kernwerk;

/// <summary>
/// Rows of features, dense or sparse (CSR), perhaps with labels and weights. The library reads flat arrays in place.
/// Models number features as LIBSVM's files do: the first dense column is feature 1.
/// </summary>
public sealed unsafe class SvmRows
{
    private readonly int columns;
    private readonly int indexBase;
    private readonly long[]? offsets;
    private readonly int[]? indices;
    private readonly float[]? floats;
    private readonly double[]? doubles;
    private double[]? labels;
    private double[]? weights;

    private SvmRows(int count, int columns, Array values)
    {
        Count = count;
        this.columns = columns;
        floats = values as float[];
        doubles = values as double[];
    }

    private SvmRows(long[] offsets, int[] indices, Array values, int indexBase)
        : this(offsets.Length - 1, 0, values)
    {
        this.offsets = offsets;
        this.indices = indices;
        this.indexBase = indexBase;
    }

    /// <summary>The number of rows.</summary>
    public int Count { get; }

    /// <summary>The labels, or an empty list if there are none.</summary>
    public IReadOnlyList<double> Labels => labels ?? [];

    /// <summary>A view of a row.</summary>
    public SvmRow this[int row]
    {
        get
        {
            if ((uint)row >= (uint)Count)
            {
                throw new ArgumentOutOfRangeException(nameof(row));
            }
            if (offsets is null)
            {
                return new SvmRow(null, 0, floats, doubles, row * columns, columns);
            }
            int start = (int)offsets[row];
            int count = (int)(offsets[row + 1] - offsets[row]);
            return new SvmRow(indices, indexBase, floats, doubles, start, count);
        }
    }

    /// <summary>Reads a data file in LIBSVM's format, on all of the run's threads.</summary>
    public static SvmRows Read(string path, RunOptions? run = null)
    {
        using var call = new NativeRun(run);
        SvmDataHandle data;
        fixed (byte* pathPointer = CString.Encode(path, nameof(path)))
        {
            call.Finish(Native.kw_svm_data_read(pathPointer, call.Pointer, out data));
        }
        return Take(data);
    }

    /// <summary>Copies the library's rows, and frees them.</summary>
    internal static SvmRows Take(SvmDataHandle data)
    {
        using (data)
        {
            var view = new kw_svm_rows { size = (nuint)sizeof(kw_svm_rows) };
            Native.Check(Native.kw_svm_data_rows(data, &view));
            return CopyOf(view);
        }
    }

    /// <summary>Dense rows of <paramref name="columns"/> values, stored row after row.</summary>
    public static SvmRows Dense(float[] values, int columns) => new(RowsIn(values, columns), columns, values);

    /// <inheritdoc cref="Dense(float[], int)"/>
    public static SvmRows Dense(double[] values, int columns) => new(RowsIn(values, columns), columns, values);

    /// <summary>A copy of dense rows that all have one length.</summary>
    public static SvmRows Dense(double[][] rows)
    {
        int columns = Argument.NotNull(rows, nameof(rows)).FirstOrDefault()?.Length ?? 0;
        var values = new double[checked(rows.Length * columns)];
        for (int row = 0; row < rows.Length; row++)
        {
            if (rows[row]?.Length != columns)
            {
                throw new ArgumentException($"rows[{row}] does not have {columns} values", nameof(rows));
            }
            rows[row].CopyTo(values, row * columns);
        }
        return new SvmRows(rows.Length, columns, values);
    }

    /// <summary>
    /// Sparse rows. Row i has the indices and values from offsets[i] up to offsets[i + 1]. <paramref name="indexBase"/>
    /// is the index of the first dense column: 1 for the indices of LIBSVM's files, 0 for SciPy's.
    /// </summary>
    public static SvmRows Sparse(int[] offsets, int[] indices, float[] values, int indexBase) =>
        new(CheckedOffsets(offsets, SvmRow.CountEntries(indices, values, indexBase)), indices, values, indexBase);

    /// <inheritdoc cref="Sparse(int[], int[], float[], int)"/>
    public static SvmRows Sparse(int[] offsets, int[] indices, double[] values, int indexBase) =>
        new(CheckedOffsets(offsets, SvmRow.CountEntries(indices, values, indexBase)), indices, values, indexBase);

    /// <summary>
    /// A copy of sparse rows that each have their own arrays. <paramref name="indexBase"/> is the index of the first
    /// dense column.
    /// </summary>
    public static SvmRows Sparse(int[][] indices, float[][] values, int indexBase)
    {
        Argument.NotNull(indices, nameof(indices));
        Argument.NotNull(values, nameof(values));
        int count = SvmRow.CountEntries(indices.Length, values.Length, indexBase);

        var offsets = new int[count + 1];
        for (int row = 0; row < count; row++)
        {
            if (indices[row] is null || indices[row].Length != values[row]?.Length)
            {
                throw new ArgumentException($"indices[{row}] and values[{row}] must be arrays of one length");
            }
            if (values[row].Length > int.MaxValue - offsets[row])
            {
                throw new ArgumentException(
                    $"the rows have more than {int.MaxValue} values, which no array holds",
                    nameof(values)
                );
            }
            offsets[row + 1] = offsets[row] + values[row].Length;
        }
        return Sparse(offsets, Concatenate(indices, offsets), Concatenate(values, offsets), indexBase);
    }

    /// <summary>These rows with a class, which is a whole number, or a regression target for each.</summary>
    public SvmRows WithLabels(params double[] labels)
    {
        var copy = (SvmRows)MemberwiseClone();
        copy.labels = OnePerRow(labels, nameof(labels));
        return copy;
    }

    /// <summary>These rows with a weight of 0 or more for each, which multiplies its C in training.</summary>
    public SvmRows WithWeights(params double[] weights)
    {
        var copy = (SvmRows)MemberwiseClone();
        copy.weights = OnePerRow(weights, nameof(weights));
        return copy;
    }

    /// <summary>A copy of sparse f64 rows that the library owns.</summary>
    internal static SvmRows CopyOf(in kw_svm_rows view)
    {
        var entries = (nuint)view.offsets[view.count];
        long[] offsets = NativeArray.Copy((long*)view.offsets, view.count + 1);
        int[] indices = NativeArray.Copy((int*)view.indices, entries);
        double[] values = NativeArray.Copy(view.values_f64, entries);
        return new SvmRows(offsets, indices, values, (int)view.index_base)
        {
            labels = view.labels is null ? null : NativeArray.Copy(view.labels, view.count),
        };
    }

    internal kw_svm_rows ToNative(Pins pins) =>
        new()
        {
            size = (nuint)sizeof(kw_svm_rows),
            count = (nuint)Count,
            columns = (nuint)columns,
            offsets = (ulong*)pins.Hold(offsets),
            indices = (uint*)pins.Hold(indices),
            index_base = (nuint)indexBase,
            values_f32 = pins.Hold(floats),
            values_f64 = pins.Hold(doubles),
            labels = pins.Hold(labels),
            weights = pins.Hold(weights),
        };

    private double[] OnePerRow(double[] values, string name)
    {
        if (Argument.NotNull(values, name).Length != Count)
        {
            throw new ArgumentException($"there are {values.Length} {name} for {Count} rows", name);
        }
        return values;
    }

    private static int RowsIn(Array values, int columns)
    {
        if (columns <= 0 || Argument.NotNull(values, nameof(values)).Length % columns != 0)
        {
            throw new ArgumentException(
                $"{values?.Length} values do not make rows of {columns} columns",
                nameof(columns)
            );
        }
        return values.Length / columns;
    }

    private static T[] Concatenate<T>(T[][] rows, int[] offsets)
    {
        var all = new T[offsets[rows.Length]];
        for (int row = 0; row < rows.Length; row++)
        {
            rows[row].CopyTo(all, offsets[row]);
        }
        return all;
    }

    /// <summary>
    /// A copy in the library's 64 bits. It also keeps the caller from changing the offsets after the check.
    /// </summary>
    private static long[] CheckedOffsets(int[] offsets, int entries)
    {
        long[] copy = Array.ConvertAll(Argument.NotNull(offsets, nameof(offsets)), offset => (long)offset);
        bool valid = copy.Length > 0 && copy[0] >= 0 && copy[copy.Length - 1] <= entries;
        for (int row = 1; valid && row < copy.Length; row++)
        {
            valid = copy[row - 1] <= copy[row];
        }
        if (!valid)
        {
            throw new ArgumentException("offsets must be rows + 1 ascending positions in the indices", nameof(offsets));
        }
        return copy;
    }
}
