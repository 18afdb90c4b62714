//! Opening a data file, whatever its format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::CrcReader;

use super::binary::packing::Packing;
use super::binary::{codebook, contained, excel, parquet, r, sas, spss, stata};
use super::options::ReadOptions;
use super::raw::RawTable;
use super::source::Format;
use super::table::Table;
use super::{delimited, interpret};
use crate::job::{Cancelled, Job};

/// The name of the source when the path is `-`.
pub(crate) const STANDARD_INPUT: &str = "standard input";

/// Reads a data file, or standard input if the path is `-`. The format is told from the contents.
/// An error is a chain that starts with the name of the file.
pub(crate) fn read(path: &Path, options: &ReadOptions, job: &Job) -> Result<Table> {
    if path == Path::new("-") {
        return read_stream(STANDARD_INPUT, io::stdin(), 0, options, job);
    }
    let name = path.display().to_string();
    let file = crate::files::open(path)?;
    let size = File::metadata(&file).map_or(0, |metadata| metadata.len());
    read_stream(&name, file, size, options, job)
}

/// Reads a file that is already in memory. `name` is for messages.
pub(crate) fn read_bytes(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    job: &Job,
) -> Result<Table> {
    read_stream(name, bytes, bytes.len() as u64, options, job)
}

fn read_stream(
    name: &str,
    stream: impl Read + Send,
    size: u64,
    options: &ReadOptions,
    job: &Job,
) -> Result<Table> {
    options.check()?;
    let mut stream = CrcReader::new(Watched { stream, done: 0, size, job });
    let table = read_raw(&mut stream, options, job).and_then(|mut raw| {
        io::copy(&mut stream, &mut io::sink())?;
        raw.source.name = name.to_owned();
        raw.source.fingerprint =
            format!("crc32:{:08x}:{}", stream.crc().sum(), stream.get_ref().done);
        interpret::table(raw, options, job)
    });
    job.check()?;
    table.with_context(|| name.to_owned())
}

type Stream<'a> = &'a mut (dyn Read + Send);

/// The first bytes of a stream, and the whole stream again.
fn peek(stream: Stream) -> Result<(Vec<u8>, impl Read + Send)> {
    let mut start = Vec::new();
    stream.take(64).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

fn read_raw(stream: Stream, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let (start, mut stream) = peek(stream)?;
    let Some(packing) = Packing::of(&start) else {
        return read_unpacked(&mut stream, options, job);
    };
    let mut table = packing.unpack(stream, |stream| read_unpacked(stream, options, job))?;
    let unpacked = Box::new(table.source.format);
    table.source.format = Format::Packed { packing: packing.name(), unpacked };
    Ok(table)
}

/// What to do about a format that users may have, but that is not read.
fn advice(start: &[u8]) -> Option<&'static str> {
    let has = |mark: &[u8]| memchr::memmem::find(start, mark).is_some();
    // R's text form gives its version, and then those of the writer and of the oldest reader.
    let is_r_text = |version: &[u8], oldest: &[u8]| start.starts_with(version) && has(oldest);
    Some(match start {
        _ if Packing::of(start).is_some() => "it is packed twice; unpack it once",
        _ if is_r_text(b"A\n2\n", b"\n131840\n") || is_r_text(b"A\n3\n", b"\n197888\n") => R_TEXT,
        [b'R', b'D', b'A', b'2' | b'3', b'\n', b'A', b'\n', ..] => R_TEXT,
        _ if start.starts_with(b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x63") => {
            "it is a SAS catalogue of formats, which holds no data; open the .sas7bdat file"
        }
        _ if start.starts_with(b"**COMPRESSED** **COMPRESSED**") => {
            "it was made by SAS's PROC CPORT; save it from SAS as .sas7bdat or with the XPORT engine"
        }
        _ if start.starts_with(b"\xC1\xE2\xC3\xC9\xC9\x40\xE2\xD7\xE2\xE2")
            || has(b"SPSS PORT FILE") =>
        {
            "it is an SPSS portable file; save it from SPSS or PSPP as .sav"
        }
        _ => return None,
    })
}

const R_TEXT: &str = "it is an R file in text form; save it again without ascii = TRUE";

fn read_unpacked(stream: Stream, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let (start, mut stream) = peek(stream)?;
    if let Some(advice) = advice(&start) {
        bail!("{advice}");
    }
    if excel::starts(&start) {
        return read_whole(stream, "a workbook", |bytes| excel::read(&bytes, options, job));
    } else if r::starts_workspace(&start) {
        return read_whole(stream, "R data", |bytes| r::read_workspace(bytes, options, job));
    } else if sas::transport::starts(&start) {
        return read_whole(stream, "SAS data", |bytes| sas::transport::read(&bytes, options, job));
    }
    ensure!(options.sheet.is_none(), "it is not a workbook, so there is no sheet to pick");
    if stata::starts(&start) {
        read_whole(stream, "Stata data", |bytes| stata::read(&bytes, options, job))
    } else if parquet::starts(&start) {
        read_whole(stream, "Parquet", |bytes| parquet::read(bytes, options, job))
    } else if spss::starts(&start) {
        read_whole(stream, "SPSS data", |bytes| spss::read(&bytes, options, job))
    } else if sas::dataset::starts(&start) {
        read_whole(stream, "SAS data", |bytes| sas::dataset::read(bytes, options, job))
    } else if r::starts_object(&start) {
        read_whole(stream, "R data", |bytes| r::read_object(bytes, options, job))
    } else {
        delimited::read(&start, &mut stream, options, job)
    }
}

fn read_whole(
    mut stream: impl Read,
    format: &str,
    parse: impl FnOnce(Vec<u8>) -> Result<RawTable> + Send,
) -> Result<RawTable> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let mut table =
        contained::run(|| parse(bytes)).with_context(|| format!("cannot read it as {format}"))?;
    codebook::warn_of_missing_codes(&mut table);
    Ok(table)
}

/// Reports progress through the file, and stops when the job is cancelled.
struct Watched<'a, R> {
    stream: R,
    done: u64,
    /// Zero when unknown.
    size: u64,
    job: &'a Job,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.done += length as u64;
        let advanced = self.job.advance("reading", self.done, self.size.max(self.done));
        advanced.map_err(|Cancelled| io::Error::other(Cancelled))?;
        Ok(length)
    }
}
