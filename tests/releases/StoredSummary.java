import io.kernwerk.Clusterer;
import io.kernwerk.Clustering;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** StoredSummary write|read FILE: prints what a clusterer's summary holds, after writing it if told to. */
public final class StoredSummary {
    private static final int DIM = 2;
    private static final int BLOBS = 4;

    private StoredSummary() {}

    public static void main(String[] arguments) throws IOException {
        Path file = Path.of(arguments[1]);
        if (arguments[0].equals("write")) {
            // There are more rows than cells, so that the summary has had to merge some.
            try (Clusterer clusterer = new Clusterer(new Clusterer.Options(DIM, BLOBS).withSeed(7).withSummarySize(256))) {
                clusterer.push(blobs(20_000));
                Files.write(file, clusterer.save());
            }
        }
        byte[] saved = Files.readAllBytes(file);
        try (Clusterer clusterer = Clusterer.load(saved)) {
            describe("loaded", clusterer);
            clusterer.push(blobs(400));
            describe("fed", clusterer);
            clusterer.merge(saved);
            describe("merged", clusterer);
        }
    }

    /** The blobs lie so far apart that any release must find them. */
    private static float[] blobs(int rows) {
        float[] points = new float[rows * DIM];
        for (int row = 0; row < rows; row++) {
            points[DIM * row] = 1000 * (row % BLOBS) + row % 37;
            points[DIM * row + 1] = row % 41;
        }
        return points;
    }

    private static void describe(String state, Clusterer clusterer) {
        Clustering found = clusterer.clustering();
        float[] centres = found.centres();
        Object[] fromLeftToRight = IntStream.range(0, found.k()).boxed()
                .sorted(Comparator.comparing(centre -> centres[DIM * centre]))
                .map(centre -> String.format(Locale.ROOT, "%.0f rows at %.2f %.2f",
                        found.weights()[centre], centres[DIM * centre], centres[DIM * centre + 1]))
                .toArray();
        System.out.printf(Locale.ROOT, "%s: %d rows, cost %.4g, centres %s%n",
                state, clusterer.rows(), found.cost(), Arrays.toString(fromLeftToRight));
    }
}
