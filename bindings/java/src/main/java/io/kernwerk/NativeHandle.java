package io.kernwerk;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/** Owns a native value, and frees it once it is closed or unreachable and no call is using it. */
final class NativeHandle {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Users users;
    private final Cleaner.Cleanable closer;

    NativeHandle(long address) {
        users = new Users(address);
        closer = CLEANER.register(this, users::close);
    }

    /** The address for one native call, to be followed by {@link #release} in a finally block. Makes no garbage. */
    long acquire() {
        try {
            return users.enter();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    void release() {
        users.leave();
    }

    <T> T call(LongFunction<T> body) {
        long address = acquire();
        try {
            return body.apply(address);
        } finally {
            release();
        }
    }

    void run(LongConsumer body) {
        call(address -> {
            body.accept(address);
            return null;
        });
    }

    void close() {
        closer.clean();
    }

    private static native void free(long address);

    /** Apart from the handle, since a cleaning action may not refer to the object that it cleans. */
    private static final class Users {
        private static final int CLOSED = Integer.MIN_VALUE;

        private final long address;
        /** The calls in progress, plus the sign bit once closed. */
        private final AtomicInteger state = new AtomicInteger();

        Users(long address) {
            this.address = address;
        }

        long enter() {
            if (state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) < 0) {
                throw new IllegalStateException("this object is closed");
            }
            return address;
        }

        void leave() {
            if (state.decrementAndGet() == CLOSED) {
                free(address);
            }
        }

        /** The cleaner calls this at most once. */
        void close() {
            if (state.addAndGet(CLOSED) == CLOSED) {
                free(address);
            }
        }
    }
}
