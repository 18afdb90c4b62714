//! Cluster effects for a variable whose values are classes. Each cluster's shares are Dirichlet about the
//! fitted ones, and as close to them as Pearson's statistic says.

use crate::fit::random::Stream;
use crate::fit::{Units, add_scaled};

/// A class with a smaller share is too rare to show how alike a cluster's members are.
const TELLING_SHARE: f64 = 0.1;

/// For each cluster, what to add to the log chance of each class. `rows` are the observed ones, each with
/// its class and its fitted chances.
pub(super) fn class_effects(
    units: &Units,
    classes: usize,
    rows: impl Iterator<Item = (usize, usize, Vec<f64>)>,
    stream: &mut Stream,
) -> Vec<Vec<f64>> {
    let mut seen = vec![vec![0.0; classes]; units.groups()];
    let (mut expected, mut overall) = (seen.clone(), vec![0.5; classes]);
    for (row, class, chances) in rows {
        let cluster = units.group_of_row()[row] as usize;
        seen[cluster][class] += 1.0;
        overall[class] += 1.0;
        add_scaled(&mut expected[cluster], 1.0, &chances);
    }
    let total: f64 = overall.iter().sum();
    // A Dirichlet has one correlation for all classes. The largest errs towards wider intervals.
    let least = (TELLING_SHARE * total).min(total / classes as f64);
    let common = (0..classes).filter(|&class| overall[class] >= least);
    let largest = common.map(|class| correlation(&seen, &expected, class)).fold(0.0, f64::max);
    let strength = 1.0 / largest.clamp(1e-6, 0.99) - 1.0;
    let of_cluster = |(seen, expected): (&Vec<f64>, &Vec<f64>)| {
        let of_class = |class: usize| {
            let prior = strength * overall[class] / total;
            stream.log_gamma(prior + seen[class]) - (prior + expected[class]).ln()
        };
        (0..classes).map(of_class).collect()
    };
    seen.iter().zip(&expected).map(of_cluster).collect()
}

/// Between two members of a cluster, in being of `class`: from how far its counts vary beyond a binomial's.
fn correlation(seen: &[Vec<f64>], expected: &[Vec<f64>], class: usize) -> f64 {
    let (mut excess, mut pairs) = (0.0, 0.0);
    for (seen, expected) in seen.iter().zip(expected) {
        let size: f64 = seen.iter().sum();
        if size > 1.0 {
            let binomial = expected[class] * (1.0 - expected[class] / size);
            excess += (seen[class] - expected[class]).powi(2) / binomial.max(1e-3) - 1.0;
            pairs += size - 1.0;
        }
    }
    excess / f64::max(pairs, 1.0)
}
