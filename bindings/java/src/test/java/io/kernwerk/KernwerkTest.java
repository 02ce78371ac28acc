package io.kernwerk;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class KernwerkTest {
    @Test
    void thereIsAGpuOrAReason() {
        assertNotEquals(Kernwerk.gpus().isEmpty(), Kernwerk.whyNoGpu().isEmpty());
        assertTrue(Kernwerk.gpus().stream().allMatch(gpu -> !gpu.name().isEmpty() && gpu.memoryBytes() > 0));
    }
}
