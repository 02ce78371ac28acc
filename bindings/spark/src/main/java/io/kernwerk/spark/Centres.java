package io.kernwerk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Cluster centres of {@code dim} coordinates, one after another. */
@DefaultSerializer(JavaSerializer.class)
record Centres(float[] values, int dim) implements BatchPredictor.Source {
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

    @Override
    public NearestCentre open() {
        return new NearestCentre(this);
    }
}
