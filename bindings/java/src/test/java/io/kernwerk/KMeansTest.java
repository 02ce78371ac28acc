package io.kernwerk;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

class KMeansTest {
    /** (3, 0), (0, -2) and (5, 0). */
    private static final ClusterRows HALVES =
            ClusterRows.ofFloat16(new short[] {0x4200, 0, 0, (short) 0xC000, 0x4500, 0}, 2);

    @OnBothBackends
    void fitsWeightedPoints(Backend backend) {
        KMeans.Options options =
                new KMeans.Options(2).withSeed(1).withRestarts(2).withTolerance(0);
        ClusterRows points = ClusterRows.of(new float[] {0, 4, 100}, 1);
        KMeans.Fit fit = KMeans.fit(points, new double[] {3, 1, 1}, options, backend.run());
        backend.assertRan();
        assertArrayEquals(new float[] {1, 100}, fit.clustering().centres());
        assertArrayEquals(new int[] {0, 0, 1}, fit.labels());
        assertEquals(12, fit.clustering().cost());
        assertThrows(IllegalArgumentException.class, () -> KMeans.fit(points, options.withTolerance(Double.NaN)));
        assertThrows(IllegalArgumentException.class, () -> KMeans.fit(ClusterRows.of(null, 1), options));
    }

    @OnBothBackends
    void startsFromGivenCentresUnderCosine(Backend backend) {
        KMeans.Options options =
                new KMeans.Options(2).withDistance(ClusterDistance.COSINE).withMaxIterations(1);
        ClusterRows start = ClusterRows.of(new float[] {-1, -9, 9, 1}, 2);
        KMeans.Fit fit = KMeans.fit(HALVES, null, options.withStart(start), backend.run());
        assertArrayEquals(new float[] {0, -1, 1, 0}, fit.clustering().centres());
        assertEquals(1, fit.iterations());

        KMeans.Options narrow = options.withStart(ClusterRows.of(new float[] {1, 2}, 1));
        String message = assertThrows(IllegalArgumentException.class, () -> KMeans.fit(HALVES, narrow))
                .getMessage();
        assertTrue(message.contains("1 columns, but the rows have 2"), message);
    }

    @OnBothBackends
    void findsTheNearestFew(Backend backend) {
        ClusterRows point = ClusterRows.of(new float[] {6, 0}, 2);
        KMeans.Neighbours found = KMeans.nearest(point, HALVES, ClusterDistance.EUCLIDEAN, 2, backend.run());
        backend.assertRan();
        assertArrayEquals(new int[] {2, 0}, found.labels());
        assertArrayEquals(new float[] {1, 9}, found.distances());
    }

    @OnBothBackends
    void aStreamTakesHalvesUnderCosineAndForgets(Backend backend) {
        Clusterer.Options options =
                new Clusterer.Options(2, 2).withDistance(ClusterDistance.COSINE).withHalfLife(1);
        try (Clusterer clusterer = new Clusterer(options, backend.run())) {
            clusterer.pushRows(HALVES, null);
            assertArrayEquals(new float[] {1, 0, 0, -1}, clusterer.clustering().centres());
            assertArrayEquals(new double[] {1.25, 0.5}, clusterer.clustering().weights());
        }
    }
}
