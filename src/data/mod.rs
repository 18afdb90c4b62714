//! Tables with missing values, and reading them from files.
//!
//! Each format's reader gives a `RawTable` of numbers and texts. `interpret` then decides, in the
//! same way for every format, what is missing and what type each column has.

mod binary;
mod cells;
mod column;
mod dates;
mod delimited;
mod derive;
mod expression;
mod header;
mod interpret;
mod keys;
mod levels;
pub(crate) mod limits;
mod long;
mod margins;
mod names;
mod number;
mod options;
mod padding;
mod patterns;
mod raw;
mod read;
mod redundant;
mod reshape;
mod source;
mod summary;
mod suspects;
mod table;
mod timeline;
mod totals;
mod write;

pub(crate) use column::{Column, MISSING_CODE, Values, drop_unused_levels};
pub(crate) use expression::Expression;
pub(crate) use keys::Keys;
pub(crate) use levels::find_level;
pub(crate) use number::shortest;
pub(crate) use options::{ColumnOptions, EmptyRows, Kind, ReadOptions, code_argument};
pub(crate) use patterns::{Monotone, Pattern, monotone, patterns};
pub(crate) use read::{STANDARD_INPUT, read, read_bytes};
pub(crate) use redundant::{Redundancy, redundancies};
pub(crate) use source::{Format, Source};
pub(crate) use summary::{RowCounts, Summary};
pub(crate) use table::Table;
pub(crate) use timeline::visits_among;
pub(crate) use write::CsvWriter;
