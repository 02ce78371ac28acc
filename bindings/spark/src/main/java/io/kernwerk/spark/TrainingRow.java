package io.kernwerk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import org.apache.spark.ml.linalg.Vector;

/** A checked row to train on. */
@DefaultSerializer(JavaSerializer.class)
record TrainingRow(Vector features, double label, double weight) implements Serializable {}
