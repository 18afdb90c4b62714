//! Drawing a value from donors with nearly the same predicted mean (Little, Journal of Business and
//! Economic Statistics 6, 1988).
//!
//! Donors are pooled by their predicted means and given the weights of a Bayesian bootstrap. A pool is
//! wider than the five nearest, so what is left of the gap in means is made up: a number takes the
//! donor's residual (Schenker and Taylor, Computational Statistics and Data Analysis 22, 1996), and
//! the chances of a few steps are tilted. Every value drawn is one that was observed.

use std::ops::Range;

use super::kind::Observed;
use super::linear::Linear;
use super::turn::Turn;
use crate::fit::Dense;
use crate::fit::elementary::{ln, map_in_place};
use crate::fit::random::Stream;

const LEAST_POOL: usize = 10;
/// The values that a row is offered when the outcome's likelihood chooses among them.
const CANDIDATES: usize = 32;
/// Beyond this many donors, and so many for each gap, further ones add nothing but time.
const ENOUGH_DONORS: usize = 4096;
const DONORS_PER_GAP: usize = 4;
/// The largest change in a step's log odds that a gap in predicted means may make.
const LARGEST_TILT: f64 = 3.0;
/// From so many keys, a radix sort is the quicker.
const LEAST_FOR_RADIX: usize = 512;

#[derive(Clone, Copy)]
struct Donor {
    mean: f64,
    cell: f64,
    /// On the scale of the model.
    residual: f64,
    weight: f64,
}

struct Pools {
    /// In the order of their means.
    donors: Vec<Donor>,
    spans: Vec<Range<usize>>,
    /// For each gap, its drawn mean and its pool.
    wanted: Vec<(f64, usize)>,
    fit: Linear,
}

impl Pools {
    fn new(turn: &Turn, stream: &mut Stream) -> Self {
        let (workspace, model) = (turn.workspace, turn.model);
        let fit = Linear::fit(turn, stream);
        let share =
            ENOUGH_DONORS.max(DONORS_PER_GAP * model.missing.len()) as f64 / turn.rows.len() as f64;
        let rows = if share < 0.5 {
            turn.rows.filter(|row| turn.uniforms[row] < share)
        } else {
            turn.rows.clone()
        };
        let mut means = Dense::predict_from(
            &workspace.slices(turn.predictors.iter().copied()),
            &fit.fitted,
            &rows,
        );
        workspace.plan.add_effects(&fit.effects, &rows, &mut means);
        let (cells, own) = (&*workspace.cells[model.input], &*workspace.columns[model.own[0]]);
        let mut weights = Vec::from_iter(rows.indices().map(|row| turn.uniforms[row]));
        // From a second uniform for each row, in the digits that its first has no use for.
        map_in_place(
            &mut weights,
            #[inline(always)]
            |it| -ln((it * 1_048_576.0).fract().max(f64::MIN_POSITIVE)),
        );
        let donor = |place: usize| {
            let (row, mean) = (rows[place] as usize, means[place]);
            Donor { mean, cell: cells[row], residual: own[row] - mean, weight: weights[place] }
        };
        let donors: Vec<Donor> = ranking(means.iter().copied()).map(donor).collect();
        let least = if turn.outcome.is_some() { CANDIDATES } else { LEAST_POOL };
        let spans = spans(&donors, least.max((0.7 * (donors.len() as f64).sqrt()) as usize));
        let borders: Vec<f64> = spans[1..]
            .iter()
            .map(|span| donors[span.start - 1].mean.midpoint(donors[span.start].mean))
            .collect();
        let mut drawn = turn.missing.predict(&turn.predictors, &fit.drawn_direction());
        workspace.plan.add_effects(&fit.effects, &model.missing, &mut drawn);
        let wanted = drawn
            .into_iter()
            .map(|mean| (mean, borders.partition_point(|&border| border < mean)))
            .collect();
        Self { donors, spans, wanted, fit }
    }
}

/// The places of `values` from the lowest to the highest, to the precision of an `f32`.
fn ranking(values: impl Iterator<Item = f64>) -> impl Iterator<Item = usize> {
    let key = |(place, value): (usize, f64)| {
        let bits = (value as f32).to_bits();
        let ordered = if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
        u64::from(ordered) << 32 | place as u64
    };
    let mut keys: Vec<u64> = values.enumerate().map(key).collect();
    if keys.len() < LEAST_FOR_RADIX {
        keys.sort_unstable();
    } else {
        radsort::sort_by_key(&mut keys, |key| (key >> 32) as u32);
    }
    keys.into_iter().map(|key| key as u32 as usize)
}

/// Runs of about `size` donors. Donors with the same mean stay together.
fn spans(donors: &[Donor], size: usize) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < donors.len() {
        let mut end = (start + size).min(donors.len());
        end +=
            donors[end..].partition_point(|donor| donor.mean as f32 == donors[end - 1].mean as f32);
        if donors.len() - end < size / 2 {
            end = donors.len();
        }
        spans.push(start..end);
        start = end;
    }
    spans
}

/// One of `steps` for each gap.
pub(super) fn draw_steps(turn: &Turn, steps: &[f64], stream: &mut Stream) -> Vec<f64> {
    let Pools { donors, spans, wanted, fit } = Pools::new(turn, stream);
    let plan = turn.workspace.plan;
    let scaled: Vec<f64> =
        steps.iter().map(|&step| plan.products[turn.model.own[0]][0].1.at(step)).collect();
    let summarise = |span: &Range<usize>| {
        let (mut weights, pool) = (vec![0.0; steps.len()], &donors[span.clone()]);
        for donor in pool {
            weights[steps.partition_point(|&step| step < donor.cell)] += donor.weight;
        }
        let total: f64 = weights.iter().sum();
        let centre =
            weights.iter().zip(&scaled).map(|(weight, step)| weight * step).sum::<f64>() / total;
        (weights, centre, pool.iter().map(|donor| donor.mean).sum::<f64>() / pool.len() as f64)
    };
    let pools: Vec<_> = spans.iter().map(summarise).collect();
    let mut chances = Vec::new();
    let draw = |(row, (mean, pool)): (usize, (f64, usize))| {
        let (weights, centre, their_mean) = &pools[pool];
        let slope = if plan.settings.matching { 0.0 } else { (mean - their_mean) / fit.variance };
        let tilted = |(weight, step): (&f64, &f64)| {
            weight * (slope * (step - centre)).clamp(-LARGEST_TILT, LARGEST_TILT).exp()
        };
        chances.clear();
        chances.extend(weights.iter().zip(&scaled).map(tilted));
        turn.pick(row, steps, &mut chances)
    };
    turn.model.missing.indices().zip(wanted).map(draw).collect()
}

/// One of `values` for each gap.
pub(super) fn draw_numbers(
    turn: &Turn,
    observed: &Observed,
    atoms: &[f64],
    stream: &mut Stream,
) -> Vec<f64> {
    let Pools { mut donors, spans, wanted, fit } = Pools::new(turn, stream);
    let (plan, input, values) = (turn.workspace.plan, turn.model.input, &observed.values);
    let (centre, scale) = plan.guide.inputs[input].mean_and_deviation();
    // Residuals are smaller than errors, by what the fit has taken from them.
    let inflation = (fit.drawn_variance / fit.variance).sqrt();
    // Each pool in the order of its residuals, with the share of its weight up to each donor.
    let mut reached = vec![0.0; donors.len()];
    let mut centres = vec![None; spans.len()];
    for &(_, pool) in &wanted {
        centres[pool].get_or_insert_with(|| {
            let (donors, reached) =
                (&mut donors[spans[pool].clone()], &mut reached[spans[pool].clone()]);
            let sorted =
                Vec::from_iter(ranking(donors.iter().map(|it| it.residual)).map(|at| donors[at]));
            donors.copy_from_slice(&sorted);
            let (total, mut sum) = (donors.iter().map(|donor| donor.weight).sum::<f64>(), 0.0);
            for (donor, reached) in donors.iter().zip(reached) {
                sum += donor.weight;
                *reached = sum / total;
            }
            donors.iter().map(|donor| donor.residual).sum::<f64>() / donors.len() as f64
        });
    }
    let (mut offered, mut chances) = (Vec::new(), Vec::new());
    let draw = |(row, (mean, pool)): (usize, (f64, usize))| {
        let (donors, reached) = (&donors[spans[pool].clone()], &reached[spans[pool].clone()]);
        let their_centre = centres[pool].unwrap_or_default();
        let at = |share: f64| {
            let donor = donors[reached.partition_point(|&it| it < share).min(donors.len() - 1)];
            if plan.settings.matching || atoms.contains(&donor.cell) {
                return donor.cell;
            }
            centre + scale * (mean + their_centre + inflation * (donor.residual - their_centre))
        };
        let [first, second] = [1.0, 1024.0].map(|digits| (turn.uniforms[row] * digits).fract());
        if turn.outcome.is_none() {
            return observed.nearby(at(first), second);
        }
        // One from each slice of the pool. The present value stands for its own slice, which makes the
        // choice among them a Gibbs step however sharp the likelihood is.
        let offset = (second * 1024.0).fract();
        offered.clear();
        offered
            .extend((0..CANDIDATES).map(|slice| at((slice as f64 + offset) / CANDIDATES as f64)));
        let residual = turn.workspace.columns[turn.model.own[0]][row] - mean;
        let below = donors
            .partition_point(|donor| donor.residual < residual)
            .checked_sub(1)
            .map_or(0.0, |last| reached[last]);
        offered[((below * CANDIDATES as f64) as usize).min(CANDIDATES - 1)] =
            turn.workspace.cells[input][row];
        offered
            .iter_mut()
            .for_each(|value| *value = value.clamp(values[0], values[values.len() - 1]));
        chances.clear();
        chances.resize(CANDIDATES, 1.0);
        observed.nearby(turn.pick(row, &offered, &mut chances), second)
    };
    turn.model.missing.indices().zip(wanted).map(draw).collect()
}
