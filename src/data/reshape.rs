//! From the file's own table to the one that is analysed: a row for each person, and computed columns.

use anyhow::Result;

use super::derive::Definition;
use super::long;
use super::options::ReadOptions;
use super::table::Table;

/// A column is computed at each visit if its parts are the long file's, and otherwise once.
pub(super) fn reshaped(
    mut table: Table,
    options: &ReadOptions,
    has_coded_visits: bool,
) -> Result<Table> {
    let mut waiting = Vec::new();
    for text in &options.derive {
        match Definition::parse(text)? {
            definition if definition.applies_to(&table) => table = definition.add_to(&table)?,
            definition => waiting.push(definition),
        }
    }
    for name in options.subject.iter().chain(&options.visit) {
        table.require(name)?;
    }
    if let Some((subject, visit)) = options.subject.as_ref().zip(options.visit.as_ref()) {
        table = long::widened(&table, subject, visit, has_coded_visits)?;
    }
    waiting.iter().try_fold(table, |table, definition| definition.add_to(&table))
}
