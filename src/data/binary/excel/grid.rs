//! The cells of one sheet.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Result, ensure};
use calamine::{Data, DataRef, Reader, Sheets, Xlsx};
use jiff::SignedDuration;

use super::xml;
use crate::data::binary::{push_bool, push_date, push_integer, push_string};
use crate::data::cells::Cells;
use crate::data::limits::{check_size, check_unpacked};
use crate::job::Job;

pub(super) type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The cells of a sheet from its first row on, as they arrive.
#[derive(Default)]
pub(super) struct Grid {
    pub columns: Vec<GridColumn>,
    packed: u64,
    /// The row and column of the first formula with no stored result, as scripts write them.
    pub uncomputed: Option<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct GridColumn {
    pub cells: Cells,
    /// The durations and times of day, which are now hours.
    times: usize,
    dates: usize,
}

impl GridColumn {
    /// A zero among dates passes for midnight, and does not make them times.
    pub(super) fn holds_hours(&self) -> bool {
        self.times > self.dates
    }

    fn push_hours(&mut self, milliseconds: f64) {
        self.times += 1;
        self.cells.push_number(milliseconds.round() / 3_600_000.0);
    }

    fn push(&mut self, value: &Data) -> Result<()> {
        let cells = &mut self.cells;
        match value {
            Data::Int(number) => push_integer(cells, (*number).into()),
            Data::Float(number) => cells.push_number(*number),
            Data::Bool(value) => push_bool(cells, *value),
            Data::String(text) | Data::DateTimeIso(text) => push_string(cells, text)?,
            Data::DurationIso(text) => match text.parse::<SignedDuration>() {
                Ok(duration) => self.push_hours(duration.as_millis_f64()),
                Err(_) => push_string(cells, text)?,
            },
            // Excel counts in days, and a time of day is a date within the first of them.
            Data::DateTime(time) if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) => {
                self.push_hours(time.as_f64() * 86_400_000.0);
            }
            Data::DateTime(moment) => {
                self.dates += 1;
                let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
                push_date(cells, year.into(), [month, day, hour, minute, second]);
            }
            Data::Error(_) | Data::Empty => push_string(cells, &value.to_string())?,
        }
        Ok(())
    }
}

impl Grid {
    /// Leaves the columns that hold anything, all of one length. `bytes` is the workbook's file.
    pub(super) fn read(
        workbook: &mut Workbook,
        bytes: &[u8],
        name: &str,
        job: &Job,
    ) -> Result<Self> {
        let mut grid = Self { packed: bytes.len() as u64, ..Self::default() };
        match workbook {
            Sheets::Xlsx(workbook) => {
                grid.read_cells(workbook, name, xml::awaits_calculation(bytes)?, job)?;
            }
            _ => grid.read_range(workbook, name)?,
        }
        let rows = grid.columns.iter().map(|column| column.cells.len()).max().unwrap_or(0);
        check_unpacked((rows * grid.columns.len()) as u64, grid.packed)?;
        grid.columns.iter_mut().try_for_each(|column| pad(&mut column.cells, rows))?;
        let merged = match workbook {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name)?,
            Sheets::Ods(_) => xml::merged_in_ods(bytes, name)?,
        };
        // A cell merged down several rows is stored in the first, but is not missing in the others.
        for range in merged {
            job.check()?;
            if let Some(column) = grid.columns.get_mut(range.start.1 as usize) {
                column.cells.fill_down(range.start.0 as usize..rows.min(range.end.0 as usize + 1));
            }
        }
        grid.columns.retain(|column| (0..rows).any(|row| !column.cells.is_blank(row)));
        Ok(grid)
    }

    pub(super) fn size(&self) -> usize {
        self.columns.iter().map(|column| column.cells.len()).sum()
    }

    /// Cell by cell takes a tenth of the memory that a whole range does.
    fn read_cells(
        &mut self,
        workbook: &mut Xlsx<Cursor<&[u8]>>,
        name: &str,
        awaits_calculation: bool,
        job: &Job,
    ) -> Result<()> {
        // Some scripts store 0 for every result. Each column's first formula stays while all are 0.
        let mut only_zeros: BTreeMap<u32, Option<(u32, u32)>> = BTreeMap::new();
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell_with_formula_metadata()? {
            job.check()?;
            let (row, column) = cell.pos;
            if cell.formula.is_some() && awaits_calculation {
                let first = only_zeros.entry(column).or_insert(Some(cell.pos));
                first.take_if(|_| !is_zero(&cell.value));
            }
            let value = if cell.formula.is_some() && matches!(cell.value, DataRef::Empty) {
                self.uncomputed.get_or_insert(cell.pos);
                // It counts as filled when the sheet is chosen.
                Data::String("=".to_owned())
            } else {
                cell.value.into()
            };
            self.put(row as usize, column as usize, &value)?;
        }
        self.uncomputed = self.uncomputed.or(only_zeros.into_values().flatten().min());
        Ok(())
    }

    fn read_range(&mut self, workbook: &mut Workbook, name: &str) -> Result<()> {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            self.put(top as usize + row, left as usize + column, value)?;
        }
        // Scripts store an empty result here. A real formula may give one too, but hardly all do.
        // Values can be read even where the crate cannot spell out the formulas.
        let formulas = workbook.worksheet_formula(name).unwrap_or_default();
        let (top, left) = formulas.start().unwrap_or_default();
        let places = || {
            formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32))
        };
        if places().all(|at| range.get_value(at).is_none_or(|it| *it == Data::Empty || it == "")) {
            self.uncomputed = places().next();
        }
        Ok(())
    }

    fn put(&mut self, row: usize, column: usize, value: &Data) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        let width = self.columns.len().max(column + 1);
        check_size(0, width)?;
        check_unpacked((row * width) as u64, self.packed)?;
        self.columns.resize_with(width, GridColumn::default);
        let column = &mut self.columns[column];
        ensure!(column.cells.len() <= row, "its cells are out of order in row {}", row + 1);
        pad(&mut column.cells, row)?;
        column.push(value)
    }
}

fn is_zero(value: &DataRef) -> bool {
    match value {
        DataRef::Int(number) => *number == 0,
        DataRef::Float(number) => *number == 0.0,
        DataRef::DateTime(time) => time.as_f64() == 0.0,
        _ => false,
    }
}

fn pad(cells: &mut Cells, rows: usize) -> Result<()> {
    cells.reserve(rows - cells.len())?;
    (cells.len()..rows).for_each(|_| cells.push_text(b""));
    Ok(())
}
