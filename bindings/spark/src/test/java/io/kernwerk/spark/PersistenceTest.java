package io.kernwerk.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PersistenceTest {
    /** The fixtures were trained on these. */
    static final Table CORNERS = new Table(
            new double[][] {{0, 0}, {0, 1}, {8, 0}, {8, 1}, {0, 8}, {0, 9}},
            new double[] {3, 3, 5, 5, 7, 7},
            new double[6]);

    private final SparkSession spark = Cluster.spark();

    @TempDir
    Path folder;

    static String fixture(String name) {
        return Path.of(System.getProperty("fixtures"), name).toString();
    }

    @Test
    void filesOfVersionOneOpen() {
        Dataset<Row> frame = CORNERS.frame(spark, 1);
        KernwerkKMeansModel kMeans = KernwerkKMeansModel.load(fixture("kmeans-1"));
        assertArrayEquals(
                new Vector[] {Vectors.dense(0, 0.5), Vectors.dense(8, 0.5), Vectors.dense(0, 8.5)},
                kMeans.clusterCenters());
        assertEquals(1.5, kMeans.trainingCost());

        KernwerkSvmModel svm = KernwerkSvmModel.load(fixture("svm-1"));
        assertArrayEquals(CORNERS.labels(), Table.predictions(svm.transform(frame)));
        assertEquals(List.of(new SvmGridPoint(1, 0.5, 1), new SvmGridPoint(2, 0.5, 1)), svm.gridPoints());
        assertEquals(1, svm.cost());

        KernwerkSvr svr = KernwerkSvr.load(fixture("svr-estimator-1"));
        assertEquals(0.25, svr.getEpsilon());
        assertArrayEquals(new double[] {0.5, 2}, svr.getGammaGrid());
        assertFalse(svr.isSet(svr.cost()));
    }

    @Test
    void filesOfVersionTwoKeepTheDistanceAndTheStart() throws IOException {
        KernwerkKMeansModel model = KernwerkKMeansModel.load(fixture("kmeans-2"));
        assertArrayEquals(new Vector[] {Vectors.dense(1, 0), Vectors.dense(0, 1)}, model.clusterCenters());
        assertEquals("cosine", model.getDistanceMeasure());
        Dataset<Row> frame = new Table(new double[][] {{1, 2}}, new double[1], new double[1]).frame(spark, 1);
        assertEquals(
                List.of(1, 0), model.transform(frame).select("nearest").first().getList(0));

        Path path = folder.resolve("stage");
        new KernwerkKMeans().setInitialCenters(model.clusterCenters()).save(path.toString());
        assertTrue(Files.readString(path.resolve("metadata/part-00000")).contains("\"version\":2"));
        KernwerkKMeans loaded = KernwerkKMeans.load(path.toString());
        assertArrayEquals(new double[][] {{1, 0}, {0, 1}}, loaded.getOrDefault(loaded.initialCenters()));
    }

    @Test
    void savingOverAFolderMustBeAskedFor() throws IOException {
        String path = folder.resolve("stage").toString();
        new KernwerkKMeans().setK(3).save(path);
        Cluster.assertRefused("already exists", () -> new KernwerkKMeans().save(path));
        new KernwerkKMeans().setK(4).setSeed(Long.MIN_VALUE).write().overwrite().save(path);
        assertEquals(4, KernwerkKMeans.load(path).getK());
        assertEquals(Long.MIN_VALUE, KernwerkKMeans.load(path).getSeed());
    }

    @Test
    void newerDamagedAndOtherFilesAreRefused() throws IOException {
        Path original = Path.of(fixture("svm-1"));
        String metadata = Files.readString(original.resolve("metadata/part-00000"));
        Path copy = Files.createDirectory(folder.resolve("metadata")).resolve("part-00000");
        Files.writeString(copy, metadata.replace("\"version\":1", "\"version\":3"));
        Cluster.assertRefused("format version 3", () -> KernwerkSvmModel.load(folder.toString()));

        Files.writeString(copy, metadata);
        Files.writeString(
                Files.createDirectory(folder.resolve("data")).resolve("model"),
                Files.readString(original.resolve("data/model")).substring(0, 100));
        Cluster.assertRefused("cut short", () -> KernwerkSvmModel.load(folder.toString()));
        Cluster.assertRefused("not a io.kernwerk.spark.KernwerkSvc", () -> KernwerkSvc.load(original.toString()));
        Cluster.assertRefused(
                "does not exist", () -> KernwerkSvc.load(folder.resolve("none").toString()));
    }
}
