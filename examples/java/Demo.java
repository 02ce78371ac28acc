import io.kernwerk.Kernwerk;
import io.kernwerk.RunOptions;
import java.util.function.Function;

/** Runs each engine's example, and shows which device ran it and how long it took. */
public final class Demo {
    private Demo() {}

    public static void main(String[] arguments) {
        show("N-Queens", NQueensExample::run);
        show("Stream", ClusterExample::streamcluster);
        show("Clusterer", ClustererExample::run);
        show("SVM", SvmExample::run);
        show("Field", Ants::run);
        show("Rules", LacExample::run);
        show("Blocks", BlocksExample::run);
    }

    private static void show(String engine, Function<RunOptions, String> example) {
        // Under "auto", jobs as small as these would stay on the CPU.
        boolean chooseGpu = !Kernwerk.gpus().isEmpty() && System.getenv("KERNWERK_DEVICE") == null;
        RunOptions run = chooseGpu ? RunOptions.on("cuda") : RunOptions.defaults();
        long start = System.nanoTime();
        String result = example.apply(run);
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf("  %-10s %-7s %7.3f s  %s%n", engine, Kernwerk.lastDevice(), seconds, result);
    }
}
