//! Encodings. Digits and delimiters are the same bytes in all but UTF-16, so a file is parsed as
//! bytes, and only its different texts are decoded, once, at the end.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use encoding_rs::{Decoder, Encoding, UTF_8};
use rayon::prelude::*;

use crate::data::cells::Cells;
use crate::data::names::tidied;
use crate::files;

pub type Stream<'a> = Box<dyn Read + Send + 'a>;

/// The encoding that the user or a byte-order mark has declared.
pub struct Declared(Option<&'static Encoding>);

/// The stream without its byte-order mark, and as UTF-8 if it was UTF-16.
pub fn ascii_compatible<'a>(
    stream: &'a mut (dyn Read + Send),
    label: Option<&str>,
) -> Result<(Stream<'a>, Declared)> {
    let named = label.map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            anyhow!("{label} is not a known encoding; try utf-8, windows-1252 or utf-16le")
        })
    });
    let mut encoding = named.transpose()?;
    let mut start = Vec::new();
    stream.take(3).read_to_end(&mut start)?;
    if let Some((marked, length)) = Encoding::for_bom(&start) {
        start.drain(..length);
        encoding = Some(marked);
    }
    let stream = Cursor::new(start).chain(stream);
    let stream: Stream = match encoding.filter(|encoding| !encoding.is_ascii_compatible()) {
        None => Box::new(stream),
        Some(encoding) => Box::new(Transcoded {
            stream,
            decoder: Some(encoding.new_decoder_without_bom_handling()),
            ready: Cursor::default(),
        }),
    };
    Ok((stream, Declared(encoding)))
}

impl Declared {
    /// Makes the columns' texts UTF-8. Gives the headers as text, and the encoding's name.
    pub fn decode(
        &self,
        headers: &[Vec<u8>],
        columns: &mut [Cells],
    ) -> (Vec<String>, &'static str) {
        let encoding = self.0.unwrap_or_else(|| {
            let texts = columns.iter().flat_map(|column| column.texts.iter());
            let texts = headers.iter().map(Vec::as_slice).chain(texts);
            let mut sample = Vec::new();
            for text in texts.filter(|text| !text.is_ascii()).take(10_000) {
                sample.extend_from_slice(text);
                sample.push(b' ');
            }
            files::encoding_of(&sample)
        });
        let held_as = if encoding.is_ascii_compatible() { encoding } else { UTF_8 };
        let tidy = |text: &[u8]| tidied(&held_as.decode_without_bom_handling(text).0);
        columns.par_iter_mut().for_each(|column| {
            if !column.texts.iter().all(|text| text.iter().all(u8::is_ascii_graphic)) {
                column.texts = Arc::new(column.texts.map(|text, to| to.extend(tidy(text).bytes())));
            }
        });
        (headers.iter().map(|header| tidy(header)).collect(), encoding.name())
    }
}

struct Transcoded<R> {
    stream: R,
    /// Gone once the stream has ended.
    decoder: Option<Decoder>,
    ready: Cursor<String>,
}

impl<R: Read> Read for Transcoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.ready.read(buffer)?;
            let Some(decoder) = self.decoder.as_mut().filter(|_| length == 0 && !buffer.is_empty())
            else {
                return Ok(length);
            };
            let mut bytes = Vec::new();
            let ended = (&mut self.stream).take(1 << 16).read_to_end(&mut bytes)? == 0;
            let mut text = String::with_capacity(3 * bytes.len() + 16);
            let _ = decoder.decode_to_string(&bytes, &mut text, ended);
            self.ready = Cursor::new(text);
            if ended {
                self.decoder = None;
            }
        }
    }
}
