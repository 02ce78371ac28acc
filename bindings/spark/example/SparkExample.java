import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.cos;
import static org.apache.spark.sql.functions.sin;

import io.kernwerk.spark.KernwerkKMeans;
import io.kernwerk.spark.KernwerkNQueens;
import io.kernwerk.spark.KernwerkSvc;
import io.kernwerk.spark.KernwerkSvr;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Clusters points on three rings, learns each point's ring and radius, and counts queens. Run it by spark-submit. */
public final class SparkExample {
    private SparkExample() {}

    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().appName("Kernwerk example").getOrCreate();
        Dataset<Row> points = spark.range(0, 900, 1, 2)
                .withColumn("ring", col("id").mod(3).plus(1))
                .withColumn("x", cos(col("id")).multiply(col("ring")))
                .withColumn("y", sin(col("id")).multiply(col("ring")));

        Pipeline pipeline = new Pipeline().setStages(new PipelineStage[] {
            new VectorAssembler().setInputCols(new String[] {"x", "y"}).setOutputCol("features"),
            new KernwerkKMeans().setK(6).setPredictionCol("cluster"),
            new KernwerkSvc().setLabelCol("ring").setCostGrid(1, 10).setGammaGrid(0.1, 1),
            new KernwerkSvr().setLabelCol("ring").setPredictionCol("radius"),
        });
        PipelineModel model = pipeline.fit(points.where("id < 600"));

        Dataset<Row> unseen = model.transform(points.where("id >= 600"));
        unseen.select("x", "y", "cluster", "ring", "prediction", "radius").show(5);
        System.out.println(unseen.where("prediction = ring").count() + " of 300 unseen points get their ring");
        System.out.println("12 queens have " + KernwerkNQueens.count(spark, 12, 8) + " solutions");
        spark.stop();
    }
}
