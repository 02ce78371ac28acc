package io.kernwerk;

import java.util.function.Consumer;

/**
 * How to read a table. What is not set is guessed. Instances are immutable.
 *
 * <p>A column goes by its name, or by its number from 1. A list of columns has commas between them, and may have ranges
 * such as 2-5.
 */
public final class TableOptions {
    private static final int YES = 1;
    private static final int NO = 2;

    // The native library reads these by name, and guesses for null or 0. They change only in a fresh copy.
    private String label;
    private String columns;
    private String ignoredColumns;
    private String textColumns;
    private String numberColumns;
    private String missing;
    private int separator;
    private int decimalMark;
    private int header;
    private int quotes;
    private int skipLines;
    private boolean keepRows;

    private TableOptions() {}

    /** Returns options that guess everything. */
    public static TableOptions defaults() {
        return new TableOptions();
    }

    /** Returns a copy that says the column to learn: the class, or the number of a regression. */
    public TableOptions withLabel(String label) {
        return with(copy -> copy.label = label);
    }

    /** Returns a copy that says the list of the only columns to use as features. */
    public TableOptions withColumns(String columns) {
        return with(copy -> copy.columns = columns);
    }

    /** Returns a copy that says the list of the columns to leave out. */
    public TableOptions withIgnoredColumns(String ignoredColumns) {
        return with(copy -> copy.ignoredColumns = ignoredColumns);
    }

    /** Returns a copy that says the list of the columns that hold categories, even where those look like numbers. */
    public TableOptions withTextColumns(String textColumns) {
        return with(copy -> copy.textColumns = textColumns);
    }

    /** Returns a copy that says the list of the columns that must hold numbers. */
    public TableOptions withNumberColumns(String numberColumns) {
        return with(copy -> copy.numberColumns = numberColumns);
    }

    /** Returns a copy that says one more way to write that a value is missing. */
    public TableOptions withMissing(String missing) {
        return with(copy -> copy.missing = missing);
    }

    /** Returns a copy that says what separates the fields. A blank stands for any run of blanks and tabs. */
    public TableOptions withSeparator(char separator) {
        return with(copy -> copy.separator = separator);
    }

    /** Returns a copy that says the decimal mark, a point or a comma. */
    public TableOptions withDecimalMark(char decimalMark) {
        return with(copy -> copy.decimalMark = decimalMark);
    }

    /** Returns a copy that says whether the first row names the columns. */
    public TableOptions withHeader(boolean header) {
        return with(copy -> copy.header = header ? YES : NO);
    }

    /** Returns a copy that says whether double quotes enclose fields. */
    public TableOptions withQuotes(boolean quotes) {
        return with(copy -> copy.quotes = quotes ? YES : NO);
    }

    /** Returns a copy that says the number of lines above the table. */
    public TableOptions withSkipLines(int skipLines) {
        return with(copy -> copy.skipLines = skipLines);
    }

    /** Returns a copy that says whether to keep the rows that look like a comment, a title, a total or a footnote. */
    public TableOptions withKeepRows(boolean keepRows) {
        return with(copy -> copy.keepRows = keepRows);
    }

    private TableOptions with(Consumer<TableOptions> change) {
        TableOptions copy = new TableOptions();
        copy.label = label;
        copy.columns = columns;
        copy.ignoredColumns = ignoredColumns;
        copy.textColumns = textColumns;
        copy.numberColumns = numberColumns;
        copy.missing = missing;
        copy.separator = separator;
        copy.decimalMark = decimalMark;
        copy.header = header;
        copy.quotes = quotes;
        copy.skipLines = skipLines;
        copy.keepRows = keepRows;
        change.accept(copy);
        return copy;
    }
}
