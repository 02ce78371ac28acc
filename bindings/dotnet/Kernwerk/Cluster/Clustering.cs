namespace Kernwerk;

/// <summary>Centres, and what each stands for.</summary>
public sealed class Clustering
{
    internal Clustering(float[] centres, double[] weights, long[] representatives, double cost)
    {
        Centres = centres;
        Weights = weights;
        Representatives = representatives;
        Cost = cost;
    }

    /// <summary>The number of centres. It is below the minimum asked for only if there are fewer distinct points.</summary>
    public int K => Weights.Length;

    /// <summary>The centres' coordinates, one centre after another.</summary>
    public float[] Centres { get; }

    /// <summary>The weight of each centre's points.</summary>
    public double[] Weights { get; }

    /// <summary>For each centre a row, from 0, that lies near it.</summary>
    public long[] Representatives { get; }

    /// <summary>The weighted sum of the distances. In a stream it is an upper bound until the centres are refined.</summary>
    public double Cost { get; }

    /// <summary>Empty arrays for the library to fill with up to <paramref name="capacity"/> centres.</summary>
    internal static Clustering WithRoom(int capacity, int dim) =>
        new(new float[checked(capacity * dim)], new double[capacity], new long[capacity], 0);

    /// <summary>The first <paramref name="k"/> centres of arrays that the library has filled.</summary>
    internal Clustering Filled(int k, int dim, double cost) =>
        new(First(Centres, k * dim), First(Weights, k), First(Representatives, k), cost);

    private static T[] First<T>(T[] values, int count)
    {
        System.Array.Resize(ref values, count);
        return values;
    }
}
