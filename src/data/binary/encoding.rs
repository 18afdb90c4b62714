//! Text in formats that do not state their encoding, or whose writers often state it wrongly.

use std::sync::Arc;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, WINDOWS_1252};

use super::check_cell;
use crate::data::cells::Cells;
use crate::data::names::tidied;
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::files;

/// Gives every byte a character of its own, so a crate that decodes with it neither fails nor loses
/// anything, and [`settle`] can have the bytes back.
pub(super) const LOSSLESS: &Encoding = WINDOWS_1252;

/// The encoding that the user has named.
pub(super) fn named(options: &ReadOptions) -> Result<Option<&'static Encoding>> {
    let known = |label: &String| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible())
            .with_context(|| format!("{label} cannot be its encoding; try utf-8 or windows-1252"))
    };
    options.encoding.as_ref().map(known).transpose()
}

pub(super) fn likeliest(texts: impl Iterator<Item = impl AsRef<[u8]>>) -> &'static Encoding {
    let mut sample = Vec::new();
    for text in texts.filter(|text| !text.as_ref().is_ascii()).take(10_000) {
        sample.extend([text.as_ref(), b" "].concat());
    }
    files::encoding_of(&sample)
}

/// Adds a text that [`settle`] will decode and tidy. Tidying first would harm it, since a byte of a
/// letter can pass for a space.
pub(super) fn push_unsettled(cells: &mut Cells, text: &str) -> Result<()> {
    check_cell(text)?;
    cells.push_text(text.trim_ascii().as_bytes());
    Ok(())
}

/// Rewrites all the text of a table that was decoded as `read_as`, in the `actual` encoding or else
/// the likeliest. No cell can be added afterwards.
pub(super) fn settle(
    table: &mut RawTable,
    read_as: &'static Encoding,
    actual: Option<&'static Encoding>,
) {
    let stored = |text: &[u8]| read_as.encode(&String::from_utf8_lossy(text)).0.into_owned();
    let actual = actual.unwrap_or_else(|| {
        let in_columns = table.columns.iter().flat_map(|column| {
            let labels = column.labels.iter().map(|(_, label)| label.as_bytes());
            labels.chain(column.cells.texts.iter())
        });
        let texts = table.headers.iter().map(String::as_bytes).chain(in_columns);
        likeliest(texts.filter(|text| !text.is_ascii()).map(stored))
    });
    let settled = |text: &[u8]| tidied(&actual.decode_without_bom_handling(&stored(text)).0);
    let rewrite = |text: &mut String| *text = settled(text.as_bytes());
    table.headers.iter_mut().for_each(rewrite);
    for column in &mut table.columns {
        column.declared_missing.iter_mut().for_each(rewrite);
        column.labels.iter_mut().for_each(|(_, label)| rewrite(label));
        column.labels.retain(|(_, label)| !label.is_empty());
        let texts = &mut column.cells.texts;
        if !texts.iter().all(|text| text.iter().all(u8::is_ascii_graphic)) {
            *texts = Arc::new(texts.map(|text, to| to.extend(settled(text).bytes())));
        }
    }
}
