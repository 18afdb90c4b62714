//! The columns of an outcome model that is not saturated.
//!
//! The score multiplies the estimand's variables together, so main effects are not enough:
//! double robustness needs the products of its observed variables with all the others.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use super::{OutcomeDesign, OutcomeRequest};
use crate::estimate::context::Context;
use crate::estimate::odds_model::MOST_COLUMNS;
use crate::fit::thresholds::{MOST_CANCELLED, ROWS_PER_PRODUCT};
use crate::fit::{
    Basis, Design, DesignColumn, Feature, Form, Input, Rows, Screen, Shape, additive_columns,
    cell_design,
};
use crate::question::Score;

const MOST_SCREENED: usize = 32;

pub(super) struct Additive<'a> {
    pub request: &'a OutcomeRequest<'a>,
    pub imputes: bool,
    pub inputs: &'a [&'a Input],
    pub context: Context<'a>,
    pub score: &'a Score,
    /// The rows inside any subgroup that the model is fitted on, and those that it predicts.
    pub fitted: &'a Rows,
    pub predicted: &'a Rows,
    /// The people that `fitted` is worth.
    pub effective: f64,
}

impl Additive<'_> {
    /// The richest columns that the rows support.
    pub(crate) fn choose(&self) -> OutcomeDesign {
        let basis = self.context.settings.outcome_basis;
        let [multipliers, joined] = self.multipliers();
        let linear = distinct([additive_columns(self.inputs, false), joined].concat());
        let room = self.smallest_group().min(self.effective);
        let has_room = |each: f64, base: usize, all: usize| {
            all <= MOST_COLUMNS && self.effective >= each * all as f64 && room >= each * base as f64
        };
        let [for_linear, for_spline] = [Form::Linear, Form::Spline].map(Form::rows_per_coefficient);
        let misses_predictor = self.score.traits().has_slopes
            && self.score.predictors.iter().any(|it| self.is_unseen(it));
        let common = self.without_rare_levels(&linear, multipliers.len());
        let with_products = distinct(
            [linear.clone(), multipliers.clone(), products(&multipliers, &common)].concat(),
        );
        // With a predictor missing, the score holds its square, whose mean is quadratic in the rest.
        let squares = if misses_predictor { products(&common, &common) } else { Vec::new() };
        let with_squares = distinct([with_products.clone(), squares].concat());
        let richest = if has_room(for_linear, 0, with_squares.len()) {
            &with_squares
        } else {
            &with_products
        };

        let mut ladder: Vec<(Form, Vec<DesignColumn>)> = Vec::new();
        if basis == Basis::Spline
            || (basis == Basis::Auto && has_room(for_spline, linear.len(), richest.len()))
        {
            let curved = additive_columns(self.inputs, true);
            let curves: Vec<_> = curved.iter().filter(|it| it.is_curve()).cloned().collect();
            let by_group = if self.score.traits().has_slopes {
                Vec::new()
            } else {
                products(&multipliers, &curves)
            };
            let columns = distinct([richest.clone(), curves, by_group].concat());
            let is_wanted =
                basis == Basis::Spline || has_room(for_spline, curved.len(), columns.len());
            ladder.extend(
                (columns.len() > richest.len() && is_wanted).then_some((Form::Spline, columns)),
            );
        }
        if richest.len() == linear.len() || has_room(ROWS_PER_PRODUCT, linear.len(), richest.len())
        {
            ladder.extend([richest, &with_products].map(|columns| (Form::Linear, columns.clone())));
        }
        let is_steady = |columns: &[DesignColumn]| !misses_predictor || self.is_steady(columns);
        let Some((form, mut columns)) = ladder.into_iter().find(|(_, columns)| is_steady(columns))
        else {
            let design = self.design(&distinct([linear, multipliers].concat()));
            return OutcomeDesign {
                form: Form::Linear,
                design,
                has_products: false,
                added: Vec::new(),
            };
        };

        let (mut added, mut own_width) = (Vec::new(), linear.len());
        for shape in if basis == Basis::Auto { self.shapes() } else { Vec::new() } {
            let own = shape.columns(self.inputs);
            let kept = Vec::from_iter(
                columns.iter().filter(|it| !shape.replaces(it, self.inputs)).cloned(),
            );
            own_width += own.len();
            // Each multiplier gets its own copy of the term where the rows allow; else they share one.
            let wider = [(products(&multipliers, &own), own_width), (own, 0)]
                .into_iter()
                .map(|(further, base)| (distinct([kept.clone(), further].concat()), base))
                .find(|(wider, base)| has_room(for_linear, *base, wider.len()) && is_steady(wider));
            if let Some((wider, _)) = wider.filter(|(wider, _)| wider.len() > kept.len()) {
                columns = wider;
                let is_in_basis = form == Form::Spline && matches!(shape, Shape::Curve(_));
                added.extend((!is_in_basis).then(|| shape.named(self.inputs)));
            }
        }
        OutcomeDesign { form, design: self.design(&columns), has_products: true, added }
    }

    fn design(&self, columns: &[DesignColumn]) -> Design {
        Design::Columns(products(&[self.request.observed_part(&self.score.gate)], columns))
    }

    fn is_unseen(&self, column: &DesignColumn) -> bool {
        column.factors.iter().any(|(name, _)| !self.request.seen.contains(name))
    }

    /// A level with too few rows for `slopes` of its own keeps its main effect only.
    fn without_rare_levels(&self, linear: &[DesignColumn], slopes: usize) -> Vec<DesignColumn> {
        let masses = self.context.frame.masses().unweighted();
        let is_common = |column: &&DesignColumn| match column.factors[..] {
            [(_, Feature::Level { .. })] if slopes > 1 => {
                let level = Design::Columns(vec![(*column).clone()]);
                level.transposed(&masses, self.fitted, None)[0] >= ROWS_PER_PRODUCT * slopes as f64
            }
            _ => true,
        };
        linear.iter().filter(is_common).cloned().collect()
    }

    /// A model amounts to weights on the rows that it is fitted on, and where it extrapolates some
    /// are negative. With a predictor missing, they weight the regression's own cross-products too,
    /// and if they cancel much of those, the coefficients are a ratio with noise below the line.
    fn is_steady(&self, columns: &[DesignColumn]) -> bool {
        let (frame, score) = (self.context.frame, self.score);
        let (masses, design) = (frame.masses(), self.design(columns));
        let wanted = design.transposed(masses, self.predicted, None);
        let direction = design.gram(masses, self.fitted, None).factor().solve(&wanted);
        let rows = self.with_the_score();
        let information =
            Design::Columns(score.predictors.clone()).gram(masses, &rows, None).factor();
        let cancelled = |(row, further): (usize, f64)| {
            let predictors: Vec<f64> =
                score.predictors.iter().map(|column| column.in_row(row)).collect();
            -(1.0 + further) * masses.mass(row) * information.quadratic(&predictors)
        };
        let weights = rows.indices().zip(design.predict(&direction, &rows));
        let cancelled: f64 = weights.filter(|&(_, further)| further < -1.0).map(cancelled).sum();
        cancelled <= MOST_CANCELLED
    }

    /// The fitted rows that have the question's variables. Under dropout, some of those who stay for
    /// one visit leave before the outcome's.
    fn with_the_score(&self) -> Rows {
        let mut is_known = vec![false; self.context.frame.all().len()];
        self.score.seen.indices().for_each(|row| is_known[row] = true);
        self.fitted.filter(|row| is_known[row])
    }

    /// The curves and interactions in the means of what these rows lack of the score.
    fn shapes(&self) -> Vec<Shape> {
        let parts = self.score.outcomes.iter().chain(&self.score.predictors);
        let unseen: Vec<_> =
            parts.filter(|it| self.is_unseen(it)).take(MOST_SCREENED).cloned().collect();
        let screen = Screen {
            inputs: self.inputs,
            masses: self.context.frame.masses(),
            is_curved: false,
            strata: self.context.frame.strata_of_clusters(),
        };
        let key = (&self.request.subject, self.request.seen);
        let found = self.context.memo.shapes(key, || {
            Ok::<_, Infallible>(screen.for_numbers(&unseen, &self.with_the_score()))
        });
        found.unwrap_or_else(|never| match never {})
    }

    /// The parts of the score's own products that these rows can compute, on a standard scale: those
    /// that multiply every input, and those that only join them.
    fn multipliers(&self) -> [Vec<DesignColumn>; 2] {
        let Self { request, inputs, score, .. } = *self;
        let standard = |column: &DesignColumn| {
            let factor = |(name, feature): &(String, Feature)| match feature {
                Feature::Linear { .. } | Feature::Curve { .. } => {
                    inputs.iter().find(|input| input.name() == name)?.linear_columns().pop()
                }
                _ => Some(DesignColumn::of(name, feature.standardised(), name.clone())),
            };
            let part = request.observed_part(column);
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
            // The offset is a predictor too, though its coefficient is known.
            return [
                outcomes,
                predictors.into_iter().chain(score.offset.iter().map(standard)).collect(),
            ];
        }
        [distinct(products(&predictors, &outcomes)), Vec::new()]
    }

    /// Each level of a categorical predictor gets slopes of its own, so the rarest limits them all.
    fn smallest_group(&self) -> f64 {
        let Self { inputs, score, context, fitted, .. } = *self;
        let is_grouping = |input: &&&Input| {
            let factors = score.predictors.iter().flat_map(|column| &column.factors);
            let mut own = factors.filter(|(name, _)| name == input.name());
            own.any(|(_, feature)| feature.is_a_level() || input.categories().is_some())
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
                Feature::Equal { values, value } => {
                    numbers.push((Arc::as_ptr(values).addr(), Some(!value.to_bits())))
                }
                Feature::Curve { values, knots, .. } => {
                    numbers.push((Arc::as_ptr(values).addr(), Some(knots[0].to_bits())))
                }
                Feature::Computed { of, .. } => numbers.push((Arc::as_ptr(of).addr(), None)),
                Feature::PartOf(_) => {}
            }
        }
        levels.sort_unstable();
        levels.dedup();
        numbers.sort_unstable();
        levels.windows(2).all(|pair| pair[0].0 != pair[1].0) && known.insert((levels, numbers))
    });
    columns
}
