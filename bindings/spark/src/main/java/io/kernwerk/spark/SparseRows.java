package io.kernwerk.spark;

import io.kernwerk.SvmRows;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;

/** Vectors in CSR form. The zeros of dense ones are kept, so that the engine sees what it would on one machine. */
record SparseRows(int[] offsets, int[] indices, double[] values) implements Serializable {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    static SparseRows of(List<Vector> vectors) {
        long total = vectors.stream().mapToLong(Vector::numActives).sum();
        if (total > LONGEST_ARRAY) {
            throw new IllegalArgumentException("the rows hold " + total + " values, but an SVM takes fewer than 2^31");
        }
        SparseRows rows = new SparseRows(new int[vectors.size() + 1], new int[(int) total], new double[(int) total]);
        int row = 0;
        for (Vector vector : vectors) {
            int start = rows.offsets[row];
            double[] stored = Columns.storedValues(vector);
            System.arraycopy(stored, 0, rows.values, start, stored.length);
            for (int at = 0; at < stored.length; at++) {
                rows.indices[start + at] = vector instanceof SparseVector sparse ? sparse.indices()[at] : at;
            }
            rows.offsets[++row] = start + stored.length;
        }
        return rows;
    }

    /** A copy of these rows. */
    SparseRows select(int[] rows) {
        int[] starts = new int[rows.length + 1];
        for (int at = 0; at < rows.length; at++) {
            starts[at + 1] = starts[at] + offsets[rows[at] + 1] - offsets[rows[at]];
        }
        SparseRows chosen = new SparseRows(starts, new int[starts[rows.length]], new double[starts[rows.length]]);
        for (int at = 0; at < rows.length; at++) {
            System.arraycopy(indices, offsets[rows[at]], chosen.indices, starts[at], starts[at + 1] - starts[at]);
            System.arraycopy(values, offsets[rows[at]], chosen.values, starts[at], starts[at + 1] - starts[at]);
        }
        return chosen;
    }

    SvmRows forEngine() {
        return SvmRows.sparse(offsets, indices, values, 0);
    }
}
