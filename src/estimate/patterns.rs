//! The rows of a frame, grouped by which of some variables they miss.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::fit::{Input, Rows};
use crate::identify::bits;
use crate::question::Frame;

/// A set of partially observed variables, or of their indicators, as bits.
pub(super) type Set = u64;

pub(super) fn is_within(inner: Set, outer: Set) -> bool {
    inner & !outer == 0
}

pub(super) fn named(set: Set, names: &[String]) -> Vec<String> {
    bits(set).filter_map(|bit| names.get(bit).cloned()).collect()
}

pub(super) struct Patterns {
    /// What is missing, and where; fewest missing variables first.
    occurring: Vec<(Set, Rows)>,
    /// Equal selections must be the same `Rows`, so that values on them can be shared.
    unions: RefCell<HashMap<Vec<usize>, Rows>>,
}

impl Patterns {
    pub(crate) fn new(frame: &Frame, partial: &[&Input]) -> Self {
        let missing = |row: usize| {
            let columns = partial.iter().enumerate();
            columns
                .fold(0, |set, (bit, input)| set | Set::from(input.column.is_missing(row)) << bit)
        };
        // Hashing every row would cost more than the rest; few variables index a table directly.
        let mut direct: Vec<Vec<u32>> = vec![Vec::new(); 1 << partial.len().min(14)];
        let mut hashed: HashMap<Set, Vec<u32>> = HashMap::new();
        for (row, set) in frame.all().indices().map(|row| (row, missing(row))) {
            match usize::try_from(set).ok().and_then(|index| direct.get_mut(index)) {
                Some(rows) => rows.push(row as u32),
                None => hashed.entry(set).or_default().push(row as u32),
            }
        }
        let groups = (0..).zip(direct).chain(hashed).filter(|(_, rows)| !rows.is_empty());
        let mut occurring: Vec<(Set, Rows)> =
            groups.map(|(set, rows)| (set, rows.into())).collect();
        occurring.sort_by_key(|&(set, _)| (set.count_ones(), set));
        Self { occurring, unions: RefCell::default() }
    }

    pub(crate) fn incomplete(&self) -> impl DoubleEndedIterator<Item = &(Set, Rows)> + Clone {
        self.occurring.iter().filter(|(set, _)| *set != 0)
    }

    pub(crate) fn complete(&self) -> Rows {
        self.select(Set::MAX, 0)
    }

    /// The rows that have all of `seen` observed and all of `missing` missing.
    pub(crate) fn select(&self, seen: Set, missing: Set) -> Rows {
        let fits = |&index: &usize| {
            self.occurring[index].0 & seen == 0 && is_within(missing, self.occurring[index].0)
        };
        let chosen: Vec<usize> = (0..self.occurring.len()).filter(fits).collect();
        if let [only] = chosen[..] {
            return self.occurring[only].1.clone();
        }
        let mut unions = self.unions.borrow_mut();
        let union = unions.entry(chosen).or_insert_with_key(|chosen| {
            let mut rows: Vec<u32> =
                chosen.iter().flat_map(|&index| self.occurring[index].1.iter().copied()).collect();
            // In order, a pass reads each column once; the stable sort merges the sorted runs.
            rows.sort();
            rows.into()
        });
        union.clone()
    }
}
