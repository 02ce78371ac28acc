import io.kernwerk.Clusterer;
import io.kernwerk.CudaEngine;
import io.kernwerk.NQueens;
import io.kernwerk.StreamCluster;
import java.util.Arrays;

/** What {@link ManyLoaders} deploys. It uses all that outlives a call: threads, handles, a hook, and pgain's points. */
public final class Application {
    private Application() {}

    public static void run(int deployment) {
        CudaEngine.init();
        CudaEngine.stop();
        expect(73712, NQueens.of(13).count());
        try (Clusterer clusterer = new Clusterer(new Clusterer.Options(1, 2))) {
            clusterer.push(new float[] {0, 1, 10, 11});
            expect(1, clusterer.clustering().cost());
        }
        // Each deployment has other points, so those of an earlier one would give another saving.
        expect(2 * deployment * deployment - 1, savingOfSecondCentre(deployment));
    }

    /** Two of three points lie {@code distance} from the only centre, and a centre costs 1. */
    private static float savingOfSecondCentre(int distance) {
        StreamCluster.Points points = new StreamCluster.Points(new float[] {0, distance, distance}, 1);
        Arrays.fill(points.cost, 1, 3, distance * distance);
        boolean[] isCentre = {true, false, false};
        return StreamCluster.pgain(1, points, 1, new long[] {1}, 3, isCentre, new int[3], new boolean[3], false, null);
    }

    private static void expect(double expected, double found) {
        if (found != expected) {
            throw new AssertionError("expected " + expected + ", but found " + found);
        }
    }
}
