package io.kernwerk.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The centres that {@link KernwerkKMeans} found. Its prediction is the index of a row's nearest centre. */
public final class KernwerkKMeansModel extends KernwerkModel<KernwerkKMeansModel> {
    private static final long serialVersionUID = 1L;

    private final Centres centres;
    private final double trainingCost;
    private final int numIter;
    private final Param<String> distanceMeasure;
    private final IntParam numNearest;
    private final Param<String> nearestCol;
    private final Param<String> distancesCol;

    KernwerkKMeansModel(String uid, Centres centres, double trainingCost, int numIter) {
        super(uid, centres.dim());
        this.centres = centres;
        this.trainingCost = trainingCost;
        this.numIter = numIter;
        distanceMeasure = DistanceMeasure.newParam(uid);
        numNearest = new IntParam(uid, "numNearest", "the centres in nearestCol", ParamValidators.gtEq(1));
        nearestCol = new Param<>(uid, "nearestCol", "the column of the nearest centres, or empty for none");
        distancesCol = new Param<>(uid, "distancesCol", "the column of their distances, or empty for none");
        setDefault(distanceMeasure, DistanceMeasure.DEFAULT);
        setDefault(numNearest, 1);
        setDefault(nearestCol, "");
        setDefault(distancesCol, "");
    }

    /** Returns a reader of saved models. */
    public static MLReader<KernwerkKMeansModel> read() {
        return StageFiles.reader(KernwerkKMeansModel.class, stored -> {
            JsonNode attributes = stored.attributes();
            int numFeatures = attributes.required("numFeatures").asInt();
            Centres centres = Centres.fromBytes(stored.data(), numFeatures);
            double trainingCost = attributes.required("trainingCost").asDouble();
            int numIter = attributes.required("numIter").asInt();
            return new KernwerkKMeansModel(stored.uid(), centres, trainingCost, numIter);
        });
    }

    /** Reads a saved model. */
    public static KernwerkKMeansModel load(String path) {
        return read().load(path);
    }

    /** Returns the centres. */
    public Vector[] clusterCenters() {
        Vector[] vectors = new Vector[centres.count()];
        for (int centre = 0; centre < vectors.length; centre++) {
            int start = centre * centres.dim();
            double[] coordinates = new double[centres.dim()];
            Arrays.setAll(coordinates, axis -> centres.values()[start + axis]);
            vectors[centre] = Vectors.dense(coordinates);
        }
        return vectors;
    }

    /** Returns the weighted sum of the distances from the training rows to their nearest centres. */
    public double trainingCost() {
        return trainingCost;
    }

    /** Returns the number of Lloyd's steps that were made. */
    public int numIter() {
        return numIter;
    }

    /** The distance that the centres were found under. */
    public Param<String> distanceMeasure() {
        return distanceMeasure;
    }

    /** Returns the value of {@link #distanceMeasure()}. */
    public String getDistanceMeasure() {
        return getOrDefault(distanceMeasure);
    }

    /** The length of the arrays in {@link #nearestCol()} and {@link #distancesCol()}, at most 256. The default is 1. */
    public IntParam numNearest() {
        return numNearest;
    }

    /** Sets {@link #numNearest()}. */
    public KernwerkKMeansModel setNumNearest(int value) {
        set(numNearest, value);
        return this;
    }

    /** A column to add, with the indices of each row's nearest centres, nearest first. By default there is none. */
    public Param<String> nearestCol() {
        return nearestCol;
    }

    /** Sets {@link #nearestCol()}. */
    public KernwerkKMeansModel setNearestCol(String value) {
        return with(nearestCol, value);
    }

    /** A column to add, with the distances to them: squared, or 1 less the cosine. By default there is none. */
    public Param<String> distancesCol() {
        return distancesCol;
    }

    /** Sets {@link #distancesCol()}. */
    public KernwerkKMeansModel setDistancesCol(String value) {
        return with(distancesCol, value);
    }

    @Override
    public StructType transformSchema(StructType schema) {
        int count = (int) getOrDefault(numNearest);
        if (count > centres.count()) {
            throw new IllegalArgumentException(
                    "numNearest is " + count + ", but there are " + centres.count() + " centres");
        }
        StructType withIndices = withArrays(super.transformSchema(schema), nearestCol, DataTypes.IntegerType);
        return withArrays(withIndices, distancesCol, DataTypes.FloatType);
    }

    private StructType withArrays(StructType schema, Param<String> column, DataType element) {
        String name = getOrDefault(column);
        if (Arrays.stream(schema.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
            throw Columns.error(name, "exists already; set " + column.name() + " to another name");
        }
        return name.isEmpty() ? schema : schema.add(name, DataTypes.createArrayType(element, false), false);
    }

    @Override
    public MLWriter write() {
        ObjectNode attributes = StageFiles.newAttributes()
                .put("numFeatures", numFeatures())
                .put("trainingCost", trainingCost)
                .put("numIter", numIter);
        return StageFiles.writer(this, attributes, centres.toBytes());
    }

    @Override
    BatchPredictor.Source source(int addedColumns) {
        boolean withIndices = !getOrDefault(nearestCol).isEmpty();
        boolean withDistances = !getOrDefault(distancesCol).isEmpty();
        int count = withIndices || withDistances ? (int) getOrDefault(numNearest) : 1;
        return new NearestCentres(
                centres, DistanceMeasure.parse(getDistanceMeasure()), count, withIndices, withDistances);
    }

    @Override
    DataType predictionType() {
        return DataTypes.IntegerType;
    }

    @Override
    KernwerkKMeansModel copyWithoutParams() {
        return new KernwerkKMeansModel(uid(), centres, trainingCost, numIter);
    }

    @Override
    KernwerkKMeansModel self() {
        return this;
    }
}
