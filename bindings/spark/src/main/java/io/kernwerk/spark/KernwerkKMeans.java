package io.kernwerk.spark;

import io.kernwerk.ClusterDistance;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.DoubleArrayArrayParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.StorageLevel;

/**
 * K-means clustering. Each partition is summarised, the summaries are merged in a tree, and the centres of the merged
 * summary are refined by Lloyd's steps over all rows.
 *
 * <pre>{@code
 * Dataset<Row> clustered = new KernwerkKMeans().setK(100).fit(points).transform(points);
 * }</pre>
 */
public final class KernwerkKMeans extends KernwerkEstimator<KernwerkKMeans, KernwerkKMeansModel> {
    private static final long serialVersionUID = 1L;

    private final IntParam k;
    private final IntParam summarySize;
    private final IntParam maxIter;
    private final DoubleParam tol;
    private final Param<String> distanceMeasure;
    private final DoubleArrayArrayParam initialCenters;

    /** Makes an estimator with a random identifier. */
    public KernwerkKMeans() {
        this(Identifiable.randomUID("kernwerkKMeans"));
    }

    /** Makes an estimator with this identifier. */
    public KernwerkKMeans(String uid) {
        super(uid);
        k = new IntParam(uid, "k", "the number of centres", ParamValidators.gtEq(1));
        summarySize = new IntParam(uid, "summarySize", "a summary's cells, or 0 to go by k", ParamValidators.gtEq(0));
        maxIter = new IntParam(uid, "maxIter", "the most of Lloyd's steps", ParamValidators.gtEq(0));
        tol = new DoubleParam(uid, "tol", "the share of the cost that a step must save", ParamValidators.gtEq(0));
        distanceMeasure = DistanceMeasure.newParam(uid);
        initialCenters = new DoubleArrayArrayParam(this, "initialCenters", "k centres to start from");
        setDefault(distanceMeasure, DistanceMeasure.DEFAULT);
        setDefault(k, 2);
        setDefault(summarySize, 0);
        setDefault(maxIter, 20);
        setDefault(tol, 1e-4);
    }

    /** Returns a reader of saved estimators. */
    public static MLReader<KernwerkKMeans> read() {
        return StageFiles.reader(KernwerkKMeans.class, stored -> new KernwerkKMeans(stored.uid()));
    }

    /** Reads a saved estimator. */
    public static KernwerkKMeans load(String path) {
        return read().load(path);
    }

    /** The number of centres. There are fewer only if there are fewer distinct points. The default is 2. */
    public IntParam k() {
        return k;
    }

    /** Returns the value of {@link #k()}. */
    public int getK() {
        return (int) getOrDefault(k);
    }

    /** Sets {@link #k()}. */
    public KernwerkKMeans setK(int value) {
        return with(k, value);
    }

    /** The number of cells in a summary, at least 4 k. The default, 0, means 16 for each centre, and at least 512. */
    public IntParam summarySize() {
        return summarySize;
    }

    /** Returns the value of {@link #summarySize()}. */
    public int getSummarySize() {
        return (int) getOrDefault(summarySize);
    }

    /** Sets {@link #summarySize()}. */
    public KernwerkKMeans setSummarySize(int value) {
        return with(summarySize, value);
    }

    /** The maximum number of Lloyd's steps. With 0 the centres are the summary's. The default is 20. */
    public IntParam maxIter() {
        return maxIter;
    }

    /** Returns the value of {@link #maxIter()}. */
    public int getMaxIter() {
        return (int) getOrDefault(maxIter);
    }

    /** Sets {@link #maxIter()}. */
    public KernwerkKMeans setMaxIter(int value) {
        return with(maxIter, value);
    }

    /** The share of the cost that moving the centres must save for another step. The default is 0.0001. */
    public DoubleParam tol() {
        return tol;
    }

    /** Returns the value of {@link #tol()}. */
    public double getTol() {
        return (double) getOrDefault(tol);
    }

    /** Sets {@link #tol()}. */
    public KernwerkKMeans setTol(double value) {
        return with(tol, value);
    }

    /** "euclidean", the default, or "cosine" for spherical k-means. A distance is then 1 less the cosine. */
    public Param<String> distanceMeasure() {
        return distanceMeasure;
    }

    /** Returns the value of {@link #distanceMeasure()}. */
    public String getDistanceMeasure() {
        return getOrDefault(distanceMeasure);
    }

    /** Sets {@link #distanceMeasure()}. */
    public KernwerkKMeans setDistanceMeasure(String value) {
        return with(distanceMeasure, value);
    }

    /** If it is set, Lloyd's steps start from these k centres, which keep their order, and no summary is made. */
    public DoubleArrayArrayParam initialCenters() {
        return initialCenters;
    }

    /** Sets {@link #initialCenters()}. */
    public KernwerkKMeans setInitialCenters(Vector[] centres) {
        return with(initialCenters, Arrays.stream(centres).map(Vector::toArray).toArray(double[][]::new));
    }

    @Override
    KernwerkKMeansModel train(Dataset<?> dataset) {
        TrainingData data = TrainingData.of(dataset, getFeaturesCol(), TrainingData.NO_COLUMN, getWeightCol());
        int dim = data.featureCount();
        JavaRDD<PointBlock> blocks = data.rows()
                .mapPartitions(rows -> new Batches<>(rows, row -> dim, batch -> List.of(PointBlock.of(batch, dim))))
                .persist(StorageLevel.MEMORY_AND_DISK());
        try {
            ClusterDistance distance = DistanceMeasure.parse(getDistanceMeasure());
            Centres centres = isSet(initialCenters)
                    ? startingCentres(dim)
                    : new SummaryTree(dim, getK(), getSeed(), getSummarySize(), distance).centresOf(blocks);
            for (int steps = 0; ; steps++) {
                LloydPass pass = LloydPass.over(blocks, centres, distance);
                if (!pass.hasWeight()) {
                    throw TrainingData.noWeightedRows();
                }
                LloydPass.Step step = pass.step(centres);
                if (steps == getMaxIter() || step.saving() <= getTol() * pass.cost()) {
                    return new KernwerkKMeansModel(uid(), centres, pass.cost(), steps);
                }
                centres = step.centres();
            }
        } finally {
            blocks.unpersist(false);
        }
    }

    private Centres startingCentres(int dim) {
        List<Vector> centres =
                Arrays.stream(getOrDefault(initialCenters)).map(Vectors::dense).toList();
        if (centres.size() != getK() || centres.stream().anyMatch(centre -> centre.size() != dim)) {
            throw new IllegalArgumentException("initialCenters must be k = " + getK() + " vectors of size " + dim);
        }
        return new Centres(PointBlock.flatten(centres, dim), dim);
    }

    @Override
    DataType predictionType() {
        return DataTypes.IntegerType;
    }

    @Override
    KernwerkKMeans self() {
        return this;
    }
}
