package io.kernwerk;

import java.util.List;

/** The outcome of {@link SvmModel#encode}. */
public final class SvmEncoded {
    private final SvmRows rows;
    private final List<String> warnings;

    /** Called by the native library. */
    private SvmEncoded(SvmRows rows, byte[] warnings) {
        this.rows = rows;
        this.warnings = NativeTexts.split(warnings);
    }

    /** Returns the rows, for an evaluator. They have labels if the table has their column, with NaN for a missing one. */
    public SvmRows rows() {
        return rows;
    }

    /** Returns how the columns were matched, and how many categories training did not see. */
    public List<String> warnings() {
        return warnings;
    }
}
