//! From the root of an equation to variances, and to the interval that suits each term.

use super::{Dispersion, Score, Solution};
use crate::fit::random::Stream;
use crate::fit::thresholds::{FEW_PEOPLE, LEAST_HAZARD_FREEDOM, MOST_LEFT_OUT};
use crate::fit::{Rows, Spread, left_out_factor};
use crate::notice::{FitReason, Reason, require};
use crate::question::{Estimate, Frame, Method, Scale, Term};

impl Score {
    /// The ordinary analysis of the rows that have the estimand's variables, with HC0 errors.
    pub(crate) fn complete_case(&self, frame: &Frame) -> Result<Vec<Estimate>, Reason> {
        self.ordinary(frame, &self.solve(frame.masses(), &[(&self.seen, None)])?)
    }

    /// The same, given its solution.
    pub(crate) fn ordinary(
        &self,
        frame: &Frame,
        solution: &Solution,
    ) -> Result<Vec<Estimate>, Reason> {
        let factors = self.left_out_factors(frame, solution, &[(&self.seen, None)]);
        let estimate = |term: &&Term| {
            let influence = self.contributions(solution, term, &self.seen);
            let left_out = factors.as_ref().map(|factors| {
                Vec::from_iter(
                    self.seen.indices().zip(&influence).map(|(row, own)| factors[row] * own),
                )
            });
            let spread = frame.sampling().spread(&self.seen, &influence, left_out.as_deref());
            let found =
                self.estimate(frame, Method::CompleteCase, term, solution.value(term), spread)?;
            Ok(solution.refined(term, found))
        };
        self.with_intervals(&self.terms, &mut |terms| terms.iter().map(estimate).collect())
    }

    /// Whether intervals allow for each row's pull on the fits that it is in.
    pub(crate) fn leaves_rows_out(&self, frame: &Frame) -> bool {
        frame.all().len() <= MOST_LEFT_OUT
    }

    /// For each row of the frame, what leaving it out of a regression multiplies its residual by, as in
    /// HC3. `parts` are the rows and weights of `solution`, and do not overlap.
    pub(crate) fn left_out_factors(
        &self,
        frame: &Frame,
        solution: &Solution,
        parts: &[(&Rows, Option<&[f64]>)],
    ) -> Option<Vec<f64>> {
        (self.traits().allows_for_leverage && self.leaves_rows_out(frame)).then_some(())?;
        let mut factors = vec![1.0; frame.all().len()];
        for &(rows, weights) in parts {
            let leverages = self.equation.leverages(self, solution.root(0), rows);
            for ((place, row), leverage) in rows.indices().enumerate().zip(leverages) {
                let weight = weights.map_or(1.0, |weights| weights[place]);
                factors[row] =
                    left_out_factor(weight * leverage * frame.masses().of_one_person(row));
            }
        }
        Some(factors)
    }

    /// Each term's variance with divisor n, when no row lacks a value. A regression's is the model's
    /// own, as in R's `lm` and `glm`; sampling weights leave no such model, and get the sandwich.
    pub(crate) fn model_variances(
        &self,
        frame: &Frame,
        solution: &Solution,
        terms: &[Term],
    ) -> Vec<f64> {
        let (sampling, rows) = (frame.sampling(), frame.all());
        let dispersion = match self.traits().dispersion {
            Dispersion::Unmodelled => None,
            Dispersion::Fixed => Some(1.0),
            Dispersion::Estimated => {
                let predictions = self.design().predict(&solution.root(0).coefficients, rows);
                let offset = |row: usize| self.offset.as_ref().map_or(0.0, |it| it.in_row(row));
                let square = |row: usize| {
                    (self.outcomes[0].in_row(row) - predictions[row] - offset(row)).powi(2)
                };
                let squares = rows
                    .indices()
                    .map(|row| frame.masses().mass(row) * self.gate.in_row(row) * square(row));
                Some(squares.sum::<f64>() / self.size(frame).0)
            }
        };
        let variance = |term: &Term| {
            let own =
                sampling.model_variance(&solution.root(term.outcome).curvature, &term.contrast);
            match dispersion.zip(own) {
                Some((dispersion, own)) => dispersion * own,
                None => sampling.variance(rows, &self.contributions(solution, term, rows)),
            }
        };
        terms.iter().map(variance).collect()
    }

    /// The same with the divisors of R's `lm` and `glm`, where the sampling is as simple as they assume.
    pub(crate) fn textbook_variances(
        &self,
        frame: &Frame,
        solution: &Solution,
    ) -> Option<Vec<f64>> {
        frame.sampling().is_simple().then_some(())?;
        let (people, freedom) = self.size(frame);
        let is_fixed = self.traits().dispersion == Dispersion::Fixed;
        let unbiasing = if is_fixed { 1.0 } else { (people / freedom).max(1.0) };
        Some(
            self.model_variances(frame, solution, &self.terms)
                .iter()
                .map(|it| unbiasing * it)
                .collect(),
        )
    }

    /// A draw of each term from its posterior, when no row lacks a value: Student's where the dispersion
    /// is estimated, and the normal approximation where it is fixed. Where it is unmodelled, the frame's
    /// masses must be a Bayesian bootstrap's, and are all the draw there is.
    pub(crate) fn draw(
        &self,
        frame: &Frame,
        solution: &Solution,
        terms: &[Term],
        stream: &mut Stream,
    ) -> Vec<f64> {
        let values = terms.iter().map(|term| solution.value(term));
        let inflation = match self.traits().dispersion {
            Dispersion::Unmodelled => return values.collect(),
            Dispersion::Fixed => 1.0,
            Dispersion::Estimated => {
                let (people, freedom) = self.size(frame);
                people / stream.chi_squared(freedom)
            }
        };
        let both = values.zip(self.model_variances(frame, solution, terms));
        both.map(|(value, variance)| value + (variance * inflation).sqrt() * stream.normal())
            .collect()
    }

    /// All of `terms` by `estimate`, with Newcombe's interval for a difference of shares, to which a
    /// group with no events would otherwise add no uncertainty.
    pub(crate) fn with_intervals<E>(
        &self,
        terms: &[Term],
        estimate: &mut impl FnMut(&[&Term]) -> Result<Vec<Estimate>, E>,
    ) -> Result<Vec<Estimate>, E> {
        let sides =
            terms.iter().filter(|term| self.is_combined(term)).filter_map(|term| term.compares);
        let sides = sides
            .flatten()
            .map(|place| &self.terms[place])
            .filter(|side| terms.iter().all(|it| it.id != side.id));
        let found = estimate(&Vec::from_iter(terms.iter().chain(sides)))?;
        let mut found = self.with_differences_of_shares(found);
        found.truncate(terms.len());
        Ok(found)
    }

    fn is_combined(&self, term: &Term) -> bool {
        term.scale == Scale::ProportionDifference || self.equation.combines_differences()
    }

    /// The same for estimates that have been found already. A difference whose two sides are not among
    /// them stays as it is.
    pub(crate) fn with_differences_of_shares(&self, estimates: Vec<Estimate>) -> Vec<Estimate> {
        let find = |place: usize| estimates.iter().find(|it| it.term_id == self.terms[place].id);
        let combined = |own: &Estimate| {
            let term = self.term(own.term_id).filter(|term| self.is_combined(term))?;
            let [first, second] = term.compares?;
            Some(own.clone().between(find(first)?, find(second)?))
        };
        estimates.iter().map(|own| combined(own).unwrap_or_else(|| own.clone())).collect()
    }

    /// A term's estimate with the interval that suits its scale, given its sandwich.
    pub(crate) fn estimate(
        &self,
        frame: &Frame,
        method: Method,
        term: &Term,
        value: f64,
        spread: Spread,
    ) -> Result<Estimate, Reason> {
        if value.is_nan() && (!self.rare_cells.is_empty() || self.followed.is_some()) {
            return Ok(Estimate::new(method, term, value, Spread::normal(f64::NAN)));
        }
        require!(value.is_finite() && spread.corrected.is_finite(), FitReason::NumbersOverflow);
        let (sampling, people) = (frame.sampling(), term.people);
        // A mean is a fit too. A regression's own leverage is in the spread already.
        let corrected = if self.traits().allows_for_leverage {
            let least = if term.scale == Scale::LogHazard { LEAST_HAZARD_FREEDOM } else { 0.0 };
            let spread = Spread { freedom: spread.freedom.max(least), ..spread };
            spread.at_most(frame.masses().count_of(&self.seen) - self.predictors.len() as f64)
        } else {
            Spread { corrected: sampling.mean_factor(people) * spread.corrected, ..spread }
        };
        let spread = match term.scale {
            // Wilson's interval follows a share's skew and its spread by itself.
            Scale::Proportion | Scale::ProportionDifference => {
                Spread { freedom: f64::INFINITY, skew: 0.0, ..spread }
            }
            // So few rows say nothing of their own shape, and Student's interval is exact for a mean.
            _ if people < FEW_PEOPLE => {
                Spread { freedom: (people - 1.0).max(1.0), skew: 0.0, ..corrected }
            }
            Scale::Number => corrected,
            _ => Spread { skew: 0.0, ..corrected },
        };
        Ok(Estimate::new(method, term, value, spread.under_design(term.freedom, term.imbalance)))
    }
}
