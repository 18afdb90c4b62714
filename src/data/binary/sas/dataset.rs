//! SAS's .sas7bdat files.

use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use sas7bdat::{ColumnMeta, Dataset, Endianness, LogicalType};

use super::{Meaning, Variable, warn_of_times};
use crate::data::binary::encoding::{self, LOSSLESS, push_unsettled};
use crate::data::binary::{DAMAGED, check_rows};
use crate::data::limits::{check_size, check_unpacked};
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::data::source::Format;
use crate::job::Job;

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60")
}

pub(crate) fn read(bytes: Vec<u8>, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let size = bytes.len() as u64;
    let dataset = Dataset::from_bytes(bytes)?;
    let (metadata, columns) = (dataset.metadata(), dataset.columns());
    ensure!(
        metadata.page_count.saturating_mul(metadata.page_size.into()) <= size,
        "{DAMAGED}: it is shorter than the {} pages that it states",
        metadata.page_count
    );
    ensure!(!columns.is_empty(), "it has no variables");
    let stated = usize::try_from(metadata.row_count.saturating_sub(metadata.deleted_row_count))?;
    check_size(stated, columns.len())?;
    check_unpacked((stated * columns.len()) as u64, size)?;

    let meanings: Vec<Meaning> = columns.iter().map(meaning).collect::<Result<_>>()?;
    let variables = meanings.iter().map(|&meaning| Variable::new(meaning, stated));
    let mut variables: Vec<Variable> = variables.collect::<Result<_>>()?;
    let mut push_row = |row: &[u8]| {
        job.check()?;
        let mut cells = columns.iter().zip(&mut variables);
        cells.try_for_each(|(column, variable)| push(variable, column, row, metadata.endianness))
    };
    // The crate's typed rows make all missing values alike, and cannot take another encoding.
    let (mut rows, mut outcome) = (0, Ok(()));
    dataset.visit_raw_rows(|row| {
        rows += 1;
        outcome = push_row(row.bytes);
        Ok(if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    outcome?;
    check_rows(rows, stated)?;

    let variables = variables.into_iter().map(Variable::into_column);
    let mut table = RawTable::typed(Format::Sas, Vec::new(), variables.collect());
    // These two are the defaults of a SAS session, which it states whatever bytes it was given.
    let stated = metadata.encoding.as_ref().and_then(|it| Encoding::for_label(it.as_bytes()));
    let stated = stated.filter(|stated| ![UTF_8, WINDOWS_1252].contains(stated));
    encoding::settle(&mut table, LOSSLESS, encoding::named(options)?.or(stated));
    table.headers = columns.iter().map(|column| column.name.clone()).collect();
    warn_of_times(&mut table, &meanings);
    Ok(table)
}

fn meaning(column: &ColumnMeta) -> Result<Meaning> {
    if column.logical_type == LogicalType::String {
        return Ok(Meaning::Text);
    }
    ensure!(
        column.logical_type.is_numeric() && (2..=8).contains(&column.physical_width),
        "it is damaged: {} is neither text nor a number",
        column.name
    );
    Ok(Meaning::of_number(column.format.as_deref().unwrap_or_default()))
}

fn push(variable: &mut Variable, column: &ColumnMeta, row: &[u8], order: Endianness) -> Result<()> {
    let width = column.physical_width as usize;
    let stored = row.get(column.offset as usize..).and_then(|rest| rest.get(..width));
    let stored =
        stored.with_context(|| format!("it is damaged: {} lies outside its row", column.name))?;
    if variable.meaning == Meaning::Text {
        let text = LOSSLESS.decode_without_bom_handling(stored.trim_ascii()).0;
        return push_unsettled(&mut variable.cells, text.trim_end_matches(['\0', ' ']));
    }
    // A short number has lost the least significant bytes of a double.
    let mut double = [0; 8];
    double[..width].copy_from_slice(stored);
    if order == Endianness::Little {
        double[..width].reverse();
    }
    variable.push_number(f64::from_be_bytes(double));
    Ok(())
}
