//! Checks the sizes that a page states. The `parquet` crate reserves them, up to 2 GB and more,
//! before it reads, and a failed reservation ends the program.

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::data::limits;

/// A file whose pages are checked as the crate comes to their headers.
pub(super) struct CheckedFile(pub Bytes);

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for CheckedFile {
    type T = <Bytes as ChunkReader>::T;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        const FOOTER_BYTES: usize = 8;
        let header = self.0.get(start as usize..).filter(|rest| rest.len() > FOOTER_BYTES);
        if header.is_some_and(|header| is_false(header, limits::unpacked_bytes(self.len()))) {
            return Err(ParquetError::General(format!(
                "the page at byte {start} has a false size"
            )));
        }
        self.0.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}

/// A header starts with the page's type, its unpacked and packed sizes, and perhaps a checksum. That
/// of a dictionary goes on to its number of values, each of which takes a byte at least.
fn is_false(mut header: &[u8], most_bytes: u64) -> bool {
    const DICTIONARY: u64 = 2;
    let [kind, unpacked, ..] = [(); 4].map(|()| next_integer(&mut header));
    let values = header.get(1..).and_then(|mut inner| next_integer(&mut inner));
    unpacked > Some(most_bytes) || (kind == Some(DICTIONARY) && values > unpacked)
}

/// Takes the next field if it is a 32-bit integer in Thrift's compact form: seven bits to a byte, of
/// which the lowest is the sign.
fn next_integer(fields: &mut &[u8]) -> Option<u64> {
    let digits = fields.strip_prefix(&[0x15])?;
    let last = digits.iter().take(9).position(|byte| byte & 0x80 == 0)?;
    *fields = &digits[last + 1..];
    Some(digits[..=last].iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7F)) >> 1)
}
