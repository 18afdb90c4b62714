//! Columns that carry the same information, such as a weight in kilograms and in pounds.

use std::collections::HashMap;

use rayon::prelude::*;

use super::column::{Column, Values};

/// Pairs are sought among this many columns, since the work grows with its square.
const MOST_COMPARED: usize = 1_000;
/// Sums of several columns are sought among this many numeric ones.
const MOST_COMBINED: usize = 100;
/// A relation is first sought in this many rows, and only then checked in all.
const SAMPLE: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Redundancy {
    /// In the order in which they were given. The last follows from the others.
    pub columns: Vec<String>,
}

/// The columns that follow from earlier ones: rescaled, recoded, or a weighted sum of several.
pub(crate) fn redundancies(columns: &[&Column]) -> Vec<Redundancy> {
    let columns = &columns[..columns.len().min(MOST_COMPARED)];
    let extremes: Vec<[usize; 2]> = columns.par_iter().map(|column| extreme_rows(column)).collect();
    let twin = |at: usize| {
        let is_twin = |&earlier: &usize| {
            are_twins(
                columns[earlier],
                columns[at],
                [extremes[earlier], extremes[at]].as_flattened(),
            )
        };
        (0..at).find(is_twin).map(|earlier| columns[earlier])
    };
    let twins: Vec<Option<&Column>> = (0..columns.len()).into_par_iter().map(twin).collect();
    let mut found = Vec::new();
    let mut numeric = Vec::new();
    for (column, twin) in columns.iter().zip(twins) {
        match (twin, &column.values) {
            (Some(twin), _) => {
                found.push(Redundancy { columns: vec![twin.name.clone(), column.name.clone()] })
            }
            (None, Values::Numeric(values)) => {
                numeric.push((column.name.as_str(), values.as_slice()))
            }
            (None, Values::Categorical { .. }) => {}
        }
    }
    numeric.truncate(MOST_COMBINED);
    found.extend(sums(&numeric));
    found
}

/// About `count` rows, evenly spread.
fn spread(rows: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..rows).step_by((rows / count.max(1)).max(1))
}

/// The rows of a numeric column's least and greatest values.
fn extreme_rows(column: &Column) -> [usize; 2] {
    let Values::Numeric(values) = &column.values else { return [0, 0] };
    let seen = || (0..values.len()).filter(|&row| !values[row].is_nan());
    let by_value = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
    [seen().min_by(by_value).unwrap_or(0), seen().max_by(by_value).unwrap_or(0)]
}

/// A few rows rule out nearly every pair. `extremes` are among them, so that a column of rare
/// events varies there too.
fn are_twins(a: &Column, b: &Column, extremes: &[usize]) -> bool {
    let (Values::Numeric(x), Values::Numeric(y)) = (&a.values, &b.values) else {
        return are_recoded(a, b);
    };
    let fit = |count| {
        let extremes = if count < x.len() { extremes } else { &[] };
        let rows = spread(x.len(), count).chain(extremes.iter().copied());
        let pairs = rows.map(|row| (x[row], y[row]));
        unexplained(pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan()))
    };
    if fit(32).is_some_and(|(share, _)| share > 0.1)
        || fit(SAMPLE).is_none_or(|(share, _)| share > 0.01)
    {
        return false;
    }
    // With enough rows, allow for a conversion that was rounded. Few rows of few values can agree
    // by chance.
    let varied = || {
        let mut seen: Vec<f64> =
            x.iter().zip(y.iter()).filter(|(x, y)| !(*x + *y).is_nan()).map(|(x, _)| *x).collect();
        seen.sort_unstable_by(f64::total_cmp);
        seen.dedup();
        seen.len() >= 4
    };
    fit(x.len()).is_some_and(
        |(share, rows)| if rows >= 20 { share < 5e-4 } else { share < 1e-6 && varied() },
    )
}

/// One minus the squared correlation, and the number of pairs. `None` if either side is constant.
fn unexplained(pairs: impl Iterator<Item = (f64, f64)>) -> Option<(f64, usize)> {
    let mut pairs = pairs.peekable();
    let origin = *pairs.peek()?;
    let (mut n, mut sx, mut sy, mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    for (x, y) in pairs.map(|(x, y)| (x - origin.0, y - origin.1)) {
        (n, sx, sy, xx, xy, yy) = (n + 1.0, sx + x, sy + y, xx + x * x, xy + x * y, yy + y * y);
    }
    let (xx, xy, yy) = (xx - sx * sx / n, xy - sx * sy / n, yy - sy * sy / n);
    (xx > 0.0 && yy > 0.0).then(|| (1.0 - (xy / xx) * (xy / yy), n as usize))
}

/// Whether each value of one column always meets the same value of the other.
fn are_recoded(a: &Column, b: &Column) -> bool {
    let key = |column: &Column, row: usize| match &column.values {
        Values::Numeric(values) => values[row].to_bits(),
        Values::Categorical { codes, .. } => codes[row].into(),
    };
    let (mut forth, mut back, mut rows) = (HashMap::new(), HashMap::new(), 0);
    for row in (0..a.rows()).filter(|&row| !a.is_missing(row) && !b.is_missing(row)) {
        let (x, y) = (key(a, row), key(b, row));
        if *forth.entry(x).or_insert(y) != y || *back.entry(y).or_insert(x) != x {
            return false;
        }
        rows += 1;
    }
    forth.len() > 1 && rows >= forth.len() + 10
}

/// Takes each column's projection on the earlier ones out of it, on rows where all are recorded.
/// When nothing is left, it is a weighted sum of them.
fn sums(columns: &[(&str, &[f64])]) -> Vec<Redundancy> {
    let rows = columns.first().map_or(0, |(_, values)| values.len());
    let is_complete = |row: &usize| columns.iter().all(|(_, values)| !values[*row].is_nan());
    let sample: Vec<usize> = spread(rows, 10 * SAMPLE).filter(is_complete).take(SAMPLE).collect();
    if sample.len() < columns.len() + 5 {
        return Vec::new();
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let subtract = |from: &mut [f64], times: f64, other: &[f64]| {
        from.iter_mut().zip(other).for_each(|(from, other)| *from -= times * other);
    };
    let mut found = Vec::new();
    let mut sizes = Vec::new();
    // Orthogonal vectors, each with the weights of the columns that make it up.
    let mut basis: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    for (at, (_, values)) in columns.iter().enumerate() {
        let mean = sample.iter().map(|&row| values[row]).sum::<f64>() / sample.len() as f64;
        let mut left: Vec<f64> = sample.iter().map(|&row| values[row] - mean).collect();
        let mut weights = vec![0.0; columns.len()];
        weights[at] = 1.0;
        let size = dot(&left, &left).sqrt();
        sizes.push(size);
        for (vector, its_weights) in &basis {
            let times = dot(&left, vector) / dot(vector, vector);
            subtract(&mut left, times, vector);
            subtract(&mut weights, times, its_weights);
        }
        if dot(&left, &left).sqrt() > 1e-6 * size {
            basis.push((left, weights));
            continue;
        }
        let parts: Vec<usize> =
            (0..at).filter(|&part| (weights[part] * sizes[part]).abs() > 1e-5 * size).collect();
        let sum = |row: usize| {
            parts.iter().map(|&part| weights[part] * columns[part].1[row]).sum::<f64>()
        };
        let pairs = (0..rows).map(|row| (sum(row), values[row])).filter(|(a, b)| !(a + b).is_nan());
        if parts.len() > 1 && unexplained(pairs).is_some_and(|(share, _)| share < 1e-9) {
            let names = parts.iter().chain([&at]).map(|&part| columns[part].0.to_owned());
            found.push(Redundancy { columns: names.collect() });
        }
    }
    found
}
