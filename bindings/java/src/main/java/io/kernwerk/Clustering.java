package io.kernwerk;

/** Centres, and what each stands for. */
public final class Clustering {
    private final float[] centres;
    private final double[] weights;
    private final long[] representatives;
    private final double cost;

    /** Called by the native library. */
    Clustering(float[] centres, double[] weights, long[] representatives, double cost) {
        this.centres = centres;
        this.weights = weights;
        this.representatives = representatives;
        this.cost = cost;
    }

    /**
     * Returns the number of centres. It is below the minimum that was asked for only if there are fewer distinct
     * points.
     */
    public int k() {
        return weights.length;
    }

    /** Returns the centres' coordinates, one centre after another. */
    public float[] centres() {
        return centres.clone();
    }

    /** Returns the weight of each centre's points. */
    public double[] weights() {
        return weights.clone();
    }

    /** Returns for each centre a row, from 0, that lies near it. */
    public long[] representatives() {
        return representatives.clone();
    }

    /** Returns the weighted sum of the distances. In a stream it is an upper bound until the centres are refined. */
    public double cost() {
        return cost;
    }
}
