package io.kernwerk.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.kernwerk.ClusterDistance;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class KMeansTest {
    private final SparkSession spark = Cluster.spark();

    @Test
    void weightedCostIsWithinTwoPercentOfOneMachine() {
        Table table = Table.clouds(40_000, 8, 30, 0.15);
        Dataset<Row> frame = table.frame(spark, 2);
        KernwerkKMeansModel model =
                new KernwerkKMeans().setK(20).setWeightCol("weight").fit(frame);
        double expected = OneMachine.clusteringCost(table.points(), table.weights(), 20);
        assertEquals(expected, model.trainingCost(), 0.02 * expected);

        Vector[] centres = model.clusterCenters();
        double[] assigned = Table.predictions(model.transform(frame));
        double cost = 0;
        for (int row = 0; row < assigned.length; row++) {
            double least = OneMachine.leastSquaredDistance(table.points()[row], centres);
            assertEquals(least, Vectors.sqdist(Vectors.dense(table.points()[row]), centres[(int) assigned[row]]), 1e-5);
            cost += table.weights()[row] * least;
        }
        assertEquals(cost, model.trainingCost(), 1e-6 * cost);
        assertTrue(spark.sparkContext().getPersistentRDDs().isEmpty());
    }

    @Test
    void partitionsThatEachHoldOtherClustersMergeInATree() {
        Table mixed = Table.clouds(30_000, 8, 30, 0.15);
        double[][] sorted = IntStream.range(0, 30_000)
                .boxed()
                .sorted((left, right) -> Double.compare(mixed.labels()[left], mixed.labels()[right]))
                .map(row -> mixed.points()[row])
                .toArray(double[][]::new);
        Dataset<Row> frame = new Table(sorted, mixed.labels(), mixed.weights()).frame(spark, 10);
        Events events = new Events(spark);
        KernwerkKMeansModel rough = new KernwerkKMeans().setK(20).setMaxIter(0).fit(frame);
        events.finish();
        assertEquals(List.of(1, 10, 2, 1, 10, 2), events.stageSizes, "the first row, the summaries, and the cost");
        double expected = OneMachine.clusteringCost(sorted, null, 20);
        assertEquals(expected, rough.trainingCost(), 0.02 * expected);

        KernwerkKMeansModel refined =
                new KernwerkKMeans().setK(20).setMaxIter(2).setTol(0).fit(frame);
        assertEquals(2, refined.numIter());
        assertTrue(refined.trainingCost() < rough.trainingCost());
    }

    @Test
    void fewDistinctPointsGiveFewCentresDespiteEmptyPartitions() {
        double[][] points = {{1, 2}, {5, 0}, {1, 2}};
        Dataset<Row> frame = new Table(points, new double[3], new double[3]).frame(spark, 5);
        KernwerkKMeansModel model = new KernwerkKMeans().setK(4).fit(frame);
        assertEquals(List.of(Vectors.dense(1, 2), Vectors.dense(5, 0)), Arrays.asList(model.clusterCenters()));
        assertEquals(0, model.trainingCost());
        assertArrayEquals(new double[] {0, 1, 0}, Table.predictions(model.transform(frame)));
    }

    @Test
    void cosineClustersDirectionsAndGivesTheNearestFew() {
        double[][] points = {{30, 40}, {0, -2}, {4, 3}, {0, -900}};
        Dataset<Row> frame = new Table(points, new double[4], new double[4]).frame(spark, 2);
        KernwerkKMeansModel model =
                new KernwerkKMeans().setDistanceMeasure("cosine").fit(frame);
        assertEquals(2 - 1.4 * Math.sqrt(2), model.trainingCost(), 1e-6);

        model.setNumNearest(2).setNearestCol("nearest").setDistancesCol("distances");
        Row last = model.transform(frame)
                .select("prediction", "nearest", "distances")
                .collectAsList()
                .get(3);
        assertEquals(List.of(last.getInt(0), 1 - last.getInt(0)), last.getList(1));
        assertEquals(0, last.<Float>getList(2).get(0));
        assertEquals(1 + Math.sqrt(0.5), last.<Float>getList(2).get(1), 1e-6);
        assertThrows(
                IllegalArgumentException.class, () -> model.setNumNearest(3).transform(frame));
    }

    @Test
    void startingCentresKeepTheirOrderAndEmptyOnesAreRefilled() {
        double[][] points = {{0}, {1}, {10}, {11}, {50}};
        Dataset<Row> frame = new Table(points, new double[5], new double[5]).frame(spark, 2);
        Vector[] start = {Vectors.dense(49), Vectors.dense(1e6), Vectors.dense(0)};
        KernwerkKMeans estimator = new KernwerkKMeans().setK(3).setInitialCenters(start);
        Vector[] expected = {Vectors.dense(50), Vectors.dense(10.5), Vectors.dense(0.5)};
        assertArrayEquals(expected, estimator.fit(frame).clusterCenters());
        assertThrows(IllegalArgumentException.class, () -> estimator.setK(2).fit(frame));
    }

    @Test
    void centresThatCoincideKeepTheIndicesOfTheOthers() {
        Centres centres = new Centres(new float[] {7, 7, 3, 9}, 1);
        int[] nearest = Jobs.numbers(spark, 1, 1)
                .map(only -> centres.nearest(new float[] {10, 0, 6}, ClusterDistance.EUCLIDEAN, 1)
                        .labels())
                .first();
        assertArrayEquals(new int[] {3, 2, 0}, nearest);
    }

    @Test
    void theTreeKeepsTheOrderOfThePartitions() {
        List<String> words = IntStream.range(0, 19).mapToObj(Integer::toString).toList();
        assertEquals(
                List.of(String.join(" ", words)),
                Jobs.mergeInTree(Jobs.context(spark).parallelize(words, 19), 1, parts -> String.join(" ", parts))
                        .collect());
    }
}
