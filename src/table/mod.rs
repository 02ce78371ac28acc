//! Tables as people save them: CSV and its kin, ARFF and `.npy`, plain or packed with gzip.
//!
//! 1. `format.rs` tells a file's format by its first bytes. `options.rs` has what overrules this and each later guess.
//! 2. `separator.rs` guesses what separates the fields, unless `arff.rs` finds a header that declares the columns.
//! 3. `records.rs` splits the text with the `csv` crate, and `rows.rs` drops what surrounds the table: comments, titles,
//!    a total and footnotes.
//! 4. `reader.rs` gives the rows in bounded memory. From the first ones it learns their `layout.rs`: whether there is a
//!    header (`header.rs`), and each column's decimal mark (`numbers.rs`).
//! 5. `choice.rs` says which columns are features, and whether each holds numbers or text.
//! 6. A [`Table`] (`cells.rs`) keeps all rows as they were written, and gives columns as numbers or as `categories.rs`.
//! 7. A model keeps the `schema.rs` of its training table, by which it finds its columns in another.
//!
//! ```
//! use kernwerk::{Run, table::{Table, TableOptions}};
//!
//! let table = Table::from_bytes(b"age;city\n31,5;Bern\n", &TableOptions::default(), &Run::new())?;
//! assert_eq!((table.names(), table.len()), (&["age".to_owned(), "city".to_owned()][..], 1));
//! # Ok::<(), kernwerk::Error>(())
//! ```

mod arff;
mod categories;
mod cells;
mod choice;
mod format;
mod header;
mod layout;
mod numbers;
mod options;
mod reader;
mod records;
mod rows;
mod schema;
mod separator;

pub(crate) use categories::{Categories, Category, class_order};
pub use cells::Table;
pub(crate) use choice::{Choice, Feature, Kind};
#[doc(hidden)]
pub use format::Format;
pub(crate) use layout::{Layout, listed};
pub use options::TableOptions;
pub(crate) use reader::Reader;
pub(crate) use records::Record;
pub(crate) use schema::Schema;
