package io.kernwerk.spark;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.function.Executable;

/** The tests' application on the cluster that spark.sh starts. */
final class Cluster {
    private static SparkSession session;
    private static Map<String, String> settings;

    private Cluster() {}

    /** The application that asks for no GPU. */
    static SparkSession spark() {
        return spark(Map.of());
    }

    /** An application with these settings. Starting one takes seconds, so it stays until others are asked for. */
    static SparkSession spark(Map<String, String> wanted) {
        if (!wanted.equals(settings)) {
            if (session != null) {
                session.stop();
            }
            SparkSession.Builder builder = SparkSession.builder().config("spark.plugins", TaskHooks.class.getName());
            wanted.forEach(builder::config);
            session = builder.getOrCreate();
            settings = wanted;
        }
        return session;
    }

    /** Waits for a condition. The tests' own time limit ends a wait in vain. */
    static void await(BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                Thread.sleep(20);
            }
        } catch (InterruptedException cause) {
            throw new AssertionError("gave up waiting", cause);
        }
    }

    /** Returns the cause of a failure, in the driver or in a task. */
    static Throwable rootCause(Executable action) {
        Throwable thrown = assertThrows(Exception.class, action);
        return Stream.iterate(thrown, cause -> cause != null, Throwable::getCause)
                .reduce(thrown, (outer, inner) -> inner);
    }

    static void assertRefused(String text, Executable action) {
        Throwable cause = rootCause(action);
        assertTrue(cause.getMessage().contains(text), () -> "expected \"" + text + "\" in " + cause);
    }
}
