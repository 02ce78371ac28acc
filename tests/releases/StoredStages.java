import io.kernwerk.spark.KernwerkKMeans;
import io.kernwerk.spark.KernwerkKMeansModel;
import io.kernwerk.spark.KernwerkSvc;
import io.kernwerk.spark.KernwerkSvmModel;
import io.kernwerk.spark.KernwerkSvr;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.classification.LinearSVC;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** StoredStages write|read FOLDER: prints what a saved pipeline and its model hold, after writing them if told to. */
public final class StoredStages {
    private StoredStages() {}

    public static void main(String[] arguments) throws IOException {
        SparkSession spark = SparkSession.builder().appName("stored stages").getOrCreate();
        Dataset<Row> points = spark.range(0, 30, 1, 1).selectExpr(
                "id", "id % 3 as three", "int(id % 3 = 0) as label", "id % 3 * 5 + id / 100 as x", "id % 5 / 10 as y");
        String pipelinePath = arguments[1] + "/pipeline";
        String modelPath = arguments[1] + "/model";
        if (arguments[0].equals("write")) {
            Pipeline pipeline = everyKindOfStage();
            pipeline.save(pipelinePath);
            pipeline.fit(points).save(modelPath);
        }

        Pipeline pipeline = Pipeline.load(pipelinePath);
        System.out.println(pipeline.transformSchema(points.schema()).catalogString());
        Arrays.stream(pipeline.getStages()).forEach(StoredStages::describe);

        PipelineModel model = PipelineModel.load(modelPath);
        Arrays.stream(model.stages()).forEach(StoredStages::describe);
        Dataset<Row> predicted = model.transform(points);
        System.out.println(predicted.schema().catalogString());
        predicted.selectExpr("id", "cluster", "prediction", "ofThree", "round(estimate, 2)").collectAsList()
                .forEach(System.out::println);
        spark.stop();
    }

    /** Spark's own classifier comes last, and needs the name rawPrediction to be free. */
    private static Pipeline everyKindOfStage() {
        return new Pipeline().setStages(new PipelineStage[] {
            new VectorAssembler().setInputCols(new String[] {"x", "y"}).setOutputCol("features"),
            new KernwerkKMeans().setK(3).setSeed(5).setPredictionCol("cluster"),
            new KernwerkSvc().setCostGrid(1, 10).setNumFolds(2),
            new KernwerkSvc().setKernel("exp_chi2").setGamma(0.5).setLabelCol("three").setPredictionCol("ofThree"),
            new KernwerkSvr().setEpsilon(0.25).setLabelCol("x").setPredictionCol("estimate"),
            new LinearSVC().setMaxIter(1).setPredictionCol("linear"),
        });
    }

    private static void describe(PipelineStage stage) {
        System.out.println(stage.getClass().getName() + " " + stage.uid());
        for (Param<?> listed : stage.params()) {
            Param<Object> param = stage.getParam(listed.name());
            if (stage.isSet(param)) {
                System.out.println("  " + param.name() + " " + param.jsonEncode(stage.getOrDefault(param)));
            }
        }
        if (stage instanceof KernwerkKMeansModel kMeans) {
            System.out.printf("  centres %s, cost %s, %d steps%n",
                    Arrays.toString(kMeans.clusterCenters()), kMeans.trainingCost(), kMeans.numIter());
        }
        if (stage instanceof KernwerkSvmModel svm) {
            System.out.printf("  cost %s, gamma %s, %d features, grid %s%n",
                    svm.cost(), svm.gamma(), svm.numFeatures(), svm.gridPoints());
        }
    }
}
