import io.kernwerk.SvmEvaluator;
import io.kernwerk.SvmModel;
import io.kernwerk.SvmRow;
import io.kernwerk.SvmRows;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Latency MODEL ROWS: the mean time to predict one row. */
public final class Latency {
    private Latency() {}

    public static void main(String[] arguments) {
        SvmRows all = SvmRows.read(Path.of(arguments[1]));
        SvmRow[] rows = IntStream.range(0, all.size()).mapToObj(all::row).toArray(SvmRow[]::new);
        try (SvmModel model = SvmModel.load(Path.of(arguments[0])); SvmEvaluator evaluator = new SvmEvaluator(model)) {
            for (String round : new String[] {"warming up", "warm"}) {
                long start = System.nanoTime();
                int calls = 0;
                while (System.nanoTime() - start < 1e9) {
                    evaluator.predict(rows[calls++ % rows.length]);
                }
                System.out.printf("Java, %s: %.2f us a row%n", round, 1e6 / calls);
            }
        }
    }
}
