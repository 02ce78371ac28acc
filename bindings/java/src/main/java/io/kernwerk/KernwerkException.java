package io.kernwerk;

import java.util.concurrent.CancellationException;

/**
 * A failed job. A bad argument is an {@link IllegalArgumentException} instead, and a cancelled job a
 * {@link CancellationException}.
 */
public final class KernwerkException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int INVALID_ARGUMENT = 1;
    private static final int CANCELLED = 7;

    /** The kinds of failure. Later releases may add more. */
    public enum Kind {
        /** A file or a stored object is malformed. */
        INVALID_DATA(2),
        /** Reading or writing failed. */
        IO(3),
        /** The job does not fit in host memory, device memory or the caller's cap. */
        OUT_OF_MEMORY(4),
        /** A GPU was asked for and none can be used. */
        NO_DEVICE(5),
        /** The GPU or its driver failed. */
        DEVICE(6),
        /** The job passes a documented limit. */
        LIMIT(8),
        /** A fault in Kernwerk itself. */
        INTERNAL(9);

        private final int status;

        Kind(int status) {
            this.status = status;
        }
    }

    private final Kind kind;

    private KernwerkException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    KernwerkException(Kind kind, String message, Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** Returns what went wrong. */
    public Kind kind() {
        return kind;
    }

    /** Called by the native library, with a kw_status. */
    static RuntimeException forStatus(int status, String message) {
        if (status == INVALID_ARGUMENT) {
            return new IllegalArgumentException(message);
        }
        if (status == CANCELLED) {
            return new CancellationException(message);
        }
        for (Kind kind : Kind.values()) {
            if (kind.status == status) {
                return new KernwerkException(kind, message);
            }
        }
        return new KernwerkException(Kind.INTERNAL, message);
    }
}
