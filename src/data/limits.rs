//! The largest input that lacuna reads. `docs/data-files.md` lists the same figures.

use anyhow::{Result, ensure};

use crate::text::count;

pub(crate) const COLUMNS: usize = 20_000;
/// Rows times columns.
pub(crate) const CELLS: usize = 2_000_000_000;
pub(crate) const CELL_BYTES: usize = 1 << 20;
pub(crate) const ROW_BYTES: usize = 16 << 20;
/// Levels of a categorical variable.
pub(crate) const LEVELS: usize = 200;
/// Levels of a categorical variable that a preset always takes in unasked, and the rows that it wants
/// for each level when there are more.
pub(crate) const PRESET_LEVELS: usize = 30;
pub(crate) const ROWS_PER_PRESET_LEVEL: usize = 10;
/// Different texts in a column that is only used to pick rows.
pub(crate) const DISTINCT_TEXTS: usize = 10_000;
/// Different texts among numbers that can be listed as missing codes.
pub(crate) const LISTED_STRAYS: usize = 5;
/// A packed file may always unpack to this size, and beyond it to [`PACKING_RATIO`] times its own.
pub(crate) const UNPACKED_BYTES: u64 = 64 << 20;
pub(crate) const PACKING_RATIO: u64 = 200;

/// The most that a file of this size may unpack to.
pub(super) fn unpacked_bytes(packed: u64) -> u64 {
    UNPACKED_BYTES.max(packed.saturating_mul(PACKING_RATIO))
}

/// Refuses a small file that holds, or claims to hold, a vast table.
pub(super) fn check_unpacked(unpacked: u64, packed: u64) -> Result<()> {
    ensure!(
        unpacked <= unpacked_bytes(packed),
        "it unpacks to over {} MB and over {PACKING_RATIO} times its own size, which is the limit; \
         save it as plain CSV if it really is that large",
        UNPACKED_BYTES >> 20
    );
    Ok(())
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<()> {
    ensure!(
        columns <= COLUMNS,
        "the table has {} columns, and the limit is {}",
        count(columns as f64),
        count(COLUMNS as f64)
    );
    ensure!(
        rows.saturating_mul(columns) <= CELLS,
        "the table has more than {} cells, which is the limit",
        count(CELLS as f64)
    );
    Ok(())
}
