//! The estimand as the likelihood methods see it: what it needs of the model, and its analysis
//! of rows that have been filled in.

use super::model::{CodedSample, Needs, Records, Terms};
use crate::fit::Masses;
use crate::fit::thresholds::{
    LEAST_PER_CROSSED_CELL, MOST_SCALE_STEPS, MOST_SKEW, ROWS_PER_COEFFICIENT,
};
use crate::impute::interactions_within;
use crate::job::Halt;
use crate::notice::{ModelNotice, ModelReason, Notice, require};
use crate::question::{Estimand, Family, Frame, Operator, Score, Solution, Term, Test, Variable};

/// What is integrated against the normal law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Integrand {
    /// Of degree four at most: scores and their products.
    Polynomial,
    Smooth,
    /// With a threshold in it.
    Stepped,
}

pub(super) struct Target<'a> {
    pub sample: &'a CodedSample<'a>,
    pub frame: &'a Frame,
    pub estimand: &'a Estimand,
    /// Bound to the incomplete frame. It fixes which terms are reported.
    pub score: &'a Score,
    pub variables: Vec<usize>,
    /// The variables that are modelled as normal and compared with a threshold.
    stepped: Vec<usize>,
    /// Those of them that hold whole numbers, as their filled-in values then must.
    whole: Vec<usize>,
}

/// Filled-in rows of the estimand's variables.
pub(super) struct Cases {
    columns: Vec<Vec<f64>>,
    masses: Vec<f64>,
}

/// The ordinary analysis of some [`Cases`].
pub(super) struct FilledAnalysis {
    pub frame: Frame,
    pub score: Score,
    pub solution: Solution,
    /// The target's terms, as this score has them.
    pub terms: Vec<Term>,
}

fn tests<'t>(estimand: &'t Estimand, frame: &'t Frame) -> impl Iterator<Item = &'t Test> {
    estimand.event_tests().iter().chain(frame.subgroup())
}

fn is_equality(test: &Test) -> bool {
    matches!(test.comparison, Operator::Equal | Operator::NotEqual)
}

/// The numeric columns that the question treats as categories, so that the model must too.
pub(crate) fn used_as_levels(estimand: &Estimand, frame: &Frame) -> Vec<String> {
    let is_scale = |test: &&Test| {
        let levels = frame.input(&test.column).ok().and_then(|input| input.levels());
        levels.is_some_and(|levels| is_equality(test) || levels.labels.len() <= MOST_SCALE_STEPS)
    };
    let tested = tests(estimand, frame).filter(is_scale).map(|test| test.column.clone());
    let factors = estimand.variables().into_iter().filter_map(Variable::factor_of);
    tested.chain(estimand.by().into_iter().chain(factors).map(str::to_owned)).collect()
}

/// What a question with gaps in it asks for that a model of straight lines and normal errors would get wrong.
fn beyond_a_normal_model(estimand: &Estimand, frame: &Frame) -> Option<String> {
    let columns = estimand.columns();
    let is_number = |name: &String| frame.input(name).is_ok_and(|it| it.categories().is_none());
    if !columns.iter().any(|name| frame.has_gaps(name)) || !columns.iter().any(is_number) {
        return None;
    }
    let is_call = |it: &&Variable| it.as_plain().is_none() && it.factor_of().is_none();
    let is_counted = estimand.formula().is_some_and(|it| it.family == Some(Family::Poisson));
    let call = estimand.variables().into_iter().find(is_call).map(ToString::to_string);
    let is_quantile = matches!(estimand, Estimand::Quantiles { .. });
    call.or(is_counted.then(|| "counts".to_owned())).or(is_quantile.then(|| "quantiles".to_owned()))
}

impl<'a> Target<'a> {
    pub(crate) fn new(
        sample: &'a CodedSample<'a>,
        frame: &'a Frame,
        estimand: &'a Estimand,
        score: &'a Score,
    ) -> Result<Self, Halt> {
        let place = |name: &String| {
            sample.place(name).ok_or_else(|| ModelReason::NotModelled(name.clone()))
        };
        let variables = score.variables.iter().map(place).collect::<Result<_, _>>()?;
        if let Some(asked) = beyond_a_normal_model(estimand, frame) {
            return Err(ModelReason::BeyondNormalModel(asked).into());
        }
        let (mut stepped, mut whole) = (Vec::new(), Vec::new());
        for test in tests(estimand, frame) {
            let variable = place(&test.column)?;
            if !sample.variables[variable].is_partial_number() {
                continue;
            }
            let (name, text) = (test.column.clone(), test.to_string());
            require!(
                !is_equality(test),
                ModelReason::EqualityOfNumber { variable: name, test: text }
            );
            require!(
                !score.traits().has_slopes,
                ModelReason::SubgroupOfMissingNumber { variable: name, test: text }
            );
            stepped.push(variable);
            let values = sample.inputs[variable].numbers().into_iter().flat_map(|it| it.iter());
            if values.filter(|it| !it.is_nan()).all(|it| it.fract() == 0.0) {
                whole.push(variable);
            }
        }
        stepped.dedup();
        Ok(Self { sample, frame, estimand, score, variables, stepped, whole })
    }

    pub(crate) fn warnings(&self) -> Vec<Notice> {
        let stepped =
            self.sample.names(&self.stepped).into_iter().map(ModelNotice::NormalThreshold);
        let skewed = self.skewed_predictors().into_iter().map(ModelNotice::SkewedPredictor);
        stepped.chain(skewed).map(Notice::from).collect()
    }

    fn skewed_predictors(&self) -> Vec<String> {
        let sample = self.sample;
        let is_skewed = |variable: usize| {
            let own = &sample.variables[variable];
            // A number's cells are standardised.
            let cubes = (0..sample.rows())
                .map(|row| sample.masses.count(row) * sample.row(row)[variable].powi(3));
            let skew =
                cubes.filter(|cube| !cube.is_nan()).sum::<f64>() / (sample.people() - own.missing);
            own.is_partial_number() && skew.abs() > MOST_SKEW
        };
        let mut names = self.estimand.conditioned_on();
        names.retain(|name| {
            self.score.traits().has_slopes && sample.place(name).is_some_and(is_skewed)
        });
        names
    }

    pub(crate) fn integrand(&self) -> Integrand {
        let is_unknown_number = |&it: &usize| self.sample.variables[it].is_partial_number();
        if !self.stepped.is_empty() {
            Integrand::Stepped
        } else if !self.score.traits().is_linear && self.variables.iter().any(is_unknown_number) {
            Integrand::Smooth
        } else {
            Integrand::Polynomial
        }
    }

    /// A regression's terms, each also within the subgroup. For a mean, every combination of the
    /// groups, the subgroup and an event's other variables.
    pub(crate) fn needs(&self) -> Result<Needs, Halt> {
        let sample = self.sample;
        let places = |names: &[String]| {
            names.iter().filter_map(|name| sample.place(name)).collect::<Vec<_>>()
        };
        let is_partial = |&variable: &usize| sample.variables[variable].is_partial();
        let outcome = places(&self.estimand.outcomes())
            .into_iter()
            .max_by_key(|variable| (is_partial(variable), *variable));
        let others: Vec<usize> =
            self.variables.iter().copied().filter(|&variable| Some(variable) != outcome).collect();
        let categories = |among: Vec<usize>| -> Vec<usize> {
            let is_category =
                |it: &usize| others.contains(it) && !sample.variables[*it].is_number();
            among.into_iter().filter(is_category).collect()
        };
        let products: Vec<Vec<usize>> = match self.estimand.formula() {
            Some(formula) => {
                let subgroup: Vec<String> =
                    self.frame.subgroup().iter().map(|test| test.column.clone()).collect();
                formula
                    .predictors
                    .columns_by_term()
                    .iter()
                    .map(|term| [places(term), categories(places(&subgroup))].concat())
                    .collect()
            }
            None => [vec![categories(others.clone())], self.slopes_by_group()].concat(),
        };
        let mut interactions = Vec::new();
        for mut product in products {
            product.sort_unstable();
            product.dedup();
            interactions.extend(interactions_within(&product)?);
        }
        interactions.sort_by_key(|nodes: &Vec<usize>| (nodes.len(), nodes.clone()));
        interactions.dedup();
        // Jointly normal numbers imply a linear regression of each on the rest, in any order.
        let is_jointly_normal = self.score.traits().is_linear
            && sample.partial().iter().all(|&variable| sample.variables[variable].is_number());
        let outcome_last = interactions.iter().flatten().any(is_partial)
            || !is_jointly_normal
                && others.iter().any(is_partial)
                && (self.score.traits().has_slopes || outcome.iter().any(is_partial));
        Ok(Needs { outcome, interactions, outcome_last })
    }

    /// Each group gets its own slope on every fully observed variable, where its rows allow. With
    /// shared slopes, a group's mean is biased when its missing rows differ from its observed ones.
    fn slopes_by_group(&self) -> Vec<Vec<usize>> {
        let sample = self.sample;
        let Some(groups) = self.estimand.by().and_then(|name| sample.place(name)) else {
            return Vec::new();
        };
        let is_covariate = |variable: &usize| {
            !sample.variables[*variable].is_partial() && !self.variables.contains(variable)
        };
        let covariates: Vec<usize> = (0..sample.variables.len()).filter(is_covariate).collect();
        let width = Terms::linear(sample, &covariates, &[]).width() as f64;
        let is_supported = self.score.smallest_group >= ROWS_PER_COEFFICIENT * width;
        let is_crossed = |&covariate: &usize| is_supported && self.fills_cells(groups, covariate);
        covariates.into_iter().filter(is_crossed).map(|covariate| vec![groups, covariate]).collect()
    }

    /// A level with hardly an observed row in some group would leave that cell's coefficient free.
    fn fills_cells(&self, groups: usize, covariate: usize) -> bool {
        let sample = self.sample;
        let Some((rows, columns)) = sample.node_levels(groups).zip(sample.node_levels(covariate))
        else {
            return true;
        };
        let mut cells = vec![0.0; rows * columns];
        for row in self.score.seen.indices() {
            let [group, level] = [groups, covariate].map(|node| sample.row(row)[node] as usize);
            cells[group * columns + level] += sample.masses.count(row);
        }
        cells.iter().all(|&people| people >= LEAST_PER_CROSSED_CELL)
    }

    pub(crate) fn is_seen_in(&self, row: usize) -> bool {
        self.variables.iter().all(|&variable| !self.sample.row(row)[variable].is_nan())
    }

    pub(crate) fn cases(&self) -> Cases {
        Cases { columns: vec![Vec::new(); self.variables.len()], masses: Vec::new() }
    }

    /// Adds `records`, each a filled-in copy of one of `rows`.
    pub(crate) fn push(
        &self,
        cases: &mut Cases,
        rows: &[usize],
        records: &Records,
        masses: impl Iterator<Item = f64>,
    ) {
        for (column, &variable) in cases.columns.iter_mut().zip(&self.variables) {
            let (values, is_whole) = (
                self.sample.values(variable, rows, &records.nodes[variable]),
                self.whole.contains(&variable),
            );
            column.extend(values.map(|value| if is_whole { value.round() } else { value }));
        }
        cases.masses.extend(masses);
    }

    pub(crate) fn analyse(&self, cases: Cases) -> Result<FilledAnalysis, Halt> {
        let column = |(values, &variable): (Vec<f64>, &usize)| {
            self.sample.variables[variable].column(values)
        };
        let columns = cases.columns.into_iter().zip(&self.variables).map(column).collect();
        let frame = self.frame.with_columns(
            columns,
            if cases.masses.iter().all(|&it| it == 1.0) {
                Masses::default()
            } else {
                Masses::counted(cases.masses)
            },
        );
        let score = Score::of_filled(self.estimand, &frame)?;
        let terms = score.own_terms(&self.score.terms)?;
        require!(
            !score.traits().has_slopes || score.terms.len() == self.score.terms.len(),
            ModelReason::OnlyImputationsTellApart(
                self.score.aliased.iter().map(|it| it.column.clone()).collect()
            )
        );
        let solution = score.solve(frame.masses(), &[(frame.all(), None)])?;
        Ok(FilledAnalysis { frame, score, solution, terms })
    }
}

impl Cases {
    pub(crate) fn append(&mut self, mut other: Self) {
        self.columns.iter_mut().zip(&mut other.columns).for_each(|(own, other)| own.append(other));
        self.masses.append(&mut other.masses);
    }
}

impl FilledAnalysis {
    pub(crate) fn values(&self) -> Vec<f64> {
        self.terms.iter().map(|term| self.solution.value(term)).collect()
    }

    /// For each term, each case's part in its error.
    pub(crate) fn contributions(&self) -> Vec<Vec<f64>> {
        let terms = Vec::from_iter(&self.terms);
        let alike = terms.chunk_by(|a, b| a.outcome == b.outcome);
        alike
            .flat_map(|it| self.score.contributions_of_each(&self.solution, it, self.frame.all()))
            .collect()
    }

    /// The variance that each term would have if these rows had been observed.
    pub(crate) fn variances(&self) -> Vec<f64> {
        self.score.model_variances(&self.frame, &self.solution, &self.terms)
    }
}
