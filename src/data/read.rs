//! Opening a data file, whatever its format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::CrcReader;
use flate2::read::MultiGzDecoder;

use super::binary::{excel, parquet, stata};
use super::options::ReadOptions;
use super::raw::RawTable;
use super::source::Format;
use super::table::Table;
use super::{delimited, interpret, limits};
use crate::job::{Cancelled, Job};
use crate::notice::Reason;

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
    stream.take(16).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

fn read_raw(stream: Stream, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let (start, mut stream) = peek(stream)?;
    if !start.starts_with(GZIP) {
        return read_unpacked(&mut stream, options, job);
    }
    let packed = Watched { stream, done: 0, size: 0, job: &job.quiet() };
    let mut stream = Gunzipped { decoder: MultiGzDecoder::new(packed), unpacked: 0 };
    let mut table = read_unpacked(&mut stream, options, job)?;
    table.source.format = Format::Gzipped(Box::new(table.source.format));
    Ok(table)
}

const GZIP: &[u8] = b"\x1F\x8B";

/// Formats that users may have, with what to do about them.
const NOT_READ: [(&[u8], &str); 11] = [
    (GZIP, "it is packed with gzip twice; unpack it once"),
    (b"$FL2", SPSS),
    (b"$FL3", SPSS),
    (b"RDX2\n", R),
    (b"RDX3\n", R),
    (b"X\n\0\0\0", R),
    (b"HEADER RECORD", SAS),
    (b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA", SAS),
    (b"BZh91AY", "it is packed with bzip2; unpack it first"),
    (b"\xFD7zXZ", "it is packed with xz; unpack it first"),
    (b"\x28\xB5\x2F\xFD", "it is packed with zstd; unpack it first"),
];
const SPSS: &str = "it is an SPSS file; save it from SPSS as Stata, Excel or CSV";
const SAS: &str = "it is a SAS file; export it as Stata, Excel or CSV";
const R: &str = "it is an R file; write it out with write.csv";

fn read_unpacked(stream: Stream, options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let (start, mut stream) = peek(stream)?;
    if let Some((_, advice)) = NOT_READ.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("{advice}");
    }
    if excel::starts(&start) {
        return read_whole(stream, "a workbook", |bytes| excel::read(&bytes, options, job));
    }
    ensure!(options.sheet.is_none(), "it is not a workbook, so there is no sheet to pick");
    if stata::starts(&start) {
        read_whole(stream, "Stata data", |bytes| stata::read(&bytes, job))
    } else if matches!(start[..], [b'P', b'A', b'R', b'1', 0x15, ..]) {
        read_whole(stream, "Parquet", |bytes| parquet::read(bytes, job))
    } else {
        delimited::read(&start, &mut stream, options, job)
    }
}

fn read_whole(
    mut stream: impl Read,
    format: &str,
    parse: impl FnOnce(Vec<u8>) -> Result<RawTable>,
) -> Result<RawTable> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    // A damaged file must not end the program, should a false offset make its crate panic.
    catch_unwind(AssertUnwindSafe(|| parse(bytes)))
        .unwrap_or_else(|_| Err(anyhow!("it is damaged")))
        // A crate's error repeats itself in its sources, so they are cut off.
        .map_err(|error| if error.is::<Reason>() { error } else { anyhow!("{error}") })
        .with_context(|| format!("cannot read it as {format}"))
}

/// Unpacks gzip, up to the limit for the packed bytes read so far.
struct Gunzipped<'a, R> {
    decoder: MultiGzDecoder<Watched<'a, R>>,
    unpacked: u64,
}

impl<R: Read> Read for Gunzipped<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!("its gzip packing is damaged or cut short ({error})"))
        })?;
        self.unpacked += length as u64;
        limits::check_unpacked(self.unpacked, self.decoder.get_ref().done)
            .map_err(io::Error::other)?;
        Ok(length)
    }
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
