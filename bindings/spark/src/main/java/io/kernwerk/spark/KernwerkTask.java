package io.kernwerk.spark;

import io.kernwerk.GpuInfo;
import io.kernwerk.Kernwerk;
import io.kernwerk.RunOptions;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/** Runs Kernwerk's engines within what Spark gives a task. */
public final class KernwerkTask {
    private static final long NO_LIMIT = 0;

    private KernwerkTask() {}

    /**
     * Returns the run of the calling task: on the first GPU that Spark assigned it or else on the CPU, with
     * spark.task.cpus threads, and cancelled when the task is killed. An assigned GPU that cannot be used is an error.
     * If spark.task.resource.gpu.amount is below 1, the run is capped at that share of the GPU's memory.
     */
    public static RunOptions runOptions() {
        TaskContext task = TaskContext.get();
        if (task == null) {
            throw new IllegalStateException("this thread is not running a Spark task");
        }
        String device = deviceOf(task.resourcesJMap().get("gpu"));
        // Spark does not interrupt the thread of a killed task unless the job asks for that.
        return RunOptions.on(device)
                .withMemoryLimit(memoryLimitOn(device))
                .withThreads(task.cpus())
                .withProgress((fraction, secondsLeft) -> !task.isInterrupted());
    }

    private static long memoryLimitOn(String device) {
        // A task is told its GPU's address, but not its share.
        double share = SparkEnv.get().conf().getDouble("spark.task.resource.gpu.amount", 1);
        if (device.equals("cpu") || share <= 0 || share >= 1) {
            return NO_LIMIT;
        }
        for (GpuInfo gpu : Kernwerk.gpus()) {
            if (device.equals("cuda:" + gpu.index())) {
                return (long) (gpu.memoryBytes() * share);
            }
        }
        // The job will say why it cannot use this GPU.
        return NO_LIMIT;
    }

    static String deviceOf(ResourceInformation gpus) {
        if (gpus == null || gpus.addresses().length == 0) {
            return "cpu";
        }
        String address = gpus.addresses()[0];
        if (!address.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException(
                    "Spark assigned the GPU address \"" + address + "\", but the discovery script must give indices");
        }
        return "cuda:" + Integer.parseInt(address);
    }
}
