//! SAS's transport files, .xpt, of versions 5 and 8.
//!
//! They have no checksum, so a file that is cut where both a row and a card end passes for whole.

use std::io::{Chain, Read};

use anyhow::{Context, Result, ensure};
use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportDataset, XportReader, XportValue, XportVariable};

use super::{Meaning, Variable, missing_tag, warn_of_times};
use crate::data::binary::encoding::{self, LOSSLESS, push_unsettled};
use crate::data::binary::{DAMAGED, check_rows, tables};
use crate::data::limits::check_size;
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::data::source::Format;
use crate::job::Job;

/// The file is a run of cards of this length, and spaces fill the last card of each part.
const CARD_BYTES: usize = 80;

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"HEADER RECORD*******LIB")
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, job: &Job) -> Result<RawTable> {
    ensure!(
        bytes.len().is_multiple_of(CARD_BYTES),
        "{DAMAGED}: its length is not a multiple of {CARD_BYTES} bytes"
    );
    let starts: Vec<usize> = cards(bytes, b"HEADER RECORD*******MEMB").collect();
    let library = &bytes[..*starts.first().context("it holds no data set")?];
    let ends = starts.iter().skip(1).copied().chain([bytes.len()]);
    let members =
        starts.iter().zip(ends).map(|(&start, end)| Member::open(library, &bytes[start..end]));
    let mut members: Vec<Member> = members.collect::<Result<_>>()?;

    let schemas = || members.iter().map(|member| member.dataset.schema());
    let names: Vec<String> = schemas().map(|schema| schema.dataset_name().to_owned()).collect();
    let cells: Vec<usize> = schemas()
        .zip(&members)
        .map(|(it, member)| it.variables().len() * member.most_rows())
        .collect();
    let (chosen, others) = tables::choose(&names, &cells, "data set", options)?;
    let mut table = members.swap_remove(chosen).read(options, job)?;
    others.into_iter().for_each(|others| table.source.warn(others.into()));
    Ok(table)
}

/// The places of the cards that start with a heading.
fn cards(bytes: &[u8], heading: &[u8]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).step_by(CARD_BYTES).filter(move |&at| bytes[at..].starts_with(heading))
}

/// One data set. The crate takes a broken row for the end of the data, so it is given each data set
/// alone, and what it leaves unread is checked.
struct Member<'a> {
    dataset: XportDataset<Chain<&'a [u8], &'a [u8]>>,
    data: &'a [u8],
    row_bytes: usize,
}

impl<'a> Member<'a> {
    fn open(library: &'a [u8], member: &'a [u8]) -> Result<Self> {
        let heading = cards(member, b"HEADER RECORD*******OBS").next();
        let heading = heading.with_context(|| format!("{DAMAGED} before its first row"))?;
        let file = library.chain(member);
        let dataset =
            XportReader::options().encoding(LOSSLESS).from_reader(file)?.next_dataset()?;
        let dataset = dataset.context("it holds no data set")?;
        let widths = dataset.schema().variables().iter().map(|it| usize::from(it.value_length()));
        Ok(Self { row_bytes: widths.sum(), data: &member[heading + CARD_BYTES..], dataset })
    }

    /// The padding may have room for a few short rows too.
    fn most_rows(&self) -> usize {
        self.data.len().checked_div(self.row_bytes).unwrap_or(0)
    }

    fn read(mut self, options: &ReadOptions, job: &Job) -> Result<RawTable> {
        let (schema, most_rows) = (self.dataset.schema().clone(), self.most_rows());
        ensure!(self.row_bytes > 0, "it has no variables");
        check_size(most_rows, schema.variables().len())?;
        let meanings: Vec<Meaning> = schema.variables().iter().map(meaning).collect();
        let variables = meanings.iter().map(|&meaning| Variable::new(meaning, most_rows));
        let mut variables: Vec<Variable> = variables.collect::<Result<_>>()?;
        let mut rows = 0;
        while let Some(record) = self.dataset.next_lazy_record()? {
            job.check()?;
            rows += 1;
            for (value, variable) in record.iter().zip(&mut variables) {
                match value? {
                    XportValue::Character(text) => push_unsettled(&mut variable.cells, &text)?,
                    XportValue::Number(value) => variable.push_number(with_zeros(value)),
                }
            }
        }
        let unread = self.data.get(rows * self.row_bytes..).unwrap_or_default();
        ensure!(unread.iter().all(|byte| b" \0".contains(byte)), "{DAMAGED} in row {}", rows + 1);
        // Only version 8 can state its rows. Blank ones at the end cannot be told from padding.
        if let Some(stated) = schema.record_count().filter(|&stated| stated > most_rows as u64) {
            check_rows(rows, usize::try_from(stated)?)?;
        }

        let headers = schema.variables().iter().map(|it| it.full_name().to_owned()).collect();
        let format = Format::SasTransport { member: schema.dataset_name().to_owned() };
        let columns = variables.into_iter().map(Variable::into_column).collect();
        let mut table = RawTable::typed(format, headers, columns);
        encoding::settle(&mut table, LOSSLESS, encoding::named(options)?);
        warn_of_times(&mut table, &meanings);
        Ok(table)
    }
}

fn meaning(variable: &XportVariable) -> Meaning {
    match variable.value_type() {
        SasVariableType::Character => Meaning::Text,
        SasVariableType::Numeric => Meaning::of_number(variable.full_format()),
    }
}

/// The crate calls any number missing that has a sign or an exponent but no digits. Unless that
/// first byte is one of SAS's tags, it is zero.
fn with_zeros(value: f64) -> f64 {
    let is_zero = value.is_nan() && !matches!(missing_tag(value), b'.' | b'_' | b'A'..=b'Z');
    if is_zero { 0.0 } else { value }
}
