using System;

namespace Kernwerk;

/// <summary>How far a point is from a centre. A cost is the weighted sum of these.</summary>
public enum ClusterDistance
{
    /// <summary>The squared Euclidean distance.</summary>
    Euclidean,

    /// <summary>1 less the cosine of the angle, as in spherical k-means. Centres have length 1, and a row of zeros is an error.</summary>
    Cosine,
}

/// <summary>Points or centres, one row after another. It refers to its array, which is read when a call is given it.</summary>
public sealed unsafe class ClusterRows
{
    /// <summary>An array of floats, or of 16-bit values.</summary>
    private readonly Array values;

    private ClusterRows(Array values, int dim)
    {
        this.values = Argument.NotNull(values, nameof(values));
        if (dim < 1 || values.Length % dim != 0)
        {
            throw new ArgumentException($"{values.Length} values are not whole rows of {dim}.", nameof(values));
        }
        Dim = dim;
    }

    /// <summary>Rows of <paramref name="dim"/> values.</summary>
    public static ClusterRows Of(float[] values, int dim) => new(values, dim);

    /// <summary>Rows in IEEE 754's half precision, given by their bits. Results are those for the same values as floats.</summary>
    public static ClusterRows OfHalfBits(ushort[] bits, int dim) => new(bits, dim);

#if NET
    /// <summary>Rows in half precision. Results are those for the same values as floats.</summary>
    public static ClusterRows OfHalves(Half[] values, int dim) => new(values, dim);
#endif

    internal int Dim { get; }

    internal int Count => values.Length / Dim;

    internal kw_cluster_rows ToNative(Pins pins)
    {
        void* start = pins.HoldAny(values);
        bool isFloat = values is float[];
        return new()
        {
            size = (nuint)sizeof(kw_cluster_rows),
            rows = (nuint)Count,
            dim = (nuint)Dim,
            values = isFloat ? (float*)start : null,
            values_f16 = isFloat ? null : (ushort*)start,
        };
    }

    /// <summary>Pins a weight for each of these rows, if there are any.</summary>
    internal double* Hold(double[]? weights, Pins pins) =>
        weights is null || weights.Length == Count
            ? pins.Hold(weights)
            : throw new ArgumentException($"There are {weights.Length} weights for {Count} rows.", nameof(weights));
}
