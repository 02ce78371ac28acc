//! Tables from CSV, ARFF and `.npy`.

use std::ffi::c_char;

use super::{
    arguments::{self, Growable},
    memory::give_texts,
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    table::{Table, TableOptions},
};

/// An answer about a table: the library is to guess it.
pub const KW_GUESS: i32 = 0;
/// An answer about a table.
pub const KW_YES: i32 = 1;
/// An answer about a table.
pub const KW_NO: i32 = 2;

/// How to read a table. What is zero or NULL is guessed.
///
/// A column goes by its name, or by its number from 1. A list of columns has commas between them, and may have ranges
/// such as 2-5.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_table_options {
    /// sizeof(kw_table_options).
    pub size: usize,
    /// The column to learn: the class, or the number of a regression.
    pub label: *const c_char,
    /// The list of the only columns to use as features.
    pub use_columns: *const c_char,
    /// The list of the columns to leave out.
    pub ignored_columns: *const c_char,
    /// The list of the columns that hold categories, even where those look like numbers.
    pub text_columns: *const c_char,
    /// The list of the columns that must hold numbers.
    pub number_columns: *const c_char,
    /// One more way to write that a value is missing.
    pub missing: *const c_char,
    /// The character that separates the fields. A blank stands for any run of blanks and tabs.
    pub separator: i32,
    /// The decimal mark, '.' or ','.
    pub decimal_mark: i32,
    /// Whether the first row names the columns: KW_GUESS, KW_YES or KW_NO.
    pub header: i32,
    /// Whether double quotes enclose fields: KW_GUESS, KW_YES or KW_NO.
    pub quotes: i32,
    /// The number of lines above the table.
    pub skip_lines: usize,
    /// 1 keeps the rows that look like a comment, a title, a total or a footnote.
    pub keep_rows: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_table_options {
    const FIRST_SIZE: usize = arguments::end_of!(keep_rows);
}

/// Rows with named columns. It never changes.
pub struct kw_table(pub(super) Table);

unsafe fn read_options(options: *const kw_table_options) -> Result<TableOptions> {
    // SAFETY: the header's rules for pointers hold.
    let given = unsafe { arguments::options(options, "options") }?;
    // SAFETY: each is null or a C string.
    let text =
        |pointer, name| Ok::<_, crate::Error>(unsafe { arguments::optional_text(pointer, name) }?.map(str::to_owned));
    Ok(TableOptions {
        label: text(given.label, "label")?,
        columns: text(given.use_columns, "use_columns")?,
        ignore: text(given.ignored_columns, "ignored_columns")?,
        text: text(given.text_columns, "text_columns")?,
        numbers: text(given.number_columns, "number_columns")?,
        missing: text(given.missing, "missing")?,
        separator: TableOptions::character(given.separator)?,
        decimal: TableOptions::character(given.decimal_mark)?,
        header: TableOptions::answer(given.header)?,
        quotes: TableOptions::answer(given.quotes)?,
        skip_lines: (given.skip_lines > 0).then_some(given.skip_lines),
        keep_rows: given.keep_rows != 0,
        ..TableOptions::default()
    })
}

/// Reads a table from CSV or its kin, ARFF or .npy, which may be packed with gzip. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_read(
    path: *const c_char,
    options: *const kw_table_options,
    run: *const kw_run,
    table: *mut *mut kw_table,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(table, "table", || {
            let (path, options) = (arguments::path(path, "path")?, read_options(options)?);
            with_run(run, |run| Table::read(path, &options, run)).map(kw_table)
        })
    })
}

/// Reads the `length` bytes of such a file from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_from_memory(
    text: *const c_char,
    length: usize,
    options: *const kw_table_options,
    run: *const kw_run,
    table: *mut *mut kw_table,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(table, "table", || {
            let (bytes, options) = (arguments::slice(text.cast(), length, "text")?, read_options(options)?);
            with_run(run, |run| Table::from_bytes(bytes, &options, run)).map(kw_table)
        })
    })
}

/// Gives the number of rows below the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_size(table: *const kw_table, count: *mut usize) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let rows = arguments::reference(table, "table")?.0.len();
        arguments::output(count, "count")?.write(rows);
        Ok(())
    })
}

/// Gives the names of the columns as a list of texts: `length` bytes, for kw_free, in which a NUL ends each text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_names(
    table: *const kw_table,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { give_texts(text, length, || Ok(arguments::reference(table, "table")?.0.names())) })
}

/// Gives what was guessed, for the user to check, as a list like that of kw_table_names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_notes(
    table: *const kw_table,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { give_texts(text, length, || Ok(arguments::reference(table, "table")?.0.notes())) })
}

/// Releases a table. What was made from it goes on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_table_free(table: *mut kw_table) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(table) }
}
