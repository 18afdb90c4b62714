//! A time to an event: how follow-up ended, what is assumed of censoring, and the survival curves.
//!
//! A censored row is not a missing one, so none of this goes with the graph's verdict.

use serde_json::{Value, json};

use super::blocks::{Cell, Digits, Medium, ResultTable, TableOf};
use crate::question::{AtRisk, Estimand, Estimate, SurvivalCurve, Tally};
use crate::study::Analysis;
use crate::text;

/// "161 events (status=2), 257 censored; half followed past time 1730, longest 4795."
pub(crate) fn ended(tally: &Tally) -> String {
    let Tally { time, event, .. } = tally;
    let unknown =
        (tally.unknown > 0.0).then(|| format!(", {} missing", text::count(tally.unknown)));
    format!(
        "{} ({event}), {} censored{}; half followed past {time} {}, longest {}.",
        text::counted(tally.events, "event"),
        text::count(tally.censored),
        unknown.unwrap_or_default(),
        text::unpadded(tally.median),
        text::unpadded(tally.longest)
    )
}

/// What the graph does not cover, to follow "assumes that".
pub(crate) fn assumption(estimand: &Estimand) -> String {
    let censoring = "censoring is independent of the time to the event";
    match (estimand, estimand.by()) {
        (Estimand::Cox(_), _) => {
            format!("{censoring} given the predictors, and that hazards are proportional")
        }
        (_, Some(by)) => format!("{censoring} within each level of {by}"),
        (_, None) => censoring.to_owned(),
    }
}

pub(super) fn write(analysis: &Analysis, out: &mut impl Medium) {
    let Some((tally, estimand)) = analysis.follow_up.as_ref().zip(analysis.estimand.as_ref())
    else {
        return;
    };
    out.labelled("Follow-up", ended(tally));
    let words = format!(
        "A censored time is not a missing value. Apart from the graph, the analysis assumes that {}.",
        assumption(estimand)
    );
    out.labelled("Censoring", words);
}

/// Each group's curve by the headline's method.
pub(crate) fn curves(analysis: &Analysis) -> Vec<&SurvivalCurve> {
    let method = analysis.best().map(|best| best.method);
    let own = analysis.estimates.iter().filter(|it| Some(it.method) == method);
    own.filter_map(|it| it.curve.as_deref()).collect()
}

/// The headline method's estimates that lie on those curves.
pub(super) fn marks(analysis: &Analysis) -> Vec<(&AtRisk, &Estimate)> {
    let points = analysis.follow_up.iter().flat_map(|tally| &tally.at_risk);
    let on_curve = |point: &AtRisk| analysis.estimate_of(analysis.best()?.method, point.term_id);
    points.filter_map(|point| Some((point, on_curve(point)?))).collect()
}

pub(super) fn curve_table(curves: &[&SurvivalCurve]) -> ResultTable {
    let rows = curves.iter().flat_map(|it| it.points.iter().map(|point| (&it.group, *point)));
    TableOf::new("curves", "Survival curves: the share with no event, after each step", rows)
        .groups("Group", |(group, _)| group.clone())
        .column("Time", |(_, point)| time_cell(point.0))
        .column("Survival", |(_, point)| Cell::decimals(point.1, 4))
        .into()
}

pub(super) fn at_risk(analysis: &Analysis) -> ResultTable {
    let rows = analysis.follow_up.iter().flat_map(|tally| &tally.at_risk);
    TableOf::new("at-risk", "Rows at risk, among those that have the question's variables", rows)
        .groups("Time", |it| time_cell(it.time))
        .column("Group", |it| it.group.clone())
        .column("At risk", |it| Cell::count(it.people))
        .column("Events so far", |it| Cell::count(it.events))
        .into()
}

fn time_cell(time: f64) -> Cell {
    Cell::Number(time, Digits::By(text::unpadded))
}

/// Fields to add to an analysis; none for another kind of question.
pub(super) fn json(analysis: &Analysis) -> Value {
    let Some(tally) = &analysis.follow_up else { return Value::Null };
    let curve = |curve: &SurvivalCurve| {
        let (time, survival): (Vec<f64>, Vec<f64>) = curve.points.iter().copied().unzip();
        let method = analysis.best().map(|best| best.method);
        json!({"group": curve.group, "method": method, "time": time, "survival": survival})
    };
    json!({"follow_up": tally, "curves": Vec::from_iter(curves(analysis).into_iter().map(curve))})
}
