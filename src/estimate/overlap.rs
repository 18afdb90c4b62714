//! Whether the arms of an effect have people like each other's, and how alike the weights make them.

use itertools::Itertools;

use super::context::{Context, Settings};
use super::diagnostics::Notes;
use super::effect_checks::{ArmWeights, EffectChecks, Imbalanced};
use super::support;
use super::weighing::Weighing;
use crate::fit::thresholds::{
    LEAST_HOLE_ROWS, LEAST_HOLE_SHARE, MOST_COMPLETE_IN_HOLE, NO_CHANCE, UNLIKELY_TREATMENT,
    WITHHOLD_SHARE,
};
use crate::fit::{Design, DesignColumn, Input, Rows, extremes};
use crate::job::Halt;
use crate::notice::{Extent, FitNotice, FitReason, Notice, Unsupported, Whereabouts, require};
use crate::question::{Arms, Assignment, Causal, Treatment};

/// Withholds or warns when some people have hardly anyone like them in an arm. Weights cannot show that: an
/// arm that has nobody there has no row to carry a large one.
pub(super) fn check(causal: &Causal, context: Context, notes: &mut Notes) -> Result<(), Halt> {
    let (arms, assignment) = (&*causal.arms, causal.assignment()?);
    let mut found = Vec::new();
    for (time, treatment) in arms.treatments.iter().enumerate() {
        let groups = match time.checked_sub(1).map(|earlier| &arms.treatments[earlier]) {
            Some(earlier) => (0..2).map(|level| earlier.receiving(level, &arms.known)).collect(),
            None => vec![arms.known.clone()],
        };
        for (rows, level) in groups.iter().cartesian_product(0..treatment.levels.len()) {
            found.extend(unlike(treatment, level, rows, assignment.chances(time, level), context)?);
        }
    }
    let Some(mut worst) = found.into_iter().max_by(|a, b| a.people.total_cmp(&b.people)) else {
        return Ok(());
    };
    worst.share = worst.people / context.frame.masses().count_of(&arms.known);
    let is_grave = worst.share >= WITHHOLD_SHARE && worst.people != 1.0;
    require!(!is_grave || context.settings.extrapolate, FitReason::NoOverlap(worst));
    if worst.share >= LEAST_HOLE_SHARE {
        notes.warn(FitNotice::UnsupportedRows(worst));
    }
    Ok(())
}

/// Those of `rows` that have hardly anyone like them at this `level`.
fn unlike(
    treatment: &Treatment,
    level: usize,
    rows: &Rows,
    chances: &[f64],
    context: Context,
) -> Result<Option<Unsupported>, Halt> {
    let (frame, masses, own) =
        (context.frame, context.frame.masses(), treatment.receiving(level, rows));
    // A treatment that nobody stops leaves out a history, and no kind of person.
    if own.is_empty() || treatment.confounders.is_empty() {
        return Ok(None);
    }
    let usual = masses.count_of(&own) / masses.count_of(rows);
    let mut stranded =
        rows.filter(|row| chances[row] < MOST_COMPLETE_IN_HOLE.min(UNLIKELY_TREATMENT * usual));
    if masses.count_of(&stranded) < LEAST_HOLE_ROWS {
        stranded = stranded.filter(|row| chances[row] < NO_CHANCE);
    }
    let mut is_ignored = vec![true; frame.all().len()];
    rows.indices().for_each(|row| is_ignored[row] = false);
    let settings = &Settings { extrapolate: true, ..context.settings.clone() };
    let (lenient, arm) = (Context { settings, ..context }, Some(&*treatment.levels[level].1.label));
    let search = |inputs: &[&Input]| {
        let mut notes = Notes::default();
        support::check(lenient, inputs, &own, arm, |row| is_ignored[row], &stranded, &mut notes)?;
        Ok::<_, Halt>(notes.warnings.into_iter().find_map(|notice| match notice {
            Notice::Fit(FitNotice::UnsupportedRows(rows)) => Some(rows),
            _ => None,
        }))
    };
    let inputs = frame.inputs_named(&treatment.confounders)?;
    match search(&inputs)? {
        Some(found) if may_be_chance(&found) => {
            let (categories, numbers): (Vec<_>, Vec<_>) =
                inputs.iter().partition(|it| it.categories().is_some());
            let apart = [search(&numbers)?, search(&categories)?].into_iter().flatten();
            Ok(apart.min_by(|a, b| b.people.total_cmp(&a.people)))
        }
        found => Ok(found),
    }
}

/// An arm may be a small share of everybody, and of some level a smaller one still. Among every number within every
/// level, a short stretch without it then turns up by chance, and the models bridge it.
fn may_be_chance(rows: &Unsupported) -> bool {
    match &rows.place {
        Whereabouts::With(_) if rows.share >= WITHHOLD_SHARE => false,
        Whereabouts::With(extents) | Whereabouts::SuchAs(extents) => {
            matches!(extents[..], [Extent::Level(..), Extent::Between(..)])
        }
        _ => false,
    }
}

/// `rows` are complete, and stand for everybody under `weights`, of which each row of the frame has one.
pub(super) fn describe(
    causal: &Causal,
    rows: &Rows,
    weights: &[f64],
    notes: &mut Notes,
) -> Result<EffectChecks, Halt> {
    let (arms, assignment) = (&*causal.arms, causal.assignment_under(rows, weights)?);
    let (frame, rows) = (&arms.frame, arms.gate.among(rows));
    let of_arm = |(level, members): (usize, &DesignColumn)| {
        let own = members.among(&rows);
        let (least_chance, greatest_chance) = match arms.vary() {
            true => extremes(own.indices().map(|row| assignment.weights[row].recip())),
            false => {
                extremes(assignment.rows.indices().map(|row| assignment.chances(0, level)[row]))
            }
        }
        .unwrap_or_default();
        let both = own.indices().map(|row| weights[row] * assignment.weights[row]).collect_vec();
        let (arm, weights) = (members.label.clone(), Weighing::new(frame, &own, &both));
        ArmWeights { arm, least_chance, greatest_chance, weights }
    };
    let by_arm = arms.members.iter().enumerate().map(of_arm).collect_vec();
    // In a small arm every row stands for many, and small groups have a warning of their own.
    let is_uneven =
        |it: &&Weighing| it.is_dominated(frame) && 2.0 * it.effective_rows < it.complete_rows;
    let uneven = by_arm.iter().map(|arm| &arm.weights).filter(is_uneven);
    if let Some(largest) = uneven.map(|it| it.largest_weight).reduce(f64::max) {
        notes.warnings.retain(|it| !matches!(it, Notice::Fit(FitNotice::LargeWeight(_))));
        notes.warn(FitNotice::LargeWeight(largest));
    }
    let (times, ones) = (0..arms.treatments.len(), vec![1.0; weights.len()]);
    let fitted_under = if arms.are_fully_observed() { &ones } else { weights };
    let balance = times.map(|time| balance(arms, &assignment, time, fitted_under));
    let balance = balance.flatten_ok().try_collect::<_, _, Halt>()?;
    Ok(EffectChecks {
        models: causal.models()?,
        arms: by_arm,
        balance,
        predicts_gaps: !notes.lacks_products,
    })
}

/// Of what comes before the treatment at this `time`, in the rows and under the `weights` that its model had.
fn balance(
    arms: &Arms,
    assignment: &Assignment,
    time: usize,
    weights: &[f64],
) -> Result<Vec<Imbalanced>, Halt> {
    let (frame, treatment, rows) = (&arms.frame, &arms.treatments[time], &assignment.rows);
    let inputs = frame.inputs_named(&treatment.confounders)?;
    let columns = inputs.iter().flat_map(|input| input.linear_columns()).collect_vec();
    let means = |columns: Vec<DesignColumn>, rows: &Rows, visits: usize| {
        let weight = |row| weights[row] / assignment.chance_so_far(arms, visits, row);
        let design = Design::Columns([vec![DesignColumn::intercept()], columns].concat());
        let sums = design.transposed(
            frame.masses(),
            rows,
            Some(&rows.indices().map(weight).collect_vec()),
        );
        sums[1..].iter().map(|sum| sum / sums[0]).collect_vec()
    };
    let squares = means(columns.iter().map(|it| it.times(it)).collect(), rows, 0);
    let centres = means(columns.clone(), rows, 0);
    let groups =
        (0..treatment.levels.len()).map(|level| treatment.receiving(level, rows)).collect_vec();
    let [before, after] = [0, time + 1]
        .map(|visits| groups.iter().map(|own| means(columns.clone(), own, visits)).collect_vec());
    let of_column = |(place, column): (usize, &DesignColumn)| {
        let variance = squares[place] - centres[place].powi(2);
        let gap = |by_arm: &[Vec<f64>]| {
            let (least, most) =
                extremes(by_arm.iter().map(|means| means[place])).unwrap_or_default();
            (most - least) / variance.sqrt()
        };
        let (treatment, term) = (treatment.name.clone(), column.label.clone());
        (variance > 1e-12).then(|| Imbalanced {
            treatment,
            term,
            before: gap(&before),
            after: gap(&after),
        })
    };
    Ok(columns.iter().enumerate().filter_map(of_column).collect())
}
