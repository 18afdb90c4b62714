//! Compression around a whole file, of any format. R saves with each of these.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use liblzma::read::XzDecoder;

use crate::data::limits;

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Packing {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', b'&', ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        }
    }

    /// Hands the unpacked stream to `read`.
    pub(crate) fn unpack<T>(
        self,
        stream: impl Read + Send,
        read: impl FnOnce(&mut (dyn Read + Send)) -> Result<T>,
    ) -> Result<T> {
        let packed = AtomicU64::new(0);
        let decoder = self.decoder(Counted { stream, count: &packed })?;
        read(&mut Unpacked { packing: self, decoder, packed: &packed, unpacked: 0 })
    }

    fn decoder<'a>(self, packed: impl Read + Send + 'a) -> Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(XzDecoder::new_multi_decoder(packed)),
            Self::Zstd => Box::new(zstd::Decoder::new(packed)?),
        })
    }
}

/// Unpacks a stream, up to the limit for the packed bytes read so far.
struct Unpacked<'a> {
    packing: Packing,
    decoder: Box<dyn Read + Send + 'a>,
    packed: &'a AtomicU64,
    unpacked: u64,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| {
            let packing = self.packing.name();
            io::Error::other(format!("its {packing} packing is damaged or cut short ({error})"))
        })?;
        self.unpacked += length as u64;
        limits::check_unpacked(self.unpacked, self.packed.load(Ordering::Relaxed))
            .map_err(io::Error::other)?;
        Ok(length)
    }
}

/// Counts the bytes that a decoder takes, where its owner can see them.
struct Counted<'a, R> {
    stream: R,
    count: &'a AtomicU64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.count.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}
