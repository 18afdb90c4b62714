//! Decoding R's serialisation. The `rd-rds` crate reads vectors, lists and attributes strictly, and
//! stops at any other item. Those that turn up in and around data frames are made of parts that it
//! does read, so each has its first word rewritten, to make it a list of those parts.

use anyhow::{Result, anyhow, bail, ensure};
use rd_rds::{ByteCursor, Error, Header, Limits, NativeEncodingPolicy, ParseOptions, RObject};

use crate::data::binary::DAMAGED;
use crate::data::limits;
use crate::job::Job;

// An item starts with a word whose last byte is its type.
const SYMBOL: u32 = 1;
const PAIR: u32 = 2;
const FUNCTION: u32 = 3;
const CALL: u32 = 6;
const CHARACTERS: u32 = 9;
const INTEGERS: u32 = 13;
const LIST: u32 = 19;
const POINTER: u32 = 22;
/// The last of the types that R code can see.
const S4_OBJECT: u32 = 25;
const ALTREP: u32 = 238;
const NO_ARGUMENT: u32 = 251;
const NULL: u32 = 254;
const REFERENCE: u32 = 255;
const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;

/// Put before a run of named pairs, this makes them the attributes of an empty list.
const HOLDER: [u32; 2] = [LIST | HAS_ATTRIBUTES, 0];
/// Each object of a workspace counts as a level.
const DEEPEST: u32 = 2_000;

const NOT_PLAIN: &str = "it holds more than plain data, such as a compiled function or a fitted \
    model; save the table alone in R, with saveRDS(data.frame(x), file)";

/// The objects of a workspace come back as the attributes of an empty list.
pub(super) fn decode(bytes: &[u8], is_workspace: bool, job: &Job) -> Result<RObject> {
    let mut stream = with_altrep_as_lists(bytes);
    if is_workspace {
        let mut cursor = ByteCursor::new(bytes);
        Header::parse(&mut cursor).map_err(damaged)?;
        stream.splice(cursor.position()..cursor.position(), as_bytes(&HOLDER));
    }
    // The crate reserves nothing on the word of a length, so the file's size is limit enough.
    let limits = Limits::default()
        .max_depth(DEEPEST)
        .max_vector_len(usize::MAX)
        .max_total_elements(usize::MAX);
    let options = ParseOptions::default()
        .limits(limits)
        .native_encoding_policy(NativeEncodingPolicy::AssumeUtf8);
    // Each rewrite starts the decoding again.
    let passes = (limits::UNPACKED_BYTES as usize / stream.len().max(1 << 16)).max(16);
    for _ in 0..passes {
        job.check()?;
        match rd_rds::parse_with_options(&stream, options) {
            Ok(object) => return Ok(object),
            Err(error @ Error::UnsupportedSexp { offset, .. }) => {
                let first = word(&stream, offset).unwrap_or_default();
                let Some(words) = as_list(first) else {
                    let is_known = first & 0xFF <= S4_OBJECT && first & 0xFF != LIST;
                    ensure!(is_known, damaged(error));
                    bail!("it is damaged, or {NOT_PLAIN}");
                };
                stream.splice(offset..offset + 4, as_bytes(&words));
            }
            Err(error) => return Err(damaged(error)),
        }
    }
    bail!(NOT_PLAIN)
}

fn damaged(error: Error) -> anyhow::Error {
    anyhow!("{DAMAGED} ({error})")
}

/// What to write in place of an item's first word.
fn as_list(first: u32) -> Option<Vec<u32>> {
    let (has_attributes, has_tag) = (first & HAS_ATTRIBUTES != 0, first & HAS_TAG != 0);
    match first & 0xFF {
        // Attributes and a tag if it has them, then a head and a tail. A formula is made of calls.
        PAIR | FUNCTION | CALL => {
            let parts = 2 + u32::from(has_attributes) + u32::from(has_tag);
            let holder = HOLDER.into_iter().filter(|_| has_attributes);
            Some([LIST, parts].into_iter().chain(holder).collect())
        }
        // readr and data.table leave these in their tables. Later items refer to earlier ones by
        // number, and a pointer takes a number, so a symbol goes before its two parts to take that.
        POINTER => {
            let name = u32::from_be_bytes(*b"none");
            Some(vec![LIST | first & HAS_ATTRIBUTES, 3, SYMBOL, CHARACTERS, 4, name])
        }
        NO_ARGUMENT => Some(vec![NULL]),
        _ => None,
    }
}

/// R stores a vector such as 1:n as a class, a state and attributes (ALTREP). A table may have one in
/// every column, so they are all rewritten in one pass, known by their ten fixed words.
fn with_altrep_as_lists(bytes: &[u8]) -> Vec<u8> {
    let (mut stream, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for type_byte in memchr::memmem::find_iter(bytes, &[ALTREP as u8, 0, 0, 0, PAIR as u8]) {
        if let Some(start) = type_byte.checked_sub(3).filter(|&start| start >= done)
            && let Some((list, end)) = altrep_as_list(bytes, start)
        {
            stream.extend_from_slice(&bytes[done..start]);
            stream.extend(list);
            done = end;
        }
    }
    stream.extend_from_slice(&bytes[done..]);
    stream
}

/// The start of a list of the class, its package and the parts of the state, and where the rest of
/// the item begins.
fn altrep_as_list(bytes: &[u8], start: usize) -> Option<(Vec<u8>, usize)> {
    let after = |at: usize, words: &[u32]| {
        bytes.get(at..)?.starts_with(&as_bytes(words)).then_some(at + 4 * words.len())
    };
    let symbol_at = |at: usize| match word(bytes, at)? & 0xFF {
        REFERENCE => Some(at..at + 4),
        SYMBOL => Some(at..(at + 12).checked_add(word(bytes, at + 8)? as usize)?),
        _ => None,
    };
    let class = symbol_at(start + 8)?;
    let package = symbol_at(after(class.end, &[PAIR])?)?;
    let vector_type = after(package.end, &[PAIR, INTEGERS, 1])?;
    let state = after(vector_type + 4, &[NULL])?;
    let (parts, rest) = after(state, &[PAIR]).map_or((3, state), |rest| (4, rest));
    let list = as_bytes(&[LIST | HAS_ATTRIBUTES, parts]);
    Some(([&list, &bytes[class], &bytes[package]].concat(), rest))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_be_bytes)
}

fn as_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}
