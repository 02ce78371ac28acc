package io.kernwerk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.kernwerk.ClusterDistance;
import io.kernwerk.KMeans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** Predicts each vector's nearest centre, and if asked the indices of its nearest {@code count} and their distances. */
@DefaultSerializer(JavaSerializer.class)
record NearestCentres(Centres centres, ClusterDistance distance, int count, boolean withIndices, boolean withDistances)
        implements BatchPredictor, BatchPredictor.Source {
    @Override
    public NearestCentres open() {
        return this;
    }

    @Override
    public int valueCount(Vector vector) {
        return centres.dim();
    }

    @Override
    public List<Row> predict(List<Vector> vectors) {
        KMeans.Neighbours found = centres.nearest(PointBlock.flatten(vectors, centres.dim()), distance, count);
        int[] labels = found.labels();
        float[] distances = found.distances();

        List<Row> rows = new ArrayList<>();
        for (int start = 0; start < labels.length; start += count) {
            List<Object> columns = new ArrayList<>(List.of(labels[start]));
            if (withIndices) {
                columns.add(Arrays.copyOfRange(labels, start, start + count));
            }
            if (withDistances) {
                columns.add(Arrays.copyOfRange(distances, start, start + count));
            }
            rows.add(RowFactory.create(columns.toArray()));
        }
        return rows;
    }

    @Override
    public void close() {}
}
