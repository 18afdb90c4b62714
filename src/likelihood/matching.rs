//! Predictive mean matching: each imputed number is replaced by an observed one.
//!
//! The match is on the mean given every other variable and indicator. Where the full law is
//! identified, a variable is independent of its own indicator given those, so a donor with the
//! same mean has the right distribution under an MNAR graph too.

use super::chain::{Chain, Imputation};
use super::random::Stream;
use super::sample::Sample;

const DONORS: usize = 5;
const LARGEST_POOL: f64 = 1e6;

pub fn match_donors(
    sample: &Sample,
    chain: &impl Chain,
    imputation: &mut Imputation,
    stream: &mut Stream,
) {
    for variable in
        sample.partial().into_iter().filter(|&variable| sample.variables[variable].is_number())
    {
        let (indicator, mut predict) = (sample.indicator_node(variable), chain.predictor(variable));
        let (mut donors, mut reach, mut people) = (Vec::new(), Vec::new(), 0.0);
        for (row, record, count) in
            imputation.units().filter(|(_, record, _)| record[indicator] == 0.0)
        {
            people += count;
            reach.push(people);
            donors.push((predict(record), sample.row(row)[variable]));
        }
        // Resampling the donors carries the uncertainty about their distribution into the imputations.
        let resampled = |_| {
            let person = stream.uniform() * people;
            donors[reach.partition_point(|&reached| reached < person).min(donors.len() - 1)]
        };
        let mut pool: Vec<(f64, f64)> =
            (0..people.min(LARGEST_POOL) as usize).map(resampled).collect();
        pool.sort_by(|a, b| a.0.total_cmp(&b.0));
        for unit in 0..imputation.counts.len() {
            let record = imputation.record_mut(unit);
            if record[indicator] == 1.0 {
                let near = nearest(&pool, predict(record));
                record[variable] = near[stream.below(near.len())].1;
            }
        }
    }
}

/// The donors closest to `mean`, with all who tie with the furthest of them.
fn nearest(pool: &[(f64, f64)], mean: f64) -> &[(f64, f64)] {
    let mut low = pool.partition_point(|donor| donor.0 < mean);
    let mut high = low;
    while high - low < DONORS.min(pool.len()) {
        if high == pool.len() || low > 0 && mean - pool[low - 1].0 <= pool[high].0 - mean {
            low -= 1;
        } else {
            high += 1;
        }
    }
    // Equal means can differ by rounding, as they are found by quadrature.
    let (least, most) = (pool[low].0 - 1e-9, pool[high - 1].0 + 1e-9);
    &pool[pool.partition_point(|donor| donor.0 < least).min(low)
        ..pool.partition_point(|donor| donor.0 <= most).max(high)]
}
