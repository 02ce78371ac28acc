package io.kernwerk;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableTest {
    private static final String FRUIT =
            "grams;colour;fruit\n" + "5,5;red;cherry\n150;green;Äpfel\n;red;cherry\n170;green;Äpfel\n".repeat(5);
    private static final String NEW_FRUIT = "colour,grams\ngreen,160\nblack,4\n";

    private static Table table(String text, TableOptions options) {
        return Table.fromBytes(text.getBytes(StandardCharsets.UTF_8), options);
    }

    @OnBothBackends
    void aTableGoesToATunedModelAndNamedPredictions(Backend backend) {
        RunOptions run = backend.run();
        SvmPipeline pipeline = SvmPipeline.defaults().withBalanced(true);
        try (Table fruit =
                        table(FRUIT, TableOptions.defaults().withLabel("fruit").withSeparator(';'));
                Table fresh = table(NEW_FRUIT, TableOptions.defaults())) {
            assertEquals(List.of("grams", "colour", "fruit"), fruit.names());
            assertEquals(20, fruit.size());
            SvmGrid grid = SvmGrid.of(new double[] {4}, new double[0]);
            SvmPipeline.Tuned tuned = pipeline.tune(fruit, SvmParams.defaults(), grid, 0, ReportMetric.F1, run);
            assertEquals(4, tuned.params().c());
            assertArrayEquals(new long[] {0, 10}, tuned.report().confusion(1));

            try (SvmModel model = pipeline.train(fruit, tuned.params(), run);
                    SvmEvaluator evaluator = new SvmEvaluator(model, run)) {
                assertEquals(List.of("cherry", "Äpfel"), model.classNames());
                assertEquals(1, model.report(fruit, run).value(ReportMetric.AUC));
                SvmEncoded encoded = model.encode(fresh, run);
                assertTrue(encoded.warnings().toString().contains("1 in colour"));
                assertArrayEquals(new double[] {1, 0}, evaluator.predict(encoded.rows()));
            }
        }
    }

    @OnBothBackends
    void aClassifierKeepsItsBinsAndParameters(Backend backend) {
        LazyClassifier.Params params =
                LazyClassifier.Params.defaults().withMaxItems(2).withScore(LazyClassifier.Score.SUM);
        try (Table fruit = table(FRUIT, TableOptions.defaults());
                Table fresh = table(NEW_FRUIT, TableOptions.defaults());
                LazyClassifier made = LazyClassifier.fromTable(fruit, false, backend.run());
                LazyClassifier loaded = LazyClassifier.load(made.save(params), backend.run())) {
            assertEquals(2, loaded.savedParams().maxItems());
            assertEquals(made.bin(fresh), loaded.bin(fresh));
            int first = loaded.predict(loaded.bin(fresh), params).classes()[0];
            assertEquals("Äpfel", loaded.classNames().get(first));
            assertEquals(1, loaded.report(fruit, params).value(ReportMetric.ACCURACY));
        }
    }

    @Test
    void aScalingIsSavedAndApplied(@TempDir Path folder) {
        SvmRows rows = SvmRows.dense(new double[] {2, 4, 6}, 1).withLabels(10, 20, 50);
        try (SvmScaling fitted = SvmScaling.fit(rows, -1, 1, 0, 1)) {
            fitted.save(folder.resolve("range"));
        }
        try (SvmScaling loaded = SvmScaling.load(folder.resolve("range"))) {
            assertArrayEquals(new double[] {0, 0.25, 1}, loaded.apply(rows).labels());
        }
        assertThrows(IllegalArgumentException.class, () -> SvmScaling.fit(rows, 1, 0));
    }
}
