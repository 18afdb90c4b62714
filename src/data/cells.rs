//! A column as it comes from a file, before anyone decides what type it has.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::limits;
use super::padding::Padding;

/// The place of a text among a column's [`Texts`].
pub(super) type TextId = usize;
pub(crate) const BLANK: TextId = 0;

/// In place of a row that a long file does not have. Every value is missing there.
pub(super) const ABSENT: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Text(TextId),
}

/// Each cell has a slot of eight bytes: a number, or a NaN whose payload is a [`TextId`]. A numeric
/// column is thus built in place, and never held twice.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    slots: Vec<f64>,
    /// One for each slot.
    paddings: Vec<Padding>,
    pub texts: Arc<Texts>,
    /// False only if every cell is a number, which saves passes over the column.
    may_hold_text: bool,
}

const QUIET_NAN: u64 = 0x7FF8 << 48;

#[inline]
fn pack(id: TextId) -> f64 {
    f64::from_bits(QUIET_NAN | id as u64)
}

#[inline]
fn unpack(slot: f64) -> Cell {
    if slot.is_nan() {
        Cell::Text((slot.to_bits() ^ QUIET_NAN) as TextId)
    } else {
        Cell::Number(slot)
    }
}

impl Cells {
    pub(crate) fn with_capacity(rows: usize) -> Self {
        Self {
            slots: Vec::with_capacity(rows),
            paddings: Vec::with_capacity(rows),
            ..Self::default()
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> Cell {
        unpack(self.slots[row])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Cell> {
        self.slots.iter().map(|&slot| unpack(slot))
    }

    /// The number of cells that hold each text, by id.
    pub(crate) fn text_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.texts.len()];
        if self.may_hold_text {
            for cell in self.iter() {
                if let Cell::Text(id) = cell {
                    counts[id] += 1;
                }
            }
        }
        counts
    }

    pub(crate) fn is_blank(&self, row: usize) -> bool {
        self.get(row) == Cell::Text(BLANK)
    }

    /// The text of a cell that is not a plain number.
    pub(crate) fn text(&self, row: usize) -> Option<&[u8]> {
        match self.get(row) {
            Cell::Text(id) => Some(self.texts.get(id)),
            Cell::Number(_) => None,
        }
    }

    pub(crate) fn padding(&self, row: usize) -> Padding {
        self.paddings[row]
    }

    /// Any cell as it was written.
    pub(crate) fn spelt(&self, row: usize) -> Cow<'_, str> {
        match self.get(row) {
            Cell::Number(value) => self.paddings[row].spell(value).into(),
            Cell::Text(id) => String::from_utf8_lossy(self.texts.get(id)),
        }
    }

    #[inline(always)]
    pub(crate) fn push_number(&mut self, number: f64) {
        if number.is_finite() {
            self.push_written(number, Padding::NONE);
        } else {
            self.push_not_finite(number);
        }
    }

    /// The number must be finite.
    #[inline(always)]
    pub(crate) fn push_written(&mut self, number: f64, padding: Padding) {
        self.slots.push(number);
        self.paddings.push(padding);
    }

    #[cold]
    fn push_not_finite(&mut self, number: f64) {
        self.push_text(number.to_string().as_bytes());
    }

    #[inline]
    pub(crate) fn push_text(&mut self, text: &[u8]) {
        let id = self.texts.find(text).unwrap_or_else(|| Arc::make_mut(&mut self.texts).add(text));
        self.slots.push(pack(id));
        self.paddings.push(Padding::NONE);
        self.may_hold_text = true;
    }

    /// Makes room for more rows, or says that there is none.
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<()> {
        if self.slots.capacity() - self.slots.len() >= rows {
            return Ok(());
        }
        let more = rows.max(self.slots.len() / 4);
        (self.slots.try_reserve_exact(more))
            .and_then(|()| self.paddings.try_reserve_exact(more))
            .map_err(|_| anyhow!("there is not enough memory to hold the table"))
    }

    pub(crate) fn append(&mut self, later: &Self) -> Result<()> {
        self.reserve(later.len())?;
        self.may_hold_text |= later.may_hold_text;
        self.paddings.extend_from_slice(&later.paddings);
        if later.texts.len() == 1 {
            self.slots.extend_from_slice(&later.slots);
            return Ok(());
        }
        let texts = Arc::make_mut(&mut self.texts);
        let ids: Vec<TextId> = later
            .texts
            .iter()
            .map(|text| texts.find(text).unwrap_or_else(|| texts.add(text)))
            .collect();
        self.slots.extend(later.slots.iter().map(|&slot| match unpack(slot) {
            Cell::Number(number) => number,
            Cell::Text(id) => pack(ids[id]),
        }));
        Ok(())
    }

    /// Copies the first of these rows into the others.
    pub(crate) fn fill_down(&mut self, rows: Range<usize>) {
        if let Some([first, others @ ..]) = self.slots.get_mut(rows.clone()) {
            others.fill(*first);
            let padding = self.paddings[rows.start];
            self.paddings[rows].fill(padding);
        }
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.slots.truncate(rows);
        self.paddings.truncate(rows);
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        *self = self.take(&Vec::from_iter((0..self.len()).filter(|&row| keep(row))));
    }

    /// An [`ABSENT`] row is blank.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let slot = |&row: &usize| self.slots.get(row).copied().unwrap_or(pack(BLANK));
        let padding = |&row: &usize| self.paddings.get(row).copied().unwrap_or_default();
        Self {
            slots: rows.iter().map(slot).collect(),
            paddings: rows.iter().map(padding).collect(),
            texts: Arc::clone(&self.texts),
            may_hold_text: self.may_hold_text || rows.contains(&ABSENT),
        }
    }

    /// Replaces every cell. A new number must be finite.
    pub(crate) fn rewrite(&mut self, mut new: impl FnMut(Cell) -> Cell) {
        self.may_hold_text = true;
        for slot in &mut self.slots {
            *slot = match new(unpack(*slot)) {
                Cell::Number(number) => number,
                Cell::Text(id) => pack(id),
            };
        }
    }

    /// The column as numbers, given the number or NaN that each text stands for, and their paddings if
    /// any has one.
    pub(crate) fn into_numbers(
        mut self,
        of_text: &[(f64, Padding)],
    ) -> (Vec<f64>, Option<Vec<Padding>>) {
        if self.may_hold_text {
            for (slot, padding) in self.slots.iter_mut().zip(&mut self.paddings) {
                if let Cell::Text(id) = unpack(*slot) {
                    (*slot, *padding) = of_text[id];
                }
            }
        }
        self.slots.shrink_to_fit();
        let is_padded = self.paddings.iter().any(|&padding| padding != Padding::NONE);
        (self.slots, is_padded.then_some(self.paddings))
    }
}

/// The texts of a column, end to end. The first [`limits::DISTINCT_TEXTS`] are stored once each.
/// Later ones may repeat, since an index of a million identifiers would cost more than it saves.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    index: HashMap<Box<[u8]>, TextId>,
}

/// So few texts are quicker to compare than to hash.
const FEW: usize = 8;

impl Texts {
    /// Counts the blank text, which is always there.
    pub(crate) fn len(&self) -> usize {
        self.ends.len() + 1
    }

    #[inline]
    pub(crate) fn get(&self, id: TextId) -> &[u8] {
        match id {
            BLANK => &[],
            1 => &self.bytes[..self.ends[0]],
            _ => &self.bytes[self.ends[id - 2]..self.ends[id - 1]],
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|id| self.get(id))
    }

    /// The same texts under the same ids, each rewritten. The result is only for reading.
    pub(crate) fn map(&self, mut rewrite: impl FnMut(&[u8], &mut Vec<u8>)) -> Self {
        let mut mapped = Self::default();
        for text in self.iter().skip(1) {
            rewrite(text, &mut mapped.bytes);
            mapped.ends.push(mapped.bytes.len());
        }
        mapped
    }

    #[inline]
    fn find(&self, text: &[u8]) -> Option<TextId> {
        if text.is_empty() {
            Some(BLANK)
        } else if self.ends.len() <= FEW {
            (1..self.len()).find(|&id| self.get(id).iter().eq(text))
        } else {
            self.index.get(text).copied()
        }
    }

    fn add(&mut self, text: &[u8]) -> TextId {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        let id = self.ends.len();
        if id <= limits::DISTINCT_TEXTS {
            self.index.insert(text.into(), id);
        }
        id
    }
}
