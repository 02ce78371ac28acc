import io.kernwerk.NQueens;
import io.kernwerk.RunOptions;

/** Counts the ways to place 16 queens. */
final class NQueensExample {
    private NQueensExample() {}

    static String run(RunOptions run) {
        return NQueens.of(16).count(run) + " ways to place 16 queens";
    }
}
