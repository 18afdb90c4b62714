//! Data frames in R's .rds files, which hold one object, and its workspaces, which hold any number.

mod column;
mod stream;
mod vectors;

use anyhow::{Result, bail, ensure};
use encoding_rs::UTF_8;
use rd_rds::{RObject, RValue};

use self::column::Column;
use self::vectors::Vectors;
use super::{encoding, tables};
use crate::data::limits::{check_size, check_unpacked};
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::data::source::Format;
use crate::job::Job;
use crate::notice::FormatNotice;

const OBJECT: &[u8] = b"X\n\0\0\0";

pub(crate) fn starts_object(bytes: &[u8]) -> bool {
    bytes.starts_with(OBJECT)
}

pub(crate) fn starts_workspace(bytes: &[u8]) -> bool {
    matches!(bytes, [b'R', b'D', b'X', b'2' | b'3', b'\n', rest @ ..] if starts_object(rest))
}

pub(crate) fn read_object(bytes: Vec<u8>, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let vectors = Vectors { encoding: UTF_8, packed: bytes.len() as u64 };
    let object = stream::decode(&bytes, false, job)?;
    drop(bytes);
    ensure!(is_frame(&object, vectors), "it holds something other than a data frame");
    table(&object, Format::R { object: None }, vectors, options, job)
}

pub(crate) fn read_workspace(bytes: Vec<u8>, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let vectors = Vectors { encoding: UTF_8, packed: bytes.len() as u64 };
    let workspace = stream::decode(&bytes["RDX3\n".len()..], true, job)?;
    drop(bytes);
    let objects = workspace.attributes().iter().filter(|it| is_frame(it.value(), vectors));
    let (names, frames): (Vec<String>, Vec<&RObject>) =
        objects.map(|it| (it.name().as_str().to_owned(), it.value())).unzip();
    ensure!(!frames.is_empty(), "none of its objects is a data frame");
    let cells = |frame: &&RObject| Ok(rows(frame, vectors)?.saturating_mul(width(frame, vectors)?));
    let cells: Vec<usize> = frames.iter().map(cells).collect::<Result<_>>()?;
    let (chosen, others) = tables::choose(&names, &cells, "data frame", options)?;
    let format = Format::R { object: Some(names[chosen].clone()) };
    let mut table = table(frames[chosen], format, vectors, options, job)?;
    others.into_iter().for_each(|others| table.source.warn(others.into()));
    Ok(table)
}

fn is_frame(object: &RObject, vectors: Vectors) -> bool {
    let classes = vectors.strings(object.attributes().get("class"));
    classes.is_ok_and(|classes| classes.iter().any(|class| class == "data.frame"))
}

fn width(frame: &RObject, vectors: Vectors) -> Result<usize> {
    Ok(vectors.strings(frame.attributes().get("names"))?.len())
}

fn rows(frame: &RObject, vectors: Vectors) -> Result<usize> {
    let Some(names) = frame.attributes().get("row.names") else {
        bail!("it is damaged: its data frame does not give the number of rows");
    };
    Ok(match &*vectors.values(names)? {
        RValue::Integer(names) => match names[..] {
            // Row names of 1 to n are stored as NA and n, with either sign.
            [None, Some(rows)] => rows.unsigned_abs() as usize,
            _ => names.len(),
        },
        RValue::Real(names) => names.len(),
        RValue::Character(names) => names.len(),
        _ => 0,
    })
}

fn table(
    frame: &RObject,
    format: Format,
    vectors: Vectors,
    options: &ReadOptions,
    job: &Job,
) -> Result<RawTable> {
    let encoding = encoding::named(options)?;
    let encoding = encoding.unwrap_or_else(|| encoding::likeliest(vectors::unmarked(frame)));
    let vectors = Vectors { encoding, ..vectors };
    let (names, rows) = (vectors.strings(frame.attributes().get("names"))?, rows(frame, vectors)?);
    let objects = vectors.values(frame)?;
    let objects = match &*objects {
        RValue::List(objects) if objects.len() == names.len() => objects,
        _ => bail!("it is damaged: its data frame does not have a name for each column"),
    };
    check_size(rows, names.len())?;
    check_unpacked((rows * names.len()) as u64, vectors.packed)?;

    let mut table = RawTable::typed(format, Vec::new(), Vec::new());
    let mut skipped = Vec::new();
    for (name, object) in names.into_iter().zip(objects) {
        job.check()?;
        let column = Column { name: &name, object, vectors };
        let Some(raw) = column.read(rows, options)? else {
            skipped.push(name);
            continue;
        };
        if let Some(unit) = column.unit_of_time()? {
            table.source.warn(FormatNotice::Durations { column: name.clone(), unit }.into());
        }
        table.headers.push(name);
        table.columns.push(raw);
    }
    super::note_lists(&mut table, skipped)?;
    Ok(table)
}
