//! What a column holds, in a few numbers.

use super::column::{Column, MISSING_CODE, Values};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Summary {
    /// `sd` is NaN for a single value.
    Numeric { mean: f64, sd: f64, min: f64, median: f64, max: f64 },
    /// The rows at each level, in the levels' order.
    Categorical(Vec<(String, f64)>),
    /// No value is recorded, or the cells could not be read as numbers or levels.
    Nothing,
}

impl Column {
    /// Each row stands for `counts` rows. Takes a few passes over the column, so keep the result.
    pub(crate) fn summary(&self, counts: Option<&Column>) -> Summary {
        let counts = RowCounts::of(counts);
        match &self.values {
            _ if !self.has_values() => Summary::Nothing,
            Values::Numeric(values) => numeric(values, counts).unwrap_or(Summary::Nothing),
            Values::Categorical { codes, levels } => {
                let mut rows = vec![0.0; levels.len()];
                for (row, &code) in codes.iter().enumerate() {
                    if code != MISSING_CODE {
                        rows[usize::from(code)] += counts.at(row);
                    }
                }
                Summary::Categorical(levels.iter().cloned().zip(rows).collect())
            }
        }
    }

    /// The missing cells when each row stands for `counts` rows.
    pub(crate) fn counted_missing(&self, counts: Option<&Column>) -> f64 {
        if counts.is_none() {
            return self.missing() as f64;
        }
        let counts = RowCounts::of(counts);
        (0..self.rows())
            .filter(|&row| self.is_missing(row))
            .fold(0.0, |sum, row| sum + counts.at(row))
    }
}

/// How many rows each row stands for.
#[derive(Clone, Copy)]
pub(crate) struct RowCounts<'a>(Option<&'a [f64]>);

impl<'a> RowCounts<'a> {
    pub(crate) fn of(counts: Option<&'a Column>) -> Self {
        match counts.map(|column| &column.values) {
            Some(Values::Numeric(counts)) => Self(Some(counts)),
            _ => Self(None),
        }
    }

    #[inline]
    pub(crate) fn at(self, row: usize) -> f64 {
        self.0.map_or(1.0, |counts| counts[row].max(0.0))
    }
}

fn numeric(values: &[f64], counts: RowCounts) -> Option<Summary> {
    let seen = || {
        let counted = values.iter().enumerate().map(|(row, &value)| (value, counts.at(row)));
        counted.filter(|&(value, count)| !value.is_nan() && count > 0.0)
    };
    // Sums about the first value keep their digits when the spread is small beside the mean.
    let (origin, _) = seen().next()?;
    let (mut rows, mut sum, mut min, mut max) = (0.0, 0.0, origin, origin);
    for (value, count) in seen() {
        rows += count;
        sum += count * (value - origin);
        (min, max) = (min.min(value), max.max(value));
    }
    let mean = origin + sum / rows;
    let squares: f64 = seen().map(|(value, count)| count * (value - mean).powi(2)).sum();
    let sd = if rows > 1.0 { (squares / (rows - 1.0)).sqrt() } else { f64::NAN };
    let median = match counts.0 {
        None => median(seen().map(|(value, _)| value).collect()),
        Some(_) => counted_median(seen().collect(), rows),
    };
    Some(Summary::Numeric { mean, sd, min, median, max })
}

fn median(mut values: Vec<f64>) -> f64 {
    let rows = values.len();
    let (below, &mut upper, _) = values.select_nth_unstable_by(rows / 2, f64::total_cmp);
    match below.iter().copied().reduce(f64::max) {
        Some(lower) if rows.is_multiple_of(2) => lower.midpoint(upper),
        _ => upper,
    }
}

fn counted_median(mut values: Vec<(f64, f64)>, rows: f64) -> f64 {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut below = 0.0;
    let mut lower = None;
    for &(value, count) in &values {
        below += count;
        if below >= rows / 2.0 {
            let lower = *lower.get_or_insert(value);
            if below > rows / 2.0 {
                return lower.midpoint(value);
            }
        }
    }
    f64::NAN
}
