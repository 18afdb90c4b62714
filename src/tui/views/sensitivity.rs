//! One sensitivity curve at a time, with a cursor that the arrow keys move along it.

use super::columns::{Columns, GUTTER};
use super::two_arms;
use crate::report::blocks::{Medium, Tone};
use crate::report::wording::{self, Worded};
use crate::report::{grid, sensitivity, trial};
use crate::study::{Curve, Grid, Parameter, Point, Sensitivity};
use crate::text;
use crate::tui::chart::{Landmark, Plot, Series};
use crate::tui::paint::VOICE;
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;
use crate::tui::{Action, State, practice};

/// The plot takes so many rows before the words below it get any but their first few.
const ROOMY_ROWS: usize = 14;
const FEWEST_ROWS: usize = 5;
/// The points that a page key moves by.
const PAGE: usize = 5;
/// The grid of two arms stands beside the curve on a sheet this wide, and otherwise under it.
const SIDE_BY_SIDE: usize = GRID_WIDTH + GUTTER + 48;
const GRID_WIDTH: usize = 63;

#[derive(Default)]
pub(super) struct Cursor {
    /// From the usual parameter: gamma for a variable that censors itself, and otherwise delta.
    is_switched: bool,
    arm: usize,
    /// Points of the grid from the one nearest to zero.
    steps: isize,
    in_both_arms: two_arms::Steps,
}

impl Cursor {
    /// Those of the chosen arm. After the last arm comes the grid of both, if there is one, which has none.
    fn curves<'a>(&self, result: &'a Sensitivity) -> Option<&'a [Curve]> {
        let arms: Vec<_> = result.curves.chunk_by(|a, b| a.arm == b.arm).collect();
        arms.get(self.arm % (arms.len() + result.grid.iter().len()).max(1)).copied()
    }

    fn grid<'a>(&self, result: &'a Sensitivity) -> Option<&'a Grid> {
        result.grid.as_ref().filter(|_| self.curves(result).is_none())
    }

    /// Whether the action has moved over the grid, and so must not scroll too.
    pub(crate) fn moves_over_grid(&mut self, result: &Sensitivity, action: &Action) -> bool {
        match (action, self.grid(result)) {
            (Action::Move(motion), Some(grid)) => self.in_both_arms.take(*motion, grid),
            _ => false,
        }
    }

    fn curve<'a>(&self, result: &'a Sensitivity) -> Option<&'a Curve> {
        let curves = self.curves(result)?;
        let is_gamma = result.is_self_censoring != self.is_switched;
        let wanted = if is_gamma { Parameter::Gamma } else { Parameter::Delta };
        curves.iter().find(|curve| curve.parameter == wanted).or(curves.first())
    }

    /// The curve's points from left to right, the place of zero and that of the cursor.
    fn on(&self, curve: &Curve) -> (Vec<Point>, usize, usize) {
        let mut points = curve.points.clone();
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        let distance = |place: &usize| points[*place].value.abs();
        let zero =
            (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        let place = zero.saturating_add_signed(self.steps).min(points.len().saturating_sub(1));
        (points, zero, place)
    }

    /// Keys that come before the result does still count.
    pub(crate) fn act(&mut self, result: Option<&Sensitivity>, action: &Action) {
        match (action, result.and_then(|result| self.curve(result))) {
            (Action::Move(motion), Some(curve)) => {
                let (points, zero, place) = self.on(curve);
                self.steps = motion.column_from(place, PAGE, points.len()) as isize - zero as isize;
            }
            (Action::Move(motion), None) if result.is_none() => self.steps += motion.columns(PAGE),
            (Action::OtherParameter, _) => (self.is_switched, self.steps) = (!self.is_switched, 0),
            (Action::NextArm, _) => self.arm += 1,
            _ => {}
        }
    }
}

pub(crate) fn write(state: &State, result: &Sensitivity, sheet: &mut Sheet, rows: usize) {
    let cursor = &state.views.departure;
    let which = wording::which(result.term.id, &result.term.label);
    let method = result.base.iter().map(|it| format!(": {}", sensitivity::method(it.method)));
    sheet.heading(
        &(results::question(state).unwrap_or_default() + &which + &String::from_iter(method)),
    );
    sensitivity::doubts(result, sheet);
    if let Some(found) = cursor.grid(result) {
        two_arms::write(found, Some(cursor.in_both_arms), sheet);
        sheet.list("", Tone::Strong, [grid::conclusion(found)]);
        sheet.point(grid::meaning(found));
        trial::fates(result.fates.as_ref(), sheet);
        return notes(result, None, sheet);
    }
    let Some(found) = result.grid.as_ref().filter(|_| sheet.width >= SIDE_BY_SIDE) else {
        one_curve(state, result, sheet, rows);
        if let Some(found) = &result.grid {
            sheet.gap();
            two_arms::write(found, None, sheet);
        }
        return trial::fates(result.fates.as_ref(), sheet);
    };
    let mut left = Sheet::new(sheet.width - GRID_WIDTH - GUTTER).with_measure(sheet.measure);
    let mut right = Sheet::new(GRID_WIDTH);
    one_curve(state, result, &mut left, rows.saturating_sub(sheet.lines.len() + 1));
    two_arms::write(found, None, &mut right);
    right.list("", Tone::Strong, [grid::conclusion(found)]);
    trial::fates(result.fates.as_ref(), &mut right);
    Columns::of(vec![left, right]).write(sheet);
}

fn one_curve(state: &State, result: &Sensitivity, sheet: &mut Sheet, rows: usize) {
    let cursor = &state.views.departure;
    let curve = cursor.curve(result);
    let points = curve.map(|curve| cursor.on(curve));
    let at = points.as_ref().and_then(|(points, _, place)| points.get(*place));
    let mut below = Sheet::new(sheet.width).with_measure(sheet.measure);
    sensitivity::witnessed(result, &mut below);
    if let Some(curve) = curve {
        sensitivity::outcome(curve, &mut below);
        below.point(curve.meaning.words(VOICE));
    }
    let needed = below.lines.len();
    let is_gamma = curve.is_some_and(|curve| curve.parameter == Parameter::Gamma);
    notes(result, at.filter(|_| is_gamma).map(|at| at.value), &mut below);
    if let (Some(curve), Some((points, ..)), Some(at)) = (curve, &points, at) {
        reading(curve, at, sheet);
        let room = rows.saturating_sub(sheet.lines.len() + Plot::FRAME_ROWS);
        let least = room.saturating_sub(needed).clamp(FEWEST_ROWS, ROOMY_ROWS);
        let height = room.saturating_sub(below.lines.len()).max(least);
        plot(state, result, curve, points, at).write(sheet, height);
    }
    sheet.lines.append(&mut below.lines);
}

fn notes(result: &Sensitivity, gamma: Option<f64>, sheet: &mut Sheet) {
    if result.null.is_none() && !result.curves.is_empty() {
        sheet.point("For a tipping point, press 0 and give the value that would change your mind.");
    }
    sheet.point(sensitivity::bounds::<Sheet>(result));
    sheet.point(sensitivity::zero::<Sheet>(result));
    sheet.list("", Tone::Plain, result.no_tilt.iter().map(|reason| reason.words(VOICE)));
    if gamma.is_some() {
        sheet.table(sensitivity::benchmarks::<Sheet>(result, gamma));
    }
    sheet.warnings("", &result.warnings);
}

fn reading(curve: &Curve, at: &Point, sheet: &mut Sheet) {
    let [estimate, low, high] =
        [at.estimate, at.low, at.high].map(|x| text::to_precision(x, at.se));
    let arm = curve.arm.as_ref().map(|arm| format!(" where {arm}")).unwrap_or_default();
    let (name, value) = (curve.parameter.name(), at.value + 0.0);
    let text = format!("At {name} = {value}{arm}: {estimate} (95% CI {low} to {high})");
    sheet.text(&text, theme::STRONG);
}

fn plot(state: &State, result: &Sensitivity, curve: &Curve, points: &[Point], at: &Point) -> Plot {
    let is_near = |null: &f64| {
        points.iter().any(|it| (it.estimate - null).abs() <= results::FAR * (it.high - it.low))
    };
    let is_reached = !curve.tipping_points.is_empty();
    let null = result
        .null
        .filter(|null| is_reached || is_near(null))
        .map(|null| (null, format!("null {null}")));
    let truth = practice::truth(state, result.term.id);
    let line = points.iter().map(|point| (point.value, point.estimate)).collect();
    let name = curve.parameter.name();
    let tipping = |value: f64| {
        let name = format!("tipping point, {name} = {}", text::number(value));
        Some(Landmark { x: value, y: result.null?, name })
    };
    let tippings = curve.tipping_points.iter().filter_map(|it| tipping(it.value));
    let estimated = result.mark_on(curve).map(|(x, y)| Landmark {
        x,
        y,
        name: format!("estimated, {name} = {}", text::significant(x, 3)),
    });
    let y_name = &result
        .term
        .scale
        .ratio()
        .map_or_else(|| "estimate".to_owned(), |it| format!("log {}", it.quantity));
    let meaning = match curve.parameter {
        Parameter::Delta => "shift in the missing values",
        Parameter::Gamma => "log odds ratio of being missing",
    };
    Plot {
        series: vec![Series { points: line, mark: None }],
        band: points.iter().map(|point| (point.value, point.low, point.high)).collect(),
        rules: null.into_iter().chain(truth.map(|value| (value, "truth".to_owned()))).collect(),
        cursor: Some((at.value, at.estimate)),
        landmarks: estimated.into_iter().chain(tippings).collect(),
        x_name: format!("◂ {name}: {meaning} ▸"),
        y_name: format!("{y_name}, 95% CI"),
    }
}
