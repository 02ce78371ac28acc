package io.kernwerk.spark;

import io.kernwerk.ClusterDistance;
import java.util.Locale;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;

/** The parameter distanceMeasure, which k-means and its model share. Its names are those of Spark's own KMeans. */
final class DistanceMeasure {
    static final String DEFAULT = "euclidean";

    private DistanceMeasure() {}

    static Param<String> newParam(String uid) {
        String[] names = {DEFAULT, "cosine"};
        return new Param<>(uid, "distanceMeasure", "euclidean or cosine", ParamValidators.inArray(names));
    }

    static ClusterDistance parse(String name) {
        return ClusterDistance.valueOf(name.toUpperCase(Locale.ROOT));
    }
}
