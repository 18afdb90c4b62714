//! Encodings. Digits and delimiters are the same bytes in all but UTF-16, so a file is parsed as
//! bytes, and only its different texts are decoded, once, at the end.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::data::cells::Cells;
use crate::data::names::tidied;
use crate::files;

/// The encoding that a byte-order mark declares, or else the user's label.
pub(crate) fn declared(start: &[u8], label: Option<&str>) -> Result<Option<&'static Encoding>> {
    let named = label.map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).with_context(|| {
            format!("{label} is not a known encoding; try utf-8, windows-1252 or utf-16le")
        })
    });
    Ok(Encoding::for_bom(start).map(|(marked, _)| marked).or(named.transpose()?))
}

/// The stream without its byte-order mark, and as UTF-8 if it was UTF-16.
pub(crate) fn ascii_compatible(
    stream: impl Read,
    declared: Option<&'static Encoding>,
) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(declared.filter(|encoding| !encoding.is_ascii_compatible()))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream)
}

/// Makes the columns' texts UTF-8. Gives the headers as text, and the file's encoding.
pub(crate) fn texts(
    headers: &[Vec<u8>],
    columns: &mut [Cells],
    declared: Option<&'static Encoding>,
) -> (Vec<String>, &'static Encoding) {
    let encoding = declared.unwrap_or_else(|| {
        // The top of the file would not do as a sample: the first accent may come in the last row.
        let texts = columns.iter().flat_map(|column| column.texts.iter());
        let texts = headers.iter().map(Vec::as_slice).chain(texts).filter(|text| !text.is_ascii());
        let sample: Vec<&[u8]> = texts.take(10_000).flat_map(|text| [text, b" "]).collect();
        files::encoding_of(&sample.concat())
    });
    let held_as = if encoding.is_ascii_compatible() { encoding } else { UTF_8 };
    let tidy = |text: &[u8]| tidied(&held_as.decode_without_bom_handling(text).0);
    columns.par_iter_mut().for_each(|column| {
        if !column.texts.iter().all(|text| text.iter().all(u8::is_ascii_graphic)) {
            column.texts = Arc::new(column.texts.map(|text, to| to.extend(tidy(text).bytes())));
        }
    });
    (headers.iter().map(|header| tidy(header)).collect(), encoding)
}
