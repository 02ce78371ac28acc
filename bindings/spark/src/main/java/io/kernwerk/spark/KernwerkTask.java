package io.kernwerk.spark;

import io.kernwerk.RunOptions;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/** Runs Kernwerk's engines within what Spark gives a task. */
public final class KernwerkTask {
    private KernwerkTask() {}

    /**
     * Returns the run of the calling task: on the first GPU that Spark assigned it or else on the CPU, with
     * spark.task.cpus threads, and cancelled when the task is killed. An assigned GPU that cannot be used is an error.
     */
    public static RunOptions runOptions() {
        TaskContext task = TaskContext.get();
        if (task == null) {
            throw new IllegalStateException("this thread is not running a Spark task");
        }
        // Spark does not interrupt the thread of a killed task unless the job asks for that.
        return RunOptions.on(deviceOf(task.resourcesJMap().get("gpu")))
                .withThreads(task.cpus())
                .withProgress((fraction, secondsLeft) -> !task.isInterrupted());
    }

    static String deviceOf(ResourceInformation gpus) {
        if (gpus == null || gpus.addresses().length == 0) {
            return "cpu";
        }
        String address = gpus.addresses()[0];
        if (!address.matches("[0-9]+")) {
            throw new IllegalArgumentException(
                    "Spark assigned the GPU address \"" + address + "\", but the discovery script must give indices");
        }
        return "cuda:" + address;
    }
}
