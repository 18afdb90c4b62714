//! The columns of an outcome model for a time to an event, in rows that have their follow-up.

use itertools::iproduct;

use super::OutcomeDesign;
use super::columns::Additive;
use crate::estimate::odds_model::MOST_COLUMNS;
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::fit::{Design, DesignColumn, Form, Input, additive_columns};
use crate::question::Forecast;

/// The richest that the rows support. They aim at precision only, so none is forced in.
pub(super) fn choose(model: &Additive) -> Option<OutcomeDesign> {
    let Additive { request, inputs, context, score, effective, .. } = *model;
    let followed = score.followed.as_ref()?;
    let Forecast { residuals, further } = score.forecast(request.seen, context.frame)?;
    let others: Vec<&Input> =
        inputs.iter().copied().filter(|it| !followed.reads(it.name())).collect();
    let others = additive_columns(&others, false);
    let products = iproduct!(&residuals, &others[1..]).map(|(own, other)| own.times(other));
    let products: Vec<DesignColumn> = products.take(MOST_COLUMNS).collect();
    let mut columns = additive_columns(inputs, false);
    for more in [residuals, further, products] {
        let width = columns.len() + more.len();
        if width <= MOST_COLUMNS && effective >= ROWS_PER_COEFFICIENT * width as f64 {
            columns.extend(more);
        }
    }
    let gate = request.observed_part(&score.gate);
    let design = Design::Columns(columns.iter().map(|column| gate.times(column)).collect());
    Some(OutcomeDesign::whole(Form::Linear, design))
}
