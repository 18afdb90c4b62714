//! The numbers behind the diagnostic pictures.

use serde::Serialize;

use super::context::Context;
use super::odds_model::OddsModel;
use super::odds_table::{margin, point};
use crate::fit::{Design, DesignColumn, Form, Input, Loss, Rows, Side, Tape, dot, expit};
use crate::job::Halt;
use crate::notice::ModelSubject;

const BINS: usize = 20;
const CURVE_POINTS: usize = 25;
const MOST_ITEMS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Pictures {
    /// The inverse probability weights of the complete rows, in bins of equal ratio.
    pub weights: Vec<Bin>,
    pub overlap: Vec<Overlap>,
    pub balance: Vec<Balance>,
    pub curves: Vec<ResponseCurve>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Bin {
    pub from: f64,
    pub to: f64,
    pub rows: f64,
}

/// The fitted chance of being missing, among rows that are and are not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Overlap {
    pub indicator: ModelSubject,
    pub observed: Vec<Bin>,
    pub missing: Vec<Bin>,
}

/// How far the complete rows' mean of a fully observed covariate is from everybody's, in
/// standard deviations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Balance {
    pub covariate: String,
    pub before: f64,
    pub after: f64,
}

/// The fitted chance of being missing along one variable, with the others at their means or
/// reference levels and the other indicators observed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ResponseCurve {
    pub indicator: ModelSubject,
    pub variable: String,
    /// For a categorical variable, the level at each position.
    pub levels: Vec<String>,
    /// Position, chance, and the ends of its model-based 95% interval.
    pub points: Vec<[f64; 4]>,
}

impl Pictures {
    pub(super) fn new(
        tape: &Tape,
        context: Context,
        weighted: &Side,
        models: &[OddsModel],
    ) -> Result<Self, Halt> {
        let masses = context.frame.masses();
        let histogram = |rows: &Rows, values: &[f64], edge: &dyn Fn(f64) -> f64| {
            let edges: Vec<f64> = (0..=BINS).map(|bin| edge(bin as f64 / BINS as f64)).collect();
            let mut bins: Vec<Bin> = edges
                .windows(2)
                .map(|ends| Bin { from: ends[0], to: ends[1], rows: 0.0 })
                .collect();
            for (row, value) in rows.indices().zip(values) {
                bins[edges[1..BINS].partition_point(|edge| edge <= value)].rows +=
                    masses.count(row);
            }
            bins
        };
        let mut pictures = Self::default();
        let Some(weights) = weighted.weight.map(|weight| tape.values(weight)) else {
            return Ok(pictures);
        };
        let largest = weights.iter().copied().fold(1.01, f64::max);
        pictures.weights = histogram(&weighted.rows, weights, &|share| largest.powf(share));
        let covariates = context
            .frame
            .inputs()
            .filter(|input| input.column.missing() == 0)
            .flat_map(Input::linear_columns);
        pictures.balance = covariates
            .take(MOST_ITEMS)
            .filter_map(|column| balance(column, context, &weighted.rows, weights))
            .collect();
        for model in models.iter().filter(|model| model.request.loss == Loss::Logistic) {
            context.job.check()?;
            let (design, request) = (tape.design(model.fit), &model.request);
            let [observed, missing] = [&request.reference.rows, &request.target.rows].map(|rows| {
                let chances: Vec<f64> = design
                    .predict(tape.coefficients(model.fit), rows)
                    .into_iter()
                    .map(expit)
                    .collect();
                histogram(rows, &chances, &|share| share)
            });
            pictures.overlap.push(Overlap { indicator: request.subject(), observed, missing });
            let inputs = context.frame.inputs_named(&request.inputs)?;
            for input in inputs.iter().take(MOST_ITEMS - pictures.curves.len()) {
                pictures.curves.push(curve(tape, context, model, &inputs, input)?);
            }
        }
        Ok(pictures)
    }
}

fn balance(
    column: DesignColumn,
    context: Context,
    complete: &Rows,
    weights: &[f64],
) -> Option<Balance> {
    let covariate = column.label.clone();
    let design = Design::Columns(vec![DesignColumn::intercept(), column.times(&column), column]);
    let moments = |rows: &Rows, weights: Option<&[f64]>| {
        let sums = design.transposed(context.frame.masses(), rows, weights);
        (sums[2] / sums[0], sums[1] / sums[0])
    };
    let (mean, square) = moments(context.frame.all(), None);
    let deviation = (square - mean * mean).sqrt();
    let [before, after] =
        [None, Some(weights)].map(|weights| (moments(complete, weights).0 - mean) / deviation);
    (deviation > 1e-9).then_some(Balance { covariate, before, after })
}

fn curve(
    tape: &Tape,
    context: Context,
    model: &OddsModel,
    inputs: &[&Input],
    input: &Input,
) -> Result<ResponseCurve, Halt> {
    let levels = if model.form == Form::Saturated { input.levels() } else { input.categories() };
    let levels: Vec<String> = levels
        .map_or_else(Vec::new, |levels| levels.labels.iter().take(MOST_ITEMS).cloned().collect());
    let positions: Vec<f64> = if levels.is_empty() {
        let (low, high) = input.bulk();
        (0..CURVE_POINTS)
            .map(|step| low + (high - low) * step as f64 / (CURVE_POINTS - 1) as f64)
            .collect()
    } else {
        (0..levels.len()).map(|code| code as f64).collect()
    };
    let at = |position: f64| {
        let row = point(tape.design(model.fit), inputs, &[(input, position)]);
        let log_odds: f64 = dot(&row, &model.solution.coefficients);
        let margin = margin(tape, context, model, row)?;
        Ok([position, expit(log_odds), expit(log_odds - margin), expit(log_odds + margin)])
    };
    let points = positions.into_iter().map(at).collect::<Result<_, Halt>>()?;
    Ok(ResponseCurve {
        indicator: model.request.subject(),
        variable: input.name().to_owned(),
        levels,
        points,
    })
}
