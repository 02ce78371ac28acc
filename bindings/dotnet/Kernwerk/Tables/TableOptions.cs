namespace Kernwerk;

/// <summary>
/// How to read a table. What is not set is guessed. A column goes by its name, or by its number from 1. A list of columns
/// has commas between them, and may have ranges such as 2-5.
/// </summary>
public sealed class TableOptions
{
    /// <summary>The column to learn: the class, or the number of a regression.</summary>
    public string? Label { get; set; }

    /// <summary>The list of the only columns to use as features.</summary>
    public string? Columns { get; set; }

    /// <summary>The list of the columns to leave out.</summary>
    public string? IgnoredColumns { get; set; }

    /// <summary>The list of the columns that hold categories, even where those look like numbers.</summary>
    public string? TextColumns { get; set; }

    /// <summary>The list of the columns that must hold numbers.</summary>
    public string? NumberColumns { get; set; }

    /// <summary>One more way to write that a value is missing.</summary>
    public string? Missing { get; set; }

    /// <summary>What separates the fields. A blank stands for any run of blanks and tabs.</summary>
    public char? Separator { get; set; }

    /// <summary>The decimal mark, a point or a comma.</summary>
    public char? DecimalMark { get; set; }

    /// <summary>Whether the first row names the columns.</summary>
    public bool? Header { get; set; }

    /// <summary>Whether double quotes enclose fields.</summary>
    public bool? Quotes { get; set; }

    /// <summary>The number of lines above the table.</summary>
    public int SkipLines { get; set; }

    /// <summary>Whether to keep the rows that look like a comment, a title, a total or a footnote.</summary>
    public bool KeepRows { get; set; }

    internal unsafe kw_table_options ToNative(Pins pins) =>
        new()
        {
            size = (nuint)sizeof(kw_table_options),
            label = pins.Hold(CString.EncodeOptional(Label, nameof(Label))),
            use_columns = pins.Hold(CString.EncodeOptional(Columns, nameof(Columns))),
            ignored_columns = pins.Hold(CString.EncodeOptional(IgnoredColumns, nameof(IgnoredColumns))),
            text_columns = pins.Hold(CString.EncodeOptional(TextColumns, nameof(TextColumns))),
            number_columns = pins.Hold(CString.EncodeOptional(NumberColumns, nameof(NumberColumns))),
            missing = pins.Hold(CString.EncodeOptional(Missing, nameof(Missing))),
            separator = Separator ?? 0,
            decimal_mark = DecimalMark ?? 0,
            header = Answer(Header),
            quotes = Answer(Quotes),
            skip_lines = Argument.Unsigned(SkipLines, nameof(SkipLines)),
            keep_rows = KeepRows ? 1u : 0u,
        };

    private static int Answer(bool? answer) =>
        answer switch
        {
            true => Native.KW_YES,
            false => Native.KW_NO,
            null => Native.KW_GUESS,
        };
}
