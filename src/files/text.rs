//! Opening files, and turning their bytes into text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::stamp::Stamp;
use super::unreadable;

/// Opens a file to read. The error names it.
pub(crate) fn open(path: &Path) -> Result<File> {
    ensure!(!path.is_dir(), "cannot read {}: it is a folder", path.display());
    File::open(path).map_err(|error| unreadable(path, error))
}

/// The text of a graph, study or lesson file of at most `limit` bytes, in any usual encoding.
pub(crate) fn read_text(path: &Path, limit: usize) -> Result<String> {
    Ok(read_stamped_text(path, limit)?.0)
}

/// The text, and the stamp with which to save it again.
pub(crate) fn read_stamped_text(path: &Path, limit: usize) -> Result<(String, Stamp)> {
    let mut bytes = Vec::new();
    let read = open(path)?.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes);
    read.map_err(|error| unreadable(path, error))?;
    ensure!(
        bytes.len() <= limit,
        "{} is over the limit of {} bytes for this kind of file",
        path.display(),
        crate::text::count(limit as f64)
    );
    Ok((decode(&bytes), Stamp::of_contents(&bytes)))
}

/// Bytes as text. A byte-order mark decides the encoding if there is one, and is dropped.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into_owned()
}

/// The likeliest encoding of text without a byte-order mark.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
