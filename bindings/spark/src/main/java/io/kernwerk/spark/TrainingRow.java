package io.kernwerk.spark;

import java.io.Serializable;
import org.apache.spark.ml.linalg.Vector;

/** A checked row to train on. */
record TrainingRow(Vector features, double label, double weight) implements Serializable {}
