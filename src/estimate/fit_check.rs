//! Does the fitted mechanism reproduce the number of rows in each pattern?

use super::diagnostics::Notes;
use super::pattern_mixture::Mixture;
use crate::fit::thresholds::{LEAST_PATTERN_ROWS, MATERIAL_PATTERN_GAP, PATTERN_FALSE_ALARM};
use crate::fit::{Rows, Seed, Tape, Var};
use crate::job::Halt;
use crate::notice::FitNotice;
use crate::question::Frame;

const MOST_CHECKED: usize = 64;

pub(super) fn check(
    tape: &mut Tape,
    frame: &Frame,
    mixture: &Mixture,
    notes: &mut Notes,
) -> Result<(), Halt> {
    let counts = |pattern: &super::pattern_mixture::Pattern| {
        (tape.masses().mass_of(&pattern.rows), tape.total(pattern.odds))
    };
    let mut judged: Vec<_> =
        mixture.patterns.iter().map(|pattern| (pattern, counts(pattern))).collect();
    judged.retain(|(_, (observed, expected))| observed.max(*expected) >= LEAST_PATTERN_ROWS);
    judged.sort_by(|(_, a), (_, b)| (b.0 + b.1).total_cmp(&(a.0 + a.1)));
    judged.truncate(MOST_CHECKED);
    let mut worst = (PATTERN_FALSE_ALARM / judged.len() as f64, None);
    for (pattern, (observed, expected)) in judged {
        if (observed - expected).abs() > MATERIAL_PATTERN_GAP * observed {
            let p = excess_p(tape, frame, &pattern.rows, pattern.odds)?;
            if p < worst.0 {
                worst = (p, Some((pattern, observed, expected)));
            }
        }
    }
    if let (_, Some((pattern, observed, expected))) = worst {
        notes.warn(FitNotice::PoorFit { missing: pattern.names.clone(), rows: observed, expected });
    }
    Ok(())
}

/// The p-value of the excess of `rows` over the total of `odds`.
///
/// The sandwich is taken as if the expected number of rows had occurred, and the gap is measured
/// as a Poisson deviance; a plain Wald statistic raises false alarms on rare patterns.
pub(super) fn excess_p(
    tape: &mut Tape,
    frame: &Frame,
    rows: &Rows,
    odds: Var,
) -> Result<f64, Halt> {
    let (observed, expected) = (tape.masses().mass_of(rows), tape.total(odds));
    let mark = tape.mark();
    let ones = tape.constant(rows, 1.0);
    let influence = tape.influence(&[Seed::Total(1.0, ones), Seed::Total(-1.0, odds)]);
    tape.rewind(mark);
    let influence = influence?;
    let sampling = frame.sampling();
    let own = sampling.variance(rows, &Vec::from_iter(rows.indices().map(|row| influence[row])));
    let whole = sampling.variance(frame.all(), &influence);
    let others = whole - own;
    // Too low an expectation comes with too low a variance, so it is scaled up to the pooled count.
    let pooled = ((observed + expected) / (2.0 * expected)).max(1.0);
    let variance =
        others * pooled + if observed > 0.0 { own * expected / observed } else { expected };
    // A cluster's rows of this pattern and its others offset each other, so their variances do not add.
    let variance = if sampling.units().is_some() { variance.max(whole) } else { variance };
    let log_ratio = if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 };
    let deviance = 2.0 * (log_ratio - (observed - expected));
    let statistic = deviance.max(0.0) * expected / variance;
    Ok(if statistic.is_finite() { sampling.p_value(statistic, 1.0, frame.all()) } else { 1.0 })
}
