package io.kernwerk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.kernwerk.ClusterDistance;
import io.kernwerk.ClusterRows;
import io.kernwerk.KMeans;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Cluster centres of {@code dim} coordinates, one after another. */
@DefaultSerializer(JavaSerializer.class)
record Centres(float[] values, int dim) implements Serializable {
    static Centres fromBytes(byte[] bytes, int dim) {
        float[] values = new float[bytes.length / Float.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
        return new Centres(values, dim);
    }

    byte[] toBytes() {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(values);
        return bytes.array();
    }

    int count() {
        return values.length / dim;
    }

    /** The nearest {@code count} for each of {@code points}, found on the task's device. Only a task may call this. */
    KMeans.Neighbours nearest(float[] points, ClusterDistance distance, int count) {
        ClusterRows rows = ClusterRows.of(points, dim);
        return KMeans.nearest(rows, ClusterRows.of(values, dim), distance, count, KernwerkTask.runOptions());
    }
}
