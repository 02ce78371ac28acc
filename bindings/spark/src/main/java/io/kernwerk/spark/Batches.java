package io.kernwerk.spark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Cuts a partition into batches of bounded size, and hands out what each batch turns into. */
final class Batches<T, R> implements Iterator<R> {
    private static final int MOST_ROWS = 1 << 14;
    private static final long MOST_VALUES = 1 << 22;

    private final Iterator<T> rows;
    private final ToIntFunction<T> valuesIn;
    private final Function<List<T>, List<R>> convert;
    private Iterator<R> ready = Collections.emptyIterator();

    Batches(Iterator<T> rows, ToIntFunction<T> valuesIn, Function<List<T>, List<R>> convert) {
        this.rows = rows;
        this.valuesIn = valuesIn;
        this.convert = convert;
    }

    @Override
    public boolean hasNext() {
        while (!ready.hasNext() && rows.hasNext()) {
            List<T> batch = new ArrayList<>();
            for (long values = 0; values < MOST_VALUES && batch.size() < MOST_ROWS && rows.hasNext(); ) {
                T row = rows.next();
                batch.add(row);
                values += valuesIn.applyAsInt(row);
            }
            ready = convert.apply(batch).iterator();
        }
        return ready.hasNext();
    }

    @Override
    public R next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.next();
    }
}
