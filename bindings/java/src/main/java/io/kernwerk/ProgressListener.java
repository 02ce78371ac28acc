package io.kernwerk;

/** Hears how far a job has come, on the thread that started it. */
@FunctionalInterface
public interface ProgressListener {
    /**
     * Called now and then. An exception from here ends the job and reaches its caller.
     *
     * @param fraction the estimated share of the work that is done, from 0 to 1
     * @param secondsLeft an estimate, negative until there is one
     * @return false to cancel the job
     */
    boolean onProgress(double fraction, double secondsLeft);
}
