//! Excel and OpenDocument workbooks. A sheet has titles and footers just as a text file has.

mod grid;
mod xml;

use std::io::{self, Cursor, Read};

use anyhow::{Result, anyhow, bail};
use calamine::{Reader, SheetType, SheetVisible};

use self::grid::{Grid, GridColumn};
use super::tables;
use crate::data::header::{self, TOP_ROWS, TopRow};
use crate::data::limits::{self, check_unpacked};
use crate::data::margins;
use crate::data::options::ReadOptions;
use crate::data::raw::{RawColumn, RawTable};
use crate::data::source::Format;
use crate::job::Job;
use crate::notice::{FormatNotice, Location};

const ZIP: &[u8] = b"PK\x03\x04";

/// Whether a file starts as a zip archive or as an Office file from before 2007.
pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, job: &Job) -> Result<RawTable> {
    if bytes.starts_with(ZIP) {
        check_archive(bytes, job)?;
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        anyhow!("it is damaged, has a password, or is an archive that has to be unzipped first")
    })?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let all: Vec<String> = sheets.clone().map(|sheet| sheet.name.clone()).collect();
    let candidates: Vec<String> = match &options.sheet {
        Some(wanted) => vec![all[tables::named(&all, wanted, "sheet")?].clone()],
        None => {
            sheets.filter(|s| s.visible == SheetVisible::Visible).map(|s| s.name.clone()).collect()
        }
    };
    let mut filled = Vec::new();
    let mut chosen: Option<(&String, Grid)> = None;
    for name in &candidates {
        let grid = Grid::read(&mut workbook, bytes, name, job)?;
        if !grid.columns.is_empty() {
            filled.push(name);
        }
        if tables::dwarfs(grid.size(), chosen.as_ref().map_or(0, |(_, grid)| grid.size())) {
            chosen = Some((name, grid));
        }
    }
    let Some((name, grid)) = chosen else {
        bail!(
            "there are no cells in {}",
            options.sheet.as_ref().map_or("any sheet", |_| "that sheet")
        );
    };
    if let Some((row, column)) = grid.uncomputed {
        bail!(
            "cell {}{} of the sheet {name} has a formula but no stored result; open the file in a \
             spreadsheet program and save it, which stores the results",
            column_letters(column),
            u64::from(row) + 1
        );
    }
    let mut table = table(grid.columns, name, options)?;
    let others: Vec<String> = filled.into_iter().filter(|other| *other != name).cloned().collect();
    if !others.is_empty() {
        table
            .source
            .warn(FormatNotice::OtherTables { noun: "sheet", read: name.clone(), others }.into());
    }
    Ok(table)
}

/// Unpacks the archive once without keeping it, since the sizes that it states may be false.
fn check_archive(bytes: &[u8], job: &Job) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut unpacked = 0;
    for at in 0..archive.len() {
        job.check()?;
        let room = limits::unpacked_bytes(bytes.len() as u64) - unpacked;
        unpacked += io::copy(&mut archive.by_index(at)?.take(room + 1), &mut io::sink())?;
        check_unpacked(unpacked, bytes.len() as u64)?;
    }
    Ok(())
}

/// A for 0, and AA for 26.
fn column_letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn table(columns: Vec<GridColumn>, sheet: &str, options: &ReadOptions) -> Result<RawTable> {
    let hold_hours: Vec<bool> = columns.iter().map(GridColumn::holds_hours).collect();
    let columns = columns.into_iter().map(|column| RawColumn::from(column.cells)).collect();
    let format = Format::Workbook { sheet: sheet.to_owned() };
    let mut table = RawTable::typed(format, Vec::new(), columns);
    let top = (0..table.rows()).map(|row| TopRow {
        line: row + 1,
        cells: table.columns.iter().map(|column| column.cells.spelt(row).into_owned()).collect(),
    });
    let wanted = options.header_row.unwrap_or(0).saturating_add(TOP_ROWS);
    let mut top: Vec<TopRow> = top.filter(|row| row.filled() > 0).take(wanted).collect();

    let above = match header::find(&top, options.header_row, Location::Row, &mut table.source)? {
        Some(at) => {
            table.headers = std::mem::take(&mut top[at].cells);
            top[at].line
        }
        None => {
            table.headers = header::numbered(table.columns.len());
            top[0].line - 1
        }
    };
    for (column, _) in table.headers.iter().zip(hold_hours).filter(|(_, holds_hours)| *holds_hours)
    {
        table.source.warn(FormatNotice::Durations { column: column.clone(), unit: "hours" }.into());
    }
    table.columns.iter_mut().for_each(|column| column.cells.retain(|row| row >= above));
    table.lines.set(0, above + 1);
    margins::drop_footer(&mut table, |_| false);
    margins::tidy(&mut table, options.empty_rows);
    Ok(table)
}
