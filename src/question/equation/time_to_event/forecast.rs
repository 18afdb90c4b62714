//! What a row's follow-up says of its part in the equation, when some of its other variables are missing.
//!
//! That part is no polynomial in the time. It is close to a multiple of the row's residual in the same
//! analysis without the missing variables, so that analysis supplies the columns to predict it from.

use std::sync::Arc;

use super::cox::{fitted, maximise};
use super::residuals::Exposure;
use super::survival::Curves;
use crate::fit::{DesignColumn, Feature, Rows};
use crate::question::Frame;
use crate::question::equation::score::{Score, WeightedRows, unit};
use crate::question::equation::timeline::Followed;

pub(crate) struct Forecast {
    /// Their multiples of the other variables matter too.
    pub residuals: Vec<DesignColumn>,
    pub further: Vec<DesignColumn>,
}

impl Score {
    /// For the rows that have `seen`. Nothing for another kind of question, or if those lack the follow-up.
    pub(crate) fn forecast(&self, seen: &[String], frame: &Frame) -> Option<Forecast> {
        let followed = self.followed.as_ref()?;
        let mut outcomes = self.variables.iter().filter(|name| followed.reads(name));
        outcomes.all(|name| seen.contains(name)).then_some(())?;
        let is_seen = |it: &DesignColumn| it.factors.iter().all(|(name, _)| seen.contains(name));
        let mut known = self.clone();
        known.gate.factors.retain(|(name, _)| seen.contains(name));
        known.predictors.retain(is_seen);
        if known.predictors.is_empty() {
            known.predictors.push(DesignColumn::intercept());
        }
        let rows = frame.seeing(&frame.inputs_named(seen).ok()?);
        let [residuals, further] = match followed.at.is_empty() {
            true => of_hazards(followed, &known, &rows, frame)?,
            false => [of_shares(followed, &known, &rows, frame), Vec::new()],
        };
        let column = |values: Vec<f64>| {
            let mut all = vec![0.0; frame.all().len()];
            rows.indices().zip(values).for_each(|(row, value)| all[row] = value);
            let name = &followed.timeline.name;
            DesignColumn::of(name, Feature::raw(Arc::new(all)), format!("residual of {name}"))
        };
        let [residuals, further] =
            [residuals, further].map(|all| all.into_iter().map(column).collect());
        Some(Forecast { residuals, further })
    }
}

/// The martingale residual M. Then the cumulative hazard Λ and ΛM, which with the event give a missing
/// predictor's own pull, and the score residuals of the known predictors.
fn of_hazards(
    followed: &Followed,
    known: &Score,
    rows: &Rows,
    frame: &Frame,
) -> Option<[Vec<Vec<f64>>; 2]> {
    let width = known.predictors.len();
    let followed = Followed { start: vec![0.0; width], ..Followed::new(followed.timeline.clone()) };
    let parts = [WeightedRows { score: known, rows, weights: None }];
    let (likelihood, top) = maximise(&followed, frame.masses(), &parts).ok()?;
    let fit = fitted(&followed, likelihood, top);
    let along =
        |place: usize, part: fn(Exposure) -> f64| fit.along(&unit(place, width), known, rows, part);
    let mut further =
        vec![along(0, |it| it.expected), along(0, |it| it.expected * (it.event - it.expected))];
    further.extend((1..width).map(|place| along(place, |it| it.residual)));
    Some([vec![along(0, |it| it.event - it.expected)], further])
}

/// The influence on each known group's share at each time.
fn of_shares(followed: &Followed, known: &Score, rows: &Rows, frame: &Frame) -> Vec<Vec<f64>> {
    let parts = [WeightedRows { score: known, rows, weights: None }];
    let curves = Curves::new(&followed.timeline, &known.predictors, frame.masses(), &parts);
    let width = known.predictors.len();
    let each = itertools::iproduct!(&followed.at, 0..width);
    each.map(|(&time, group)| curves.influence(time, &unit(group, width), &known.gate, rows))
        .collect()
}
