package io.kernwerk.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.kernwerk.NQueens;
import io.kernwerk.SvmParams;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It comes late, since new executors are slow at first. */
@Order(Order.DEFAULT + 1)
class ExecutorLossTest {
    private final SparkSession spark = Cluster.spark();

    @TempDir
    Path folder;

    @Test
    void clusteringGivesTheSameBits() {
        Table table = Table.clouds(20_000, 8, 30, 0.15);
        Dataset<Row> frame = table.frame(spark, 10);
        KernwerkKMeans kMeans = new KernwerkKMeans().setK(20).setMaxIter(1);
        KernwerkKMeansModel calm = kMeans.fit(frame);
        // By the last partition, the executor is likely to hold cached points and summaries that are not merged yet.
        KernwerkKMeansModel shaken = losingAnExecutor(9, () -> kMeans.fit(frame));
        assertArrayEquals(calm.clusterCenters(), shaken.clusterCenters());
        assertEquals(calm.trainingCost(), shaken.trainingCost());
        double expected = OneMachine.clusteringCost(table.points(), null, 20);
        assertEquals(expected, shaken.trainingCost(), 0.02 * expected);
    }

    @Test
    void classPairsGiveOneMachinesModel() {
        Table table = Table.clouds(1500, 6, 6, 0.3);
        KernwerkSvmModel model = losingAnExecutor(8, () -> new KernwerkSvc().fit(table.frame(spark, 2)));
        SvmTest.assertSameModel(table.svmRows(), SvmParams.defaults(), model);
    }

    @Test
    void eachShardCountsOnce() {
        long count = losingAnExecutor(6, () -> KernwerkNQueens.count(spark, 14, 12));
        assertEquals(NQueens.of(14).count(OneMachine.CPU), count);
    }

    private <T> T losingAnExecutor(int partition, Supplier<T> job) {
        Path marker = folder.resolve("killed");
        Events events = new Events(spark);
        spark.sparkContext().setLocalProperty(TaskHooks.KILL, partition + " " + marker);
        try {
            T result = job.get();
            Cluster.await(() -> !Files.exists(marker) || !events.lostExecutors.isEmpty());
            events.finish();
            List<String> diedInTask = events.taskEnds.stream()
                    .filter(task -> task.reason() instanceof ExecutorLostFailure)
                    .map(task -> task.taskInfo().executorId())
                    .distinct()
                    .toList();
            assertEquals(1, diedInTask.size());
            assertEquals(diedInTask, List.copyOf(events.lostExecutors));
            return result;
        } finally {
            spark.sparkContext().setLocalProperty(TaskHooks.KILL, null);
        }
    }
}
