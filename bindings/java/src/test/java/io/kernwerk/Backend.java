package io.kernwerk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** The back end that a case runs on. Asking for the GPU's options skips the case if there is no GPU. */
enum Backend {
    CPU("cpu"),
    CUDA("cuda:0");

    final String device;

    Backend(String device) {
        this.device = device;
    }

    RunOptions run() {
        assumeTrue(this == CPU || gpuExpected(), Kernwerk::whyNoGpu);
        return RunOptions.on(device);
    }

    /** Fails unless this thread's last job ran here. */
    void assertRan() {
        assertEquals(device, Kernwerk.lastDevice());
    }

    /** The back end of the original GPU entry points. A JVM cannot change KERNWERK_DEVICE, so a run tests only one. */
    static Backend ofOriginals() {
        return gpuExpected() && !"cpu".equals(System.getenv("KERNWERK_DEVICE")) ? CUDA : CPU;
    }

    private static boolean gpuExpected() {
        return !Kernwerk.gpus().isEmpty() || "1".equals(System.getenv("KERNWERK_REQUIRE_GPU"));
    }
}
