//! Column names inside conditions and formulas. Backticks quote a name, and are doubled within it.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

/// Longer text is no condition or formula that a person wrote.
const LONGEST_TEXT: usize = 16_384;

/// Reads a condition or a formula from left to right.
pub(super) struct NameReader<'a> {
    whole: &'a str,
    rest: &'a str,
    is_column: &'a dyn Fn(&str) -> bool,
}

impl<'a> NameReader<'a> {
    pub(crate) fn new(text: &'a str) -> Result<Self> {
        ensure!(
            text.len() <= LONGEST_TEXT,
            "a condition or formula may have at most {LONGEST_TEXT} bytes"
        );
        Ok(Self { whole: text, rest: text, is_column: &|_| false })
    }

    /// Text that `is_column` knows is then a name, however much it looks like a call or a sum.
    pub(crate) fn knowing(self, is_column: &'a dyn Fn(&str) -> bool) -> Self {
        Self { is_column, ..self }
    }

    /// The bare text up to one of `ends`, if it is a known column.
    pub(crate) fn known_column(&mut self, ends: &[char]) -> Option<&'a str> {
        let word = self.rest().split(ends).next()?.trim_end();
        (!["0", "1"].contains(&word) && (self.is_column)(word)).then(|| self.advance(word.len()))
    }

    /// So many bytes of [`NameReader::rest`].
    pub(crate) fn advance(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest().split_at(bytes);
        taken
    }

    pub(crate) fn whole(&self) -> &'a str {
        self.whole
    }

    pub(crate) fn is_done(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub(crate) fn rest(&self) -> &'a str {
        self.rest.trim_start()
    }

    pub(crate) fn take(&mut self, symbol: &str) -> bool {
        let found = self.rest.trim_start().strip_prefix(symbol);
        self.rest = found.unwrap_or(self.rest);
        found.is_some()
    }

    /// Text between one of `quotes`, or bare text up to one of `ends`.
    pub(crate) fn word(&mut self, what: &str, quotes: &[char], ends: &[char]) -> Result<String> {
        self.rest = self.rest.trim_start();
        let Some(quote) = self.rest.chars().next().filter(|first| quotes.contains(first)) else {
            let (word, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
            if word.is_empty() {
                return self.expected(what);
            }
            self.rest = rest;
            return Ok(word.trim_end().to_owned());
        };
        let (mut word, mut rest) = (String::new(), &self.rest[1..]);
        loop {
            let Some((part, after)) = rest.split_once(quote) else {
                bail!(
                    "in '{}' the {quote} at character {} is never closed",
                    self.whole,
                    self.position()
                );
            };
            word.push_str(part);
            match after.strip_prefix(quote) {
                Some(more) => {
                    word.push(quote);
                    rest = more;
                }
                None => {
                    self.rest = after;
                    return Ok(word);
                }
            }
        }
    }

    pub(crate) fn expected<T>(&self, what: &str) -> Result<T> {
        bail!("in '{}' at character {}: expected {what}", self.whole, self.position())
    }

    fn position(&self) -> usize {
        self.whole[..self.whole.len() - self.rest.trim_start().len()].chars().count() + 1
    }
}

/// Refuses what would be too long to read back from a study file once it is written out in full.
pub(super) fn checked<T: ToString>(parsed: T) -> Result<T> {
    NameReader::new(&parsed.to_string())?;
    Ok(parsed)
}

/// `word` in a form that [`NameReader::word`] reads back.
pub(super) fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.trim() == word && !word.contains(|c| "`'\"~+*:&|=!<>".contains(c));
    if is_plain { word.to_owned() } else { format!("`{}`", word.replace('`', "``")) }
}

pub(super) fn distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    names.into_iter().unique().cloned().collect()
}
