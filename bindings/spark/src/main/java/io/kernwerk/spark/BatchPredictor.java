package io.kernwerk.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;

/** A model in native memory, for the length of one task. */
interface BatchPredictor extends AutoCloseable {
    /** The values that a vector takes up in a batch. */
    int valuesIn(Vector vector);

    /** A value of the prediction column for each vector. */
    List<?> predict(List<Vector> vectors);

    @Override
    void close();

    /** A model in the form in which it travels to the executors. */
    interface Source extends Serializable {
        /** Is called in a task. */
        BatchPredictor open();
    }
}
