//! Averaging y out of a function of y and others, when no rows show the law of y together with the others.
//!
//! The function is first written as Σ_j c_j(y) g_j(others), by least squares in the rows that have them all.
//! That those are a biased selection does not matter, as long as the products can represent it, which for
//! categories and for a linear score they do exactly. Each c_j(y) then gives way to its mean.

use std::sync::Arc;

use crate::estimate::context::{Context, Settings};
use crate::estimate::diagnostics::Notes;
use crate::estimate::odds_model::MOST_COLUMNS;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::fit::thresholds::ROWS_PER_PRODUCT;
use crate::fit::{
    Basis, Design, DesignColumn, Feature, Input, Masses, Projection, Rows, Tape, Var,
};
use crate::job::Halt;
use crate::notice::FitReason;
use crate::question::{Method, Score};

pub(super) struct Expansion {
    /// The c_j, of which the first is one.
    parts: Vec<DesignColumn>,
    /// The basis of each g_j.
    others: Arc<Design>,
    /// On all their products, the parts varying slowest.
    products: Projection,
}

impl Expansion {
    /// `request` is for a model of the others, in the rows that have `variable` too.
    pub(crate) fn new(
        variable: &str,
        request: &OutcomeRequest,
        with: &mut Modelling,
    ) -> Result<Self, Halt> {
        let (frame, asked) = (with.context.frame, with.context.settings.outcome_basis);
        let (rows, mut coefficients) = (&request.fitted_on.rows, 0);
        let people = frame.masses().count_of(rows);
        for outcome_basis in
            [asked].into_iter().chain((asked == Basis::Auto).then_some(Basis::Linear))
        {
            let settings = Settings { outcome_basis, ..with.context.settings.clone() };
            let context = Context { settings: &settings, ..with.context };
            let mut unreported = Modelling { context, notes: &mut Notes::default(), ..*with };
            let model = request.clone().prepare(&mut unreported)?;
            let others =
                columns_of(&model.serving(Method::Regression)?.design, frame.masses(), rows);
            let parts = parts_of(frame.input(variable)?, outcome_basis, with.score);
            let is_table = frame.input(variable)?.categories().is_some()
                && matches!(*model.serving(Method::Regression)?.design, Design::Cells(_));
            coefficients = parts.len() * others.len();
            let has_rows = frame.is_a_law() || people >= ROWS_PER_PRODUCT * coefficients as f64;
            if has_rows && coefficients <= MOST_COLUMNS {
                let products = parts.iter().flat_map(|part| others.iter().map(|it| part.times(it)));
                let products = Arc::new(Design::Columns(products.collect()));
                let products = with.tape.projection(products, rows.clone().into());
                // A table has nothing to guess an empty cell from.
                if !is_table || products.factor.rank() == coefficients {
                    return Ok(Self { parts, others: Arc::new(Design::Columns(others)), products });
                }
            }
        }
        let model = request.subject.clone();
        Err(match coefficients > MOST_COLUMNS {
            true => FitReason::TooManyCoefficients { model, most: MOST_COLUMNS },
            false => FitReason::TooFewRows { model, coefficients, rows: people },
        }
        .into())
    }

    /// On the `predicted` rows. `mean` takes a function of the variable, on the rows `shown`, to its mean there.
    pub(crate) fn averaged(
        &self,
        tape: &mut Tape,
        function: Var,
        [shown, predicted]: [&Rows; 2],
        mean: impl Fn(&mut Tape, Var) -> Var,
    ) -> Var {
        let fit = tape.project(&self.products, function);
        let mut terms = Vec::new();
        for (place, part) in self.parts.iter().enumerate() {
            let factor =
                tape.predict_part(fit, &self.others, place * self.others.width(), predicted);
            let mean = (place > 0).then(|| {
                let values =
                    tape.data(shown, shown.indices().map(|row| part.in_row(row)).collect());
                mean(tape, values)
            });
            terms.push(tape.weigh(mean, factor));
        }
        tape.sum(predicted, 0.0, terms)
    }
}

/// One, and a dummy for each further level; or for a number its square, its curves, and the question's tests of it.
fn parts_of(input: &Input, basis: Basis, score: &Score) -> Vec<DesignColumn> {
    let mut parts = vec![DesignColumn::intercept()];
    if input.categories().is_some() || basis == Basis::Saturated && input.levels().is_some() {
        parts.extend(input.dummies().into_iter().skip(1));
        return parts;
    }
    parts.extend(input.linear_columns().into_iter().flat_map(|it| [it.clone(), it.times(&it)]));
    if basis != Basis::Linear {
        parts.extend(input.curve_columns());
    }
    for column in score.outcomes.iter().chain(score.regressors()) {
        let own = column.known_part(|name| name == input.name());
        if own.factors.iter().any(|(_, feature)| !matches!(feature, Feature::Linear { .. })) {
            parts.push(own);
        }
    }
    parts
}

/// A saturated design becomes a dummy for each cell that `rows` reach.
fn columns_of(design: &Design, masses: &Masses, rows: &Rows) -> Vec<DesignColumn> {
    let Design::Cells(variables) = design else { return design.columns().to_vec() };
    let cells = variables.iter().fold(vec![DesignColumn::intercept()], |cells, (name, levels)| {
        let dummy = |level: usize| {
            let feature = Feature::Level { codes: levels.codes.clone(), level: level as u16 };
            DesignColumn::of(name, feature, String::new())
        };
        let split = |cell: &DesignColumn| {
            Vec::from_iter((0..levels.labels.len()).map(|it| cell.times(&dummy(it))))
        };
        cells.iter().flat_map(split).collect()
    });
    let reached = cells.into_iter().zip(design.transposed(masses, rows, None));
    reached.filter(|&(_, mass)| mass > 0.0).map(|(cell, _)| cell).collect()
}
