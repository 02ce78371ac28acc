package io.kernwerk.spark;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/** What the scheduler reports between the making of this object and {@link #finish}. */
final class Events extends SparkListener {
    final List<Integer> stageSizes = new CopyOnWriteArrayList<>();
    final List<SparkListenerTaskEnd> taskEnds = new CopyOnWriteArrayList<>();
    final Set<String> lostExecutors = ConcurrentHashMap.newKeySet();

    private final SparkSession spark;
    private final String fence = UUID.randomUUID().toString();
    private volatile int fencesPassed;

    Events(SparkSession spark) {
        this.spark = spark;
        spark.sparkContext().addSparkListener(this);
        passFence();
    }

    void finish() {
        passFence();
        spark.sparkContext().removeSparkListener(this);
    }

    @Override
    public void onJobStart(SparkListenerJobStart job) {
        if (job.properties().containsKey(fence)) {
            fencesPassed++;
        }
    }

    @Override
    public void onStageSubmitted(SparkListenerStageSubmitted stage) {
        if (fencesPassed == 1 && !stage.properties().containsKey(fence)) {
            stageSizes.add(stage.stageInfo().numTasks());
        }
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
        if (fencesPassed == 1) {
            taskEnds.add(task);
        }
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved executor) {
        lostExecutors.add(executor.executorId());
    }

    /** Events arrive late but in order, so a job without tasks marks a point among them. */
    private void passFence() {
        int before = fencesPassed;
        SparkContext context = spark.sparkContext();
        context.setLocalProperty(fence, "");
        Jobs.context(spark).emptyRDD().count();
        context.setLocalProperty(fence, null);
        Cluster.await(() -> fencesPassed > before);
    }
}
