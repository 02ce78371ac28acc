package io.kernwerk;

/** Points or centres, one row after another. It refers to its array, which is read when a call is given it. */
public final class ClusterRows {
    // The native library reads these by name.
    private final float[] values;
    private final short[] halfBits;
    private final int dim;

    private ClusterRows(float[] values, short[] halfBits, int dim) {
        this.values = values;
        this.halfBits = halfBits;
        this.dim = dim;
    }

    /** Returns rows of {@code dim} values. */
    public static ClusterRows of(float[] values, int dim) {
        return new ClusterRows(values, null, dim);
    }

    /**
     * Returns rows of {@code dim} values in IEEE 754's half precision, given by their bits. Results are those for the
     * same values as floats.
     */
    public static ClusterRows ofFloat16(short[] bits, int dim) {
        return new ClusterRows(null, bits, dim);
    }
}
