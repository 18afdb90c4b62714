//! Checks the lengths that a Stata file states. The `dta` crate reserves a stated length, up to
//! 4 GB, before it reads, and a failed reservation ends the program.

use std::cell::Cell;
use std::io::{self, Read};

use anyhow::{Result, ensure};
use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::header::Header;
use dta::stata::dta::release::Release;

/// A file that is read through a shared reference, so that checks can look ahead of its reader.
pub struct StataFile<'a> {
    bytes: &'a [u8],
    position: Cell<usize>,
}

impl Read for &StataFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (&self.bytes[self.position.get()..]).read(buffer)?;
        self.position.set(self.position.get() + length);
        Ok(length)
    }
}

impl<'a> StataFile<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: Cell::new(0) }
    }

    /// Checks every characteristic. The reader must stand at the start of their section.
    pub(crate) fn check_characteristics(&self, header: &Header) -> Result<()> {
        let mut at = self.position.get();
        if header.release().is_xml_like() {
            at = self.after("<characteristics>", at).unwrap_or(at);
            while let Some(field) = self.after("<ch>", at) {
                at = field + 4 + self.length_at(field, header)? + "</ch>".len();
            }
        } else if header.release() >= Release::V110 {
            // Each starts with a byte for its kind, and kind 0 ends the section.
            while self.bytes.get(at).is_some_and(|&kind| kind != 0) {
                at += 1 + 4 + self.length_at(at + 1, header)?;
            }
        }
        Ok(())
    }

    /// Checks the long string that the reader comes to next, if there is one.
    pub(crate) fn check_long_string(&self, header: &Header) -> Result<()> {
        let at = self.position.get();
        if let Some(entry) = self.after("GSO", self.after("<strls>", at).unwrap_or(at)) {
            // The variable, the row and a byte for the kind come before the length.
            let row_width = if header.release() >= Release::V118 { 8 } else { 4 };
            self.length_at(entry + 4 + row_width + 1, header)?;
        }
        Ok(())
    }

    /// Checks the set of value labels that the reader comes to next, if there is one.
    pub(crate) fn check_label_set(&self, header: &Header) -> Result<()> {
        let at = self.position.get();
        let field = if header.release().is_xml_like() {
            self.after("<lbl>", self.after("<value_labels>", at).unwrap_or(at))
        } else {
            (header.release() >= Release::V108).then_some(at)
        };
        if let Some(field) = field {
            self.length_at(field, header)?;
        }
        Ok(())
    }

    fn after(&self, tag: &str, at: usize) -> Option<usize> {
        self.bytes.get(at..)?.starts_with(tag.as_bytes()).then_some(at + tag.len())
    }

    /// The four-byte length at `at`, or 0 past the end of the file, which the reader reports.
    fn length_at(&self, at: usize, header: &Header) -> Result<usize> {
        let Some((&field, rest)) = self.bytes.get(at..).and_then(<[u8]>::split_first_chunk) else {
            return Ok(0);
        };
        let length = match header.byte_order() {
            ByteOrder::BigEndian => u32::from_be_bytes(field),
            ByteOrder::LittleEndian => u32::from_le_bytes(field),
        } as usize;
        ensure!(
            length <= rest.len(),
            "it is cut short or damaged: the length at byte {at} runs past the end of the file"
        );
        Ok(length)
    }
}
