//! Parquet files, a column at a time on all cores.

mod arrow_types;
mod page_sizes;

use anyhow::{Result, anyhow, ensure};
use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rayon::prelude::*;

use self::arrow_types::ArrowType;
use self::page_sizes::CheckedFile;
use super::{
    SECONDS_A_DAY, factor, note_lists, push_bool, push_integer, push_moment, push_single,
    push_string,
};
use crate::data::cells::Cells;
use crate::data::limits::{check_size, check_unpacked};
use crate::data::options::ReadOptions;
use crate::data::raw::{RawColumn, RawTable};
use crate::data::source::Format;
use crate::job::Job;
use crate::notice::FormatNotice;

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1\x15")
}

pub(crate) fn read(bytes: Vec<u8>, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let packed = bytes.len() as u64;
    let file = SerializedFileReader::new(CheckedFile(Bytes::from(bytes)))?;
    let metadata = file.metadata();
    let leaves = metadata.file_metadata().schema_descr().columns();
    let rows = usize::try_from(metadata.file_metadata().num_rows())?;
    check_size(rows, leaves.len())?;
    let pages = metadata.row_groups().iter().flat_map(|group| group.columns());
    ensure!(
        !pages.clone().any(|chunk| chunk.compression() == Compression::LZO),
        "it is compressed with LZO; save it with snappy, zstd, gzip, Brotli or lz4"
    );
    let pages =
        pages.map(|chunk| chunk.uncompressed_size().unsigned_abs()).fold(0, u64::saturating_add);
    check_unpacked(pages.max((rows * leaves.len()) as u64), packed)?;

    let arrow_types = arrow_types::of(metadata.file_metadata()).unwrap_or_default();
    let is_flat = |leaf: &ColumnDescPtr| leaf.max_rep_level() == 0;
    let read_column = |(at, leaf): (usize, &ColumnDescPtr)| {
        let mut cells = Cells::default();
        cells.reserve(rows)?;
        for group in 0..file.num_row_groups() {
            let reader = file.get_row_group(group)?.get_column_reader(at)?;
            Chunk { leaf, cells: &mut cells, rows, job }.read(reader)?;
        }
        ensure!(cells.len() == rows, "column {} is cut short", leaf.name());
        let name = leaf.path().string();
        let column = match arrow_types.get(&name) {
            Some(ArrowType::Categorical) => {
                factor::column(&name, cells, &arrow_types::levels(&file, at)?, options)
            }
            _ => RawColumn::from(cells),
        };
        Ok((name, column))
    };
    let flat = leaves.par_iter().enumerate().filter(|(_, leaf)| is_flat(leaf));
    let columns: Vec<Result<_>> = flat.map(read_column).collect();
    let (headers, columns) = columns.into_iter().collect::<Result<_>>()?;

    let mut table = RawTable::typed(Format::Parquet, headers, columns);
    let nested = leaves.iter().filter(|leaf| !is_flat(leaf));
    let mut nested: Vec<_> = nested.filter_map(|it| it.path().parts().first().cloned()).collect();
    nested.dedup();
    note_lists(&mut table, nested)?;
    for leaf in leaves.iter().filter(|leaf| is_flat(leaf)) {
        let column = leaf.path().string();
        if let Some(&ArrowType::Duration(unit)) = arrow_types.get(&column) {
            table.source.warn(FormatNotice::Durations { column, unit }.into());
        } else if let Some(unit) = unit_of_time(leaf) {
            table.source.warn(FormatNotice::TimesOfDay { column, unit }.into());
        }
    }
    Ok(table)
}

fn unit_of_time(leaf: &ColumnDescriptor) -> Option<&'static str> {
    match (leaf.converted_type(), leaf.logical_type_ref()) {
        (ConvertedType::TIME_MILLIS, _) => Some("milliseconds"),
        (ConvertedType::TIME_MICROS, _) => Some("microseconds"),
        (_, Some(LogicalType::Time(time))) => Some(match time.unit {
            TimeUnit::MILLIS => "milliseconds",
            TimeUnit::MICROS => "microseconds",
            TimeUnit::NANOS => "nanoseconds",
        }),
        _ => None,
    }
}

/// One column of one row group.
struct Chunk<'a> {
    leaf: &'a ColumnDescPtr,
    cells: &'a mut Cells,
    /// Of the whole file.
    rows: usize,
    job: &'a Job,
}

impl Chunk<'_> {
    fn read(self, reader: ColumnReader) -> Result<()> {
        let leaf = self.leaf;
        let stored = Stored::of(leaf);
        let integer = |cells: &mut Cells, signed: i64, unsigned: u64| match stored {
            Stored::Unsigned => push_integer(cells, unsigned.into()),
            Stored::Decimal(scale) => push_decimal(cells, signed.into(), scale),
            Stored::Date => push_moment(cells, signed.saturating_mul(SECONDS_A_DAY)),
            Stored::Moment { ticks_a_second } => {
                push_moment(cells, signed.div_euclid(ticks_a_second))
            }
            Stored::Plain => push_integer(cells, signed.into()),
        };
        let bytes = |cells: &mut Cells, bytes: &[u8]| match stored {
            Stored::Decimal(scale) => {
                let unscaled = big_endian(bytes)
                    .ok_or_else(|| anyhow!("{} has too many digits", leaf.name()))?;
                push_decimal(cells, unscaled, scale);
                Ok(())
            }
            _ => match str::from_utf8(bytes) {
                Ok(text) => push_string(cells, text),
                Err(_) => push_string(cells, &bytes.escape_ascii().to_string()),
            },
        };
        match reader {
            ColumnReader::BoolColumnReader(reader) => self.each(reader, |c, &v| push_bool(c, v)),
            ColumnReader::Int32ColumnReader(reader) => {
                self.each(reader, |c, &v| integer(c, v.into(), v.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.each(reader, |c, &v| integer(c, v, v.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(reader) => {
                self.each(reader, |c, v| push_moment(c, v.to_seconds()))
            }
            ColumnReader::FloatColumnReader(reader) => self.each(reader, |c, &v| push_single(c, v)),
            ColumnReader::DoubleColumnReader(reader) => self.each(reader, |c, &v| c.push_number(v)),
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.try_each(reader, |c, v| bytes(c, v.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => self.try_each(reader, |c, v| {
                if leaf.logical_type_ref() == Some(&LogicalType::Float16)
                    && let Field::Float16(half) = Field::convert_byte_array(leaf, v.clone().into())?
                {
                    c.push_number(half.into());
                    return Ok(());
                }
                bytes(c, v.data())
            }),
        }
    }

    fn each<T: DataType>(
        self,
        reader: ColumnReaderImpl<T>,
        push: impl Fn(&mut Cells, &T::T),
    ) -> Result<()> {
        self.try_each(reader, |cells, value| {
            push(cells, value);
            Ok(())
        })
    }

    fn try_each<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        push: impl Fn(&mut Cells, &T::T) -> Result<()>,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        loop {
            self.job.check()?;
            levels.clear();
            values.clear();
            let (rows, _, _) = reader.read_records(8_192, Some(&mut levels), None, &mut values)?;
            if rows == 0 {
                return Ok(());
            }
            ensure!(
                self.cells.len() + rows <= self.rows,
                "column {} is too long",
                self.leaf.name()
            );
            // Only the cells that are not null have a value. A required column has no levels.
            let mut values = values.iter();
            for row in 0..rows {
                let is_present =
                    levels.get(row).is_none_or(|&level| level == self.leaf.max_def_level());
                match is_present.then(|| values.next()).flatten() {
                    Some(value) => push(self.cells, value)?,
                    None => self.cells.push_text(b""),
                }
            }
        }
    }
}

/// What a stored integer stands for.
#[derive(Clone, Copy)]
enum Stored {
    Plain,
    Unsigned,
    Decimal(i32),
    Date,
    Moment { ticks_a_second: i64 },
}

impl Stored {
    fn of(leaf: &ColumnDescriptor) -> Self {
        let moment = |ticks_a_second| Self::Moment { ticks_a_second };
        match (leaf.converted_type(), leaf.logical_type_ref()) {
            (ConvertedType::UINT_32 | ConvertedType::UINT_64, _) => Self::Unsigned,
            (ConvertedType::DECIMAL, _) => Self::Decimal(leaf.type_scale()),
            (ConvertedType::DATE, _) => Self::Date,
            (ConvertedType::TIMESTAMP_MILLIS, _) => moment(1_000),
            (ConvertedType::TIMESTAMP_MICROS, _) => moment(1_000_000),
            (_, Some(LogicalType::Timestamp(timestamp))) => moment(match timestamp.unit {
                TimeUnit::MILLIS => 1_000,
                TimeUnit::MICROS => 1_000_000,
                TimeUnit::NANOS => 1_000_000_000,
            }),
            _ => Self::Plain,
        }
    }
}

fn push_decimal(cells: &mut Cells, unscaled: i128, scale: i32) {
    cells.push_number(format!("{unscaled}e{}", -i64::from(scale)).parse().unwrap_or(f64::INFINITY));
}

/// A two's complement number of any length, if it fits.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let sign = if bytes.first().is_some_and(|byte| byte & 0x80 != 0) { -1 } else { 0 };
    bytes
        .iter()
        .try_fold(sign, |number: i128, &byte| number.checked_mul(256)?.checked_add(byte.into()))
}
