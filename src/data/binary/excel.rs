//! Excel and OpenDocument workbooks. A sheet has titles and footers just as a text file has.

use std::io::{self, Cursor, Read};

use anyhow::{Result, anyhow, bail, ensure};
use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Sheets};

use super::{push_bool, push_date, push_integer, push_string};
use crate::data::cells::Cells;
use crate::data::header::{self, TOP_ROWS, TopRow};
use crate::data::limits::{self, check_size, check_unpacked};
use crate::data::margins;
use crate::data::options::ReadOptions;
use crate::data::raw::{RawColumn, RawTable};
use crate::data::source::Format;
use crate::job::Job;
use crate::notice::{FormatNotice, Location};
use crate::text;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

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
        Some(wanted) => vec![named_sheet(&all, wanted)?.clone()],
        None => {
            sheets.filter(|s| s.visible == SheetVisible::Visible).map(|s| s.name.clone()).collect()
        }
    };
    // The first sheet holds the data, unless it is dwarfed by a later one, as a page of notes is.
    let size = |columns: &[Cells]| columns.iter().map(Cells::len).sum::<usize>();
    let mut filled = Vec::new();
    let mut chosen: Option<(&String, Grid)> = None;
    for name in &candidates {
        let grid = Grid { packed: bytes.len() as u64, ..Grid::default() }.read(
            &mut workbook,
            name,
            job,
        )?;
        if !grid.columns.is_empty() {
            filled.push(name);
        }
        if size(&grid.columns) > 3 * chosen.as_ref().map_or(0, |(_, grid)| size(&grid.columns)) {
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
        table.source.warn(FormatNotice::OtherSheets { read: name.clone(), others }.into());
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

fn named_sheet<'a>(names: &'a [String], wanted: &str) -> Result<&'a String> {
    let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let by_name = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
    by_name
        .or_else(by_number)
        .ok_or_else(|| anyhow!("there is no sheet {wanted}, only {}", text::list(names)))
}

/// A for 0, and AA for 26.
fn column_letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// The cells of a sheet from its first row on, as they arrive.
#[derive(Default)]
struct Grid {
    columns: Vec<Cells>,
    packed: u64,
    /// The row and column of the first formula with no stored result, as scripts write them.
    uncomputed: Option<(u32, u32)>,
}

impl Grid {
    /// Leaves the columns that hold anything, all of one length.
    fn read(mut self, workbook: &mut Workbook, name: &str, job: &Job) -> Result<Self> {
        if let Sheets::Xlsx(workbook) = workbook {
            // Cell by cell takes a tenth of the memory that a whole range does.
            let mut reader = workbook.worksheet_cells_reader(name)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata()? {
                job.check()?;
                let (row, column) = cell.pos;
                let value = if cell.formula.is_some() && matches!(cell.value, DataRef::Empty) {
                    self.uncomputed.get_or_insert(cell.pos);
                    // It counts as filled when the sheet is chosen.
                    Data::String("=".to_owned())
                } else {
                    cell.value.into()
                };
                self.put(row as usize, column as usize, &value)?;
            }
        } else {
            let range = workbook.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                self.put(top as usize + row, left as usize + column, value)?;
            }
        }
        let rows = self.columns.iter().map(Cells::len).max().unwrap_or(0);
        check_unpacked((rows * self.columns.len()) as u64, self.packed)?;
        self.columns.iter_mut().try_for_each(|column| pad(column, rows))?;
        let merged = match workbook {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            _ => Vec::new(),
        };
        // A cell merged down several rows is stored in the first, but is not missing in the others.
        for range in merged {
            job.check()?;
            if let Some(cells) = self.columns.get_mut(range.start.1 as usize) {
                cells.fill_down(range.start.0 as usize..rows.min(range.end.0 as usize + 1));
            }
        }
        self.columns.retain(|column| (0..rows).any(|row| !column.is_blank(row)));
        Ok(self)
    }

    fn put(&mut self, row: usize, column: usize, value: &Data) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        let width = self.columns.len().max(column + 1);
        check_size(0, width)?;
        check_unpacked((row * width) as u64, self.packed)?;
        self.columns.resize_with(width, Cells::default);
        let cells = &mut self.columns[column];
        ensure!(cells.len() <= row, "its cells are out of order in row {}", row + 1);
        pad(cells, row)?;
        match value {
            Data::Int(number) => push_integer(cells, (*number).into()),
            Data::Float(number) => cells.push_number(*number),
            Data::Bool(value) => push_bool(cells, *value),
            Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                push_string(cells, text)?
            }
            Data::DateTime(moment) => {
                let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
                push_date(cells, year.into(), [month, day, hour, minute, second]);
            }
            Data::Error(_) | Data::Empty => push_string(cells, &value.to_string())?,
        }
        Ok(())
    }
}

fn pad(cells: &mut Cells, rows: usize) -> Result<()> {
    cells.reserve(rows - cells.len())?;
    (cells.len()..rows).for_each(|_| cells.push_text(b""));
    Ok(())
}

fn table(columns: Vec<Cells>, sheet: &str, options: &ReadOptions) -> Result<RawTable> {
    let columns = columns.into_iter().map(RawColumn::from).collect();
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
    table.columns.iter_mut().for_each(|column| column.cells.retain(|row| row >= above));
    table.lines.set(0, above + 1);
    margins::drop_footer(&mut table, |_| false);
    margins::tidy(&mut table, options.empty_rows);
    Ok(table)
}
