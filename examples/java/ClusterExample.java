import io.kernwerk.PointStream;
import io.kernwerk.RunOptions;
import io.kernwerk.StreamCluster;

/** Clusters a stream that the program makes up as it is read. */
final class ClusterExample {
    private static final int ROWS = 100_000;
    private static final int DIM = 16;

    private ClusterExample() {}

    /** Twelve blobs, each on an axis of its own. */
    private static final class Blobs implements PointStream {
        private int made;
        private int noise = 1;

        @Override
        public int read(float[] dest, int dim, int num) {
            int count = Math.min(num, ROWS - made);
            for (int index = 0; index < count * dim; index++) {
                noise = noise * 1664525 + 1013904223;
                dest[index] = (float) (noise >>> 8) / (1 << 24) + ((made + index / dim) % 12 == index % dim ? 10 : 0);
            }
            made += count;
            return count;
        }

        @Override
        public boolean atEnd() {
            return made == ROWS;
        }
    }

    static String streamcluster(RunOptions run) {
        var centres = StreamCluster.cluster(new Blobs(), new StreamCluster.Options(10, 20, DIM, 25_000, 1000), run);
        return centres.count() + " centres for " + ROWS + " points";
    }
}
