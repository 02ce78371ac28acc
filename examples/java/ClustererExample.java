import io.kernwerk.Clusterer;
import io.kernwerk.RunOptions;

/** Pushes batches of readings, and lets the clusterer find how many kinds there are. */
final class ClustererExample {
    private ClustererExample() {}

    static String run(RunOptions run) {
        try (Clusterer clusterer = new Clusterer(new Clusterer.Options(2, 2).upTo(10), run)) {
            for (int batch = 0; batch < 100; batch++) {
                float[] points = new float[2 * 1000];
                for (int row = 0; row < 1000; row++) {
                    points[2 * row] = row % 7 * 50f + row % 5;
                    points[2 * row + 1] = batch / 25f;
                }
                clusterer.push(points);
            }
            return clusterer.clustering().k() + " kinds among " + clusterer.rows() + " points";
        }
    }
}
