//! A column as names for groups of rows, such as people, visits or clusters.

use std::hash::Hash;

use foldhash::HashMap;
use itertools::Itertools;

use super::column::{Column, Values};

/// Two rows have one key when their cells were written alike. Keys count from zero, as they first occur.
#[derive(Debug)]
pub(crate) struct Keys {
    pub of_row: Vec<u32>,
    /// For each key, the first row that has it.
    pub first_rows: Vec<usize>,
}

impl Keys {
    /// Of so many rows. Those that `keyed` leaves out get the first key.
    pub(crate) fn new<K: Eq + Hash + Clone>(
        rows: usize,
        keyed: impl Iterator<Item = (usize, K)>,
    ) -> Self {
        let mut keys = Self { of_row: vec![0; rows], first_rows: Vec::new() };
        let (mut known, mut last) = (HashMap::default(), None::<(K, u32)>);
        for (row, cell) in keyed {
            // A group's rows mostly come together, which saves the lookup.
            let same = last.take().filter(|(before, _)| *before == cell).map(|(_, key)| key);
            keys.of_row[row] = same.unwrap_or_else(|| {
                *known.entry(cell.clone()).or_insert_with(|| {
                    keys.first_rows.push(row);
                    keys.first_rows.len() as u32 - 1
                })
            });
            last = Some((cell, keys.of_row[row]));
        }
        keys
    }

    pub(crate) fn count(&self) -> usize {
        self.first_rows.len()
    }

    /// Whether all the recorded cells of `column` agree within each group.
    pub(super) fn fix(&self, column: &Column) -> bool {
        let mut first = vec![None; self.count()];
        (0..column.rows())
            .filter(|&row| !column.is_missing(row))
            .all(|row| column.is_same(row, *first[self.of_row[row] as usize].get_or_insert(row)))
    }
}

impl Column {
    /// Missing cells share a key.
    pub(crate) fn keys(&self) -> Keys {
        let rows = || 0..self.rows();
        match &self.values {
            _ if !self.has_values() => Keys::new(self.rows(), rows().map(|it| (it, self.cell(it)))),
            Values::Categorical { codes, .. } => Keys::new(self.rows(), rows().zip(codes.iter())),
            // As identifiers mostly are, which saves looking up each one.
            Values::Numeric(values) if values.is_sorted_by(|before, after| before < after) => {
                Keys { of_row: (0..self.rows() as u32).collect(), first_rows: rows().collect() }
            }
            Values::Numeric(values) => {
                // 7.0 beside 7 comes of joining files, unless other codes have decimals that matter.
                let are_whole = self.is_padded()
                    && values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
                let key = |row: usize| {
                    let padding = self.padding(row);
                    let padding = if are_whole { padding.without_decimals() } else { padding };
                    (row, ((values[row] + 0.0).to_bits(), padding))
                };
                Keys::new(self.rows(), rows().map(key))
            }
        }
    }

    /// The places in `rows`, in the order of those rows' numbers or levels.
    pub(crate) fn order_of(&self, rows: &[usize]) -> Vec<usize> {
        let mut order = Vec::from_iter(0..rows.len());
        match &self.values {
            Values::Numeric(values) => {
                order.sort_by(|&a, &b| values[rows[a]].total_cmp(&values[rows[b]]))
            }
            Values::Categorical { codes, .. } => order.sort_by_key(|&it| codes[rows[it]]),
        }
        order
    }

    /// Whether reading its numbers as numbers would lose what tells its codes apart, or their leading zeros.
    pub(crate) fn has_zeros_that_matter(&self) -> bool {
        let (Values::Numeric(values), true) = (&self.values, self.is_padded()) else {
            return false;
        };
        (0..self.rows()).any(|row| self.padding(row).has_leading_zeros())
            || self.keys().count() > values.iter().map(|value| value.to_bits()).unique().count()
    }

    /// Whether two recorded cells hold one value.
    pub(super) fn is_same(&self, row: usize, other: usize) -> bool {
        match &self.values {
            _ if !self.has_values() => self.cell(row) == self.cell(other),
            Values::Numeric(values) => values[row] == values[other],
            Values::Categorical { codes, .. } => codes[row] == codes[other],
        }
    }
}
