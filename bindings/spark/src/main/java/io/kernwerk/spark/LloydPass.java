package io.kernwerk.spark;

import io.kernwerk.ClusterDistance;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * One pass over the points: the cost of given centres, and where Lloyd's step would move them. Under cosine, points
 * and centres count as unit vectors.
 */
final class LloydPass implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ClusterDistance distance;
    private final Members[] clusters;

    /** What the points of one centre add up to. */
    private static final class Members implements Serializable {
        private static final long serialVersionUID = 1L;

        double weight;
        /** The weighted sums of the offsets from the centre, and of their squares. */
        final double[] offsets;

        double squares;
        /** The point that costs the most, which an empty cluster may take. */
        double[] costliest;

        double greatestCost;

        Members(int dim) {
            offsets = new double[dim];
        }

        void add(double[] point, double pointWeight, double[] centre) {
            double squaredDistance = 0;
            for (int axis = 0; axis < point.length; axis++) {
                double offset = point[axis] - centre[axis];
                offsets[axis] += pointWeight * offset;
                squaredDistance += offset * offset;
            }
            weight += pointWeight;
            squares += pointWeight * squaredDistance;
            offer(point, pointWeight * squaredDistance);
        }

        void add(Members later) {
            Arrays.setAll(offsets, axis -> offsets[axis] + later.offsets[axis]);
            weight += later.weight;
            squares += later.squares;
            offer(later.costliest, later.greatestCost);
        }

        private void offer(double[] point, double cost) {
            if (cost > greatestCost) {
                costliest = point;
                greatestCost = cost;
            }
        }
    }

    private LloydPass(Centres centres, ClusterDistance distance) {
        this.distance = distance;
        clusters = new Members[centres.count()];
        Arrays.setAll(clusters, centre -> new Members(centres.dim()));
    }

    static LloydPass over(JavaRDD<PointBlock> blocks, Centres centres, ClusterDistance distance) {
        Broadcast<Centres> shared =
                JavaSparkContext.fromSparkContext(blocks.context()).broadcast(centres);
        try {
            JavaRDD<LloydPass> parts = blocks.mapPartitions(part ->
                    List.of(overPartition(part, shared.value(), distance)).iterator());
            return sum(Jobs.mergeInTree(parts, Jobs.FAN_IN, LloydPass::sum).collect());
        } finally {
            shared.destroy();
        }
    }

    double cost() {
        return inUnitsOfCost(
                Arrays.stream(clusters).mapToDouble(cluster -> cluster.squares).sum());
    }

    boolean hasWeight() {
        return Arrays.stream(clusters).anyMatch(cluster -> cluster.weight > 0);
    }

    /** Where a step would move some centres, and what that is worth: the cost that it saves at the least. */
    record Step(Centres centres, double saving) {}

    /** Moves each centre to the mean of its points. Those without points move to other clusters' costliest points. */
    Step step(Centres centres) {
        Iterator<Members> donors = Arrays.stream(clusters)
                .filter(cluster -> cluster.greatestCost > 0)
                .sorted(Comparator.comparingDouble(cluster -> -cluster.greatestCost))
                .iterator();
        float[] moved = new float[centres.values().length];
        double savingByMeans = 0;
        boolean refills = false;
        for (int index = 0; index < clusters.length; index++) {
            Members cluster = clusters[index];
            double[] centre = vector(centres.values(), index, centres.dim());
            double[] target = centre;
            if (cluster.weight > 0) {
                target = meanOf(cluster, centre);
                savingByMeans += savingAt(target, cluster, centre);
            } else if (donors.hasNext()) {
                target = donors.next().costliest;
                refills = true;
            }
            for (int axis = 0; axis < target.length; axis++) {
                moved[index * target.length + axis] = (float) target[axis];
            }
        }
        // A refill is always worth its step.
        double saving = refills ? Double.POSITIVE_INFINITY : inUnitsOfCost(savingByMeans);
        return new Step(new Centres(moved, centres.dim()), saving);
    }

    private double[] meanOf(Members cluster, double[] centre) {
        double[] mean = new double[centre.length];
        Arrays.setAll(mean, axis -> centre[axis] + cluster.offsets[axis] / cluster.weight);
        return distance == ClusterDistance.COSINE && !normalise(mean) ? centre : mean;
    }

    private static double savingAt(double[] target, Members cluster, double[] centre) {
        double saving = 0;
        for (int axis = 0; axis < centre.length; axis++) {
            double shift = target[axis] - centre[axis];
            saving += shift * (2 * cluster.offsets[axis] - cluster.weight * shift);
        }
        return saving;
    }

    private double inUnitsOfCost(double squares) {
        return distance == ClusterDistance.COSINE ? squares / 2 : squares;
    }

    private double[] vector(float[] values, int row, int dim) {
        double[] vector = new double[dim];
        Arrays.setAll(vector, axis -> values[row * dim + axis]);
        if (distance == ClusterDistance.COSINE) {
            normalise(vector);
        }
        return vector;
    }

    /** Scales a vector to length 1, or returns false if it is zero. */
    private static boolean normalise(double[] vector) {
        double squares = 0;
        for (double value : vector) {
            squares += value * value;
        }
        double length = Math.sqrt(squares);
        if (length > 0) {
            Arrays.setAll(vector, axis -> vector[axis] / length);
        }
        return length > 0;
    }

    private static LloydPass overPartition(Iterator<PointBlock> blocks, Centres centres, ClusterDistance distance) {
        LloydPass pass = new LloydPass(centres, distance);
        int dim = centres.dim();
        double[][] vectors = IntStream.range(0, centres.count())
                .mapToObj(index -> pass.vector(centres.values(), index, dim))
                .toArray(double[][]::new);
        blocks.forEachRemaining(block -> {
            int[] nearest = centres.nearest(block.points(), distance, 1).labels();
            for (int row = 0; row < nearest.length; row++) {
                double[] point = pass.vector(block.points(), row, dim);
                pass.clusters[nearest[row]].add(point, block.weights()[row], vectors[nearest[row]]);
            }
        });
        return pass;
    }

    private static LloydPass sum(List<LloydPass> parts) {
        LloydPass total = parts.get(0);
        for (LloydPass part : parts.subList(1, parts.size())) {
            for (int index = 0; index < total.clusters.length; index++) {
                total.clusters[index].add(part.clusters[index]);
            }
        }
        return total;
    }
}
