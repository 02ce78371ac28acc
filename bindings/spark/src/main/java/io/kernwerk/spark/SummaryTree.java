package io.kernwerk.spark;

import io.kernwerk.ClusterDistance;
import io.kernwerk.Clusterer;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** Finds centres in one pass: each partition is summarised, and the summaries are merged in a tree. */
record SummaryTree(int dim, int k, long seed, int summarySize, ClusterDistance distance) implements Serializable {
    Centres centresOf(JavaRDD<PointBlock> blocks) {
        JavaRDD<byte[]> leaves =
                blocks.mapPartitions(partition -> List.of(summarise(partition)).iterator());
        float[] centres = Jobs.mergeInTree(leaves, 1, SummaryTree::merge)
                .map(SummaryTree::solve)
                .collect()
                .get(0);
        if (centres.length == 0) {
            throw TrainingData.noWeightedRows();
        }
        return new Centres(centres, dim);
    }

    private byte[] summarise(Iterator<PointBlock> blocks) {
        Clusterer.Options options = new Clusterer.Options(dim, k)
                .withSeed(seed)
                .withSummarySize(summarySize)
                .withDistance(distance);
        try (Clusterer clusterer = new Clusterer(options, KernwerkTask.runOptions())) {
            blocks.forEachRemaining(block -> clusterer.push(block.points(), block.weights()));
            return clusterer.save();
        }
    }

    private static byte[] merge(List<byte[]> summaries) {
        try (Clusterer clusterer = Clusterer.load(summaries.get(0), KernwerkTask.runOptions())) {
            summaries.subList(1, summaries.size()).forEach(clusterer::merge);
            return clusterer.save();
        }
    }

    private static float[] solve(byte[] summary) {
        try (Clusterer clusterer = Clusterer.load(summary, KernwerkTask.runOptions())) {
            return clusterer.clustering().centres();
        }
    }
}
