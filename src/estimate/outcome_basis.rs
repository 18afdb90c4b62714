//! The basis on which an estimand's score is predicted from the variables that a row has.
//!
//! The score multiplies the estimand's variables together, so main effects are not enough:
//! double robustness needs the products of its observed variables with all the others.

use std::collections::HashSet;
use std::sync::Arc;

use super::context::Context;
use super::diagnostics::{ModelRole, ModelSummary, Notes};
use super::odds_model::{MOST_COLUMNS, saturated_cells};
use crate::fit::{
    Basis, Design, DesignColumn, Feature, Form, Input, Projection, Rows, Screen, Shape, Side, Tape,
    additive_columns, cell_design, repeated_columns,
};
use crate::job::Halt;
use crate::question::Score;
use crate::text;

/// With fewer rows for each coefficient, products make predictions wilder than their absence.
const ROWS_PER_PRODUCT: f64 = 3.0;
const MOST_SCREENED: usize = 32;

pub(super) const NO_PRODUCTS: &str = "no-products";

pub(super) struct OutcomeRequest<'a> {
    /// Such as "rows that miss y".
    pub subject: String,
    /// The variables observed in the rows to predict.
    pub seen: &'a [String],
    pub fitted_on: Side,
    /// Judge the basis by the weights' effective number of rows.
    pub is_weight_limiting: bool,
    pub predicted: &'a Rows,
    /// Predict the outcome itself and not the score, which needs no products with the predictors.
    pub imputes: bool,
}

#[derive(Clone)]
pub(super) struct OutcomeModel {
    pub projection: Projection,
    /// False when there were too few rows for the products that the score needs.
    pub has_products: bool,
}

struct Choice {
    form: Form,
    design: Design,
    has_products: bool,
    /// In words, the terms that the data called for beyond the form's own.
    added: Vec<String>,
}

impl Choice {
    /// A design that needs no further term.
    fn whole(form: Form, design: Design) -> Self {
        Self { form, design, has_products: true, added: Vec::new() }
    }
}

impl OutcomeRequest<'_> {
    pub fn prepare(
        self,
        tape: &Tape,
        context: Context,
        score: &Score,
        notes: &mut Notes,
    ) -> Result<OutcomeModel, Halt> {
        let masses = context.frame.masses();
        let inputs = context.frame.inputs_named(self.seen)?;
        let gate = self.observed_part(&score.gate);
        let inside = |rows: &Rows| {
            if gate.factors.is_empty() {
                rows.clone()
            } else {
                rows.filter(|row| gate.in_row(row) > 0.0)
            }
        };
        let (fitted, predicted) = (inside(&self.fitted_on.rows), inside(self.predicted));
        let people = masses.count_of(&fitted);
        let effective = match self.fitted_on.weight.filter(|_| self.is_weight_limiting) {
            Some(weight) => {
                people.min(masses.effective_count(&self.fitted_on.rows, tape.values(weight)))
            }
            None => people,
        };
        let Choice { form, design, has_products, added } = match context.settings.outcome_basis {
            _ if inputs.is_empty() => Choice::whole(Form::Intercept, Design::Cells(Vec::new())),
            Basis::Saturated => self.saturated(&inputs, context, &fitted, &predicted, notes)?,
            Basis::Auto => {
                saturated_cells(&inputs, context, &fitted.clone().into(), &predicted.into())
                    .filter(|&(_, cells)| {
                        effective >= Form::Saturated.rows_per_coefficient() * cells as f64
                    })
                    .map_or_else(
                        || self.additive(&inputs, context, score, &fitted, effective),
                        |(design, _)| Choice::whole(Form::Saturated, design),
                    )
            }
            Basis::Linear | Basis::Spline => {
                self.additive(&inputs, context, score, &fitted, effective)
            }
        };
        let subject = &self.subject;
        if matches!(&design, Design::Columns(columns) if columns.len() > MOST_COLUMNS) {
            return Err(format!(
                "The outcome model for {subject} would need more than {MOST_COLUMNS} coefficients."
            )
            .into());
        }
        let projection = tape.projection(Arc::new(design), self.fitted_on.clone());
        let coefficients = projection.factor.rank();
        if form != Form::Saturated && people.max(fitted.len() as f64) <= coefficients as f64 {
            let rows = text::counted(people, "complete row");
            return Err(format!(
                "The outcome model for {subject} has {coefficients} coefficients and only {rows}."
            )
            .into());
        }
        if form != Form::Saturated && coefficients < projection.design.width() {
            let is_free =
                |input: &&Input| gate.factors.iter().all(|(name, _)| name != input.name());
            let free: Vec<&Input> = inputs.iter().copied().filter(is_free).collect();
            let repeats =
                repeated_columns(&additive_columns(&free, false), masses, &self.fitted_on.rows);
            repeats.into_iter().for_each(|(_, sentence)| notes.warn("aliased", sentence));
        }
        if !has_products {
            notes.warn(
                NO_PRODUCTS,
                format!(
                    "There are too few complete rows to fit the outcome model for {subject} with interactions, \
                     so the estimate relies on the response model. Fewer columns, or em or mi, may do better."
                ),
            );
        }
        let (role, inputs) = (ModelRole::Outcome, self.seen.to_vec());
        notes.add_model(ModelSummary {
            role,
            subject: self.subject,
            basis: form,
            added,
            inputs,
            coefficients,
            rows: people,
            intercept: None,
        });
        Ok(OutcomeModel { projection, has_products })
    }

    fn saturated(
        &self,
        inputs: &[&Input],
        context: Context,
        fitted: &Rows,
        predicted: &Rows,
        notes: &mut Notes,
    ) -> Result<Choice, Halt> {
        let design = cell_design(inputs)
            .map_err(|why| format!("In the outcome model for {}, {why}.", self.subject))?;
        let masses = context.frame.masses().unweighted();
        let [fitted, predicted] =
            [fitted, predicted].map(|rows| design.transposed(&masses, rows, None));
        let empty: Vec<usize> = (0..design.width())
            .filter(|&cell| fitted[cell] == 0.0 && predicted[cell] > 0.0)
            .collect();
        if let Some(&first) = empty.first() {
            let people = empty.iter().map(|&cell| predicted[cell]).sum();
            super::support::judge(
                &format!("in cells such as {}", design.label(first)),
                None,
                people,
                context,
                notes,
            )?;
        }
        Ok(Choice::whole(Form::Saturated, design))
    }

    fn additive(
        &self,
        inputs: &[&Input],
        context: Context,
        score: &Score,
        fitted: &Rows,
        effective: f64,
    ) -> Choice {
        let basis = context.settings.outcome_basis;
        let [multipliers, joined] = self.multipliers(inputs, score);
        let linear = distinct([additive_columns(inputs, false), joined].concat());
        let room = self.smallest_group(inputs, score, context, fitted).min(effective);
        let has_room = |form: Form, base: usize, all: usize| {
            let each = form.rows_per_coefficient();
            all <= MOST_COLUMNS && effective >= each * all as f64 && room >= each * base as f64
        };
        let misses_predictor = score.is_regression
            && score
                .predictors
                .iter()
                .flat_map(|column| &column.factors)
                .any(|(name, _)| !self.seen.contains(name));
        // With a predictor missing, the score holds its square, whose mean is quadratic in the rest.
        let squares = if misses_predictor { products(&linear, &linear) } else { Vec::new() };
        let with_products = distinct([linear.clone(), products(&multipliers, &linear)].concat());
        let with_squares = distinct([with_products.clone(), squares].concat());
        let richest = if has_room(Form::Linear, 0, with_squares.len()) {
            with_squares
        } else {
            with_products
        };
        let gate = self.observed_part(&score.gate);
        let choose = |form: Form, columns: &[DesignColumn], has_products: bool| {
            let (mut columns, mut added) = (columns.to_vec(), Vec::new());
            let is_open = basis == Basis::Auto && has_products;
            let shapes = is_open.then(|| self.shapes(inputs, context, score, fitted));
            let mut own_width = linear.len();
            // Each multiplier gets its own copy of a term where the rows allow; else they share one.
            for shape in shapes.into_iter().flatten() {
                let own = shape.columns(inputs);
                own_width += own.len();
                let wider = [products(&multipliers, &own), own]
                    .map(|further| distinct([columns.clone(), further].concat()))
                    .into_iter()
                    .zip([own_width, 0])
                    .find(|(wider, base)| has_room(Form::Linear, *base, wider.len()));
                if let Some((wider, _)) = wider.filter(|(wider, _)| wider.len() > columns.len()) {
                    columns = wider;
                    added.push(shape.label(inputs));
                }
            }
            let design = Design::Columns(products(std::slice::from_ref(&gate), &columns));
            Choice { form, design, has_products, added }
        };
        if basis == Basis::Spline
            || (basis == Basis::Auto && has_room(Form::Spline, linear.len(), richest.len()))
        {
            let curved = additive_columns(inputs, true);
            let by_group =
                if score.is_regression { Vec::new() } else { products(&multipliers, &curved) };
            let columns = distinct([richest.clone(), curved.clone(), by_group].concat());
            let is_wanted =
                basis == Basis::Spline || has_room(Form::Spline, curved.len(), columns.len());
            if columns.len() > richest.len() && is_wanted {
                return choose(Form::Spline, &columns, true);
            }
        }
        let fits = effective >= ROWS_PER_PRODUCT * richest.len() as f64
            && room >= ROWS_PER_PRODUCT * linear.len() as f64;
        if richest.len() == linear.len() || (fits && richest.len() <= MOST_COLUMNS) {
            choose(Form::Linear, &richest, true)
        } else {
            choose(Form::Linear, &distinct([&linear[..], &multipliers].concat()), false)
        }
    }

    /// The curves and interactions in the means of what these rows lack of the score.
    fn shapes(
        &self,
        inputs: &[&Input],
        context: Context,
        score: &Score,
        fitted: &Rows,
    ) -> Vec<Shape> {
        let is_unseen = |column: &&DesignColumn| {
            column.factors.iter().any(|(name, _)| !self.seen.contains(name))
        };
        let unseen = score.outcomes.iter().chain(&score.predictors).filter(is_unseen);
        let responses: Vec<DesignColumn> = unseen.take(MOST_SCREENED).cloned().collect();
        // Under dropout, some of those who stay for one visit leave before the outcome's.
        let mut is_known = vec![false; context.frame.all().len()];
        score.seen.indices().for_each(|row| is_known[row] = true);
        let screen = Screen { inputs, masses: context.frame.masses(), is_curved: false };
        screen.for_numbers(&responses, &fitted.filter(|row| is_known[row]))
    }

    /// The parts of the score's own products that these rows can compute, on a standard scale: those
    /// that multiply every input, and those that only join them.
    fn multipliers(&self, inputs: &[&Input], score: &Score) -> [Vec<DesignColumn>; 2] {
        let standard = |column: &DesignColumn| {
            let factor = |(name, feature): &(String, Feature)| match feature {
                Feature::Level { .. } => {
                    Some(DesignColumn::of(name, feature.clone(), name.clone()))
                }
                _ => inputs.iter().find(|input| input.name() == name)?.linear_columns().pop(),
            };
            let part = self.observed_part(column);
            part.factors
                .iter()
                .filter_map(factor)
                .fold(DesignColumn::intercept(), |product, next| product.times(&next))
        };
        let [predictors, outcomes] = [&score.predictors, &score.outcomes].map(|columns| {
            // Several columns start with an intercept or add up to one, so the first is redundant.
            let needed = columns.iter().skip(usize::from(columns.len() > 1)).map(standard);
            distinct([DesignColumn::intercept()].into_iter().chain(needed).collect())
        });
        if self.imputes {
            return [outcomes, predictors];
        }
        [distinct(products(&predictors, &outcomes)), Vec::new()]
    }

    /// Each level of a categorical predictor gets slopes of its own, so the rarest limits them all.
    fn smallest_group(
        &self,
        inputs: &[&Input],
        score: &Score,
        context: Context,
        fitted: &Rows,
    ) -> f64 {
        let is_grouping = |input: &&&Input| {
            let factors = score.predictors.iter().flat_map(|column| &column.factors);
            let mut own = factors.filter(|(name, _)| name == input.name());
            own.any(|(_, feature)| {
                matches!(feature, Feature::Level { .. }) || input.categories().is_some()
            })
        };
        let groups = inputs
            .iter()
            .filter(|_| !self.imputes)
            .filter(is_grouping)
            .filter_map(|input| cell_design(&[input]).ok());
        let sizes = groups
            .flat_map(|cells| cells.transposed(&context.frame.masses().unweighted(), fitted, None));
        sizes.filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min)
    }

    fn observed_part(&self, column: &DesignColumn) -> DesignColumn {
        let factors =
            column.factors.iter().filter(|(name, _)| self.seen.contains(name)).cloned().collect();
        DesignColumn { factors, label: column.label.clone(), shift: 0.0 }
    }
}

fn products(left: &[DesignColumn], right: &[DesignColumn]) -> Vec<DesignColumn> {
    // Past the limit the design is refused whatever it holds, so the rest need not be built.
    left.iter()
        .flat_map(|left| right.iter().map(|right| left.times(right)))
        .take(16 * MOST_COLUMNS)
        .collect()
}

/// Leaves out repeats, and products of two levels of one variable, which are zero.
fn distinct(mut columns: Vec<DesignColumn>) -> Vec<DesignColumn> {
    let mut known = HashSet::new();
    columns.retain(|column| {
        let (mut levels, mut numbers) = (Vec::new(), Vec::new());
        for (_, feature) in &column.factors {
            match feature {
                Feature::Level { codes, level } => levels.push((Arc::as_ptr(codes).addr(), *level)),
                Feature::Linear { values, .. } => numbers.push((Arc::as_ptr(values).addr(), None)),
                Feature::Curve { values, knots, .. } => {
                    numbers.push((Arc::as_ptr(values).addr(), Some(knots[0].to_bits())))
                }
            }
        }
        levels.sort_unstable();
        levels.dedup();
        numbers.sort_unstable();
        levels.windows(2).all(|pair| pair[0].0 != pair[1].0) && known.insert((levels, numbers))
    });
    columns
}
