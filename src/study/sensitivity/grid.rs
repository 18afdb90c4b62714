//! A shift in each of two arms at once.

use std::sync::Arc;

use anyhow::Result;

use super::members::Subject;
use super::tracer::{Tracer, default_grid};
use super::{Curve, Grid, GridCell, Parameter, Sensitivity, Side};
use crate::estimate::Departure;
use crate::fit::{DesignColumn, Feature};
use crate::job::Halt;
use crate::question::{Condition, Estimate, Frame};

/// Along either side.
const MOST_STEPS: usize = 11;
/// The grid goes this far past a tipping point, so that the edge is in sight.
const PAST_TIPPING: f64 = 1.5;
/// Of the natural scale of δ. A tipping point further out than this is no guide to what is worth showing.
const FURTHEST: f64 = 4.0;

impl Tracer<'_> {
    /// Nothing unless the term compares two arms, each of which has a curve of δ in `result`.
    pub(super) fn grid(
        &mut self,
        base: &Estimate,
        result: &Sensitivity,
        scale: f64,
    ) -> Result<Option<Grid>> {
        let Some((arms, null)) = self.compared_arms().zip(result.null) else { return Ok(None) };
        let names = arms.each_ref().map(Condition::to_string);
        let curves = names.each_ref().map(|name| {
            let is_own =
                |it: &&Curve| it.parameter == Parameter::Delta && it.arm.as_ref() == Some(name);
            result.curves.iter().find(is_own).filter(|curve| curve.points.len() > 1)
        });
        let [Some(across), Some(up)] = curves else { return Ok(None) };
        let nearest = [across, up].into_iter().filter_map(|curve| curve.tipping_points.first());
        let wanted = nearest.map(|it| it.value.abs()).filter(|&it| it <= FURTHEST * scale);
        let reach = wanted.map(|it| PAST_TIPPING * it).fold(scale, f64::max);
        let subjects =
            arms.each_ref().map(|arm| Subject { variable: &result.variable, arm: Some(arm) });
        let deltas = [self.side(subjects[0], across, reach)?, self.side(subjects[1], up, reach)?];
        let (side, mut cells) = (Side::of(base, null), Vec::new());
        for (done, &up) in deltas[1].iter().enumerate() {
            self.job.advance("Shifting both arms", done as u64, deltas[1].len() as u64)?;
            for delta in deltas[0].iter().map(|&across| [across, up]) {
                let found = match delta == [0.0; 2] {
                    true => Ok(base.clone()),
                    false => {
                        Halt::split(self.members.shifted(&|frame| both(subjects, delta, frame)))?
                    }
                };
                cells.extend(found.ok().map(|found| {
                    let (Estimate { estimate, se, low, high, .. }, own) =
                        (&found, Side::of(&found, null));
                    let [estimate, se, low, high] = [*estimate, *se, *low, *high];
                    GridCell { delta, estimate, se, low, high, side: own, tips: own != side }
                }));
            }
        }
        let is_a_grid = deltas.iter().all(|side| side.len() > 1);
        Ok(is_a_grid.then_some(Grid {
            variable: up.meaning.variable.clone(),
            arms: names,
            deltas,
            null,
            side,
            cells,
        }))
    }

    /// One arm's deltas: some of those that were asked for, or else round ones. All are possible.
    fn side(&mut self, subject: Subject, curve: &Curve, reach: f64) -> Result<Vec<f64>> {
        let possible = self.possible_shifts(&subject.departure(self.members.frame(), 0.0)?)?;
        let mut values = match self.study.options.sensitivity.delta {
            Some(_) => curve.points.iter().map(|point| point.value + 0.0).collect(),
            None => default_grid(reach),
        };
        values.retain(|value| *value == 0.0 || possible.contains(value));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let stride = values.len().div_ceil(MOST_STEPS).max(1);
        let first = values.iter().position(|&value| value == 0.0).unwrap_or(0) % stride;
        Ok(values.into_iter().skip(first).step_by(stride).collect())
    }

    /// The arm that the term subtracts, and the one that it subtracts it from.
    fn compared_arms(&self) -> Option<[Condition; 2]> {
        let (arms, dummies) = (self.groups(), self.grouping()?.0.dummies());
        let shares = self.score.predictors.iter().zip(&self.term.contrast);
        let columns = Vec::from_iter(shares.filter(|(_, share)| **share != 0.0).map(|it| it.0));
        let place = |column: &DesignColumn| dummies.iter().position(|it| it.label == column.label);
        let places = match columns[..] {
            _ if self.term.null.is_none() => return None,
            [only] if arms.len() == 2 && only.factors.len() == 1 => [0, 1],
            [only] => [0, place(only)?],
            [first, second] => [place(first)?, place(second)?],
            _ => return None,
        };
        Some([arms.get(places[0])?.clone(), arms.get(places[1])?.clone()])
    }
}

/// One departure, whose size in each row is that of the row's arm.
fn both(subjects: [Subject; 2], sizes: [f64; 2], frame: &Frame) -> Result<Departure, Halt> {
    let [first, second] = [0, 1].map(|arm| subjects[arm].departure(frame, sizes[arm]));
    let (first, second) = (first?, second?);
    let size =
        |row: usize| first.size * first.arm.in_row(row) + second.size * second.arm.in_row(row);
    let sizes = Feature::raw(Arc::new(frame.all().indices().map(size).collect()));
    Ok(Departure { size: 1.0, arm: DesignColumn::of("", sizes, String::new()), ..first })
}
