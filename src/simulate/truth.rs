//! What an estimand really is under a model.

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::law::JointLaw;
use super::model::ColumnSource;
use super::{SampleSeed, Simulator};
use crate::data::{Column, Table};
use crate::fit::DesignColumn;
use crate::job::Job;
use crate::question::{Condition, Estimand, Estimate, Frame, Population, Score, TermId};
use crate::text;

/// The rows of the sample that stands in for the law when that cannot be summed.
const LARGE: usize = 1_000_000;
/// Two grids must agree to this part of the large sample's standard error.
const AGREEMENT: f64 = 1e-3;
/// No variable has an empty name.
const COUNTS: &str = "";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Truth {
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    pub value: f64,
    /// The standard error of a value taken from a million rows; nothing when it is exact.
    pub error: Option<f64>,
}

/// Each term of `estimand` in the part of the model's population that passes `filter`. For a
/// regression that is the best-fitting line, whether or not the model is linear.
pub(crate) fn truth(
    model: &Simulator,
    estimand: &Estimand,
    filter: Option<&Condition>,
    job: &Job,
) -> Result<Vec<Truth>> {
    let tests = estimand.event_tests().iter().chain(filter.iter().flat_map(|it| &it.tests));
    let tested: Vec<String> = tests.map(|test| test.column.clone()).collect();
    let mut names = [estimand.columns(), tested.clone()].concat();
    names.sort();
    names.dedup();
    let variables: Vec<ColumnSource> =
        names.iter().map(|n| find(model, n)).collect::<Result<_>>()?;
    let solve = |columns: Vec<Column>, counts: Option<String>| -> Result<Vec<Estimate>> {
        let population = Population { filter: filter.cloned(), counts, ..Population::default() };
        let frame = Frame::new(&Table::new(columns)?, &names, &[], &population)?;
        Score::new(estimand, &frame)?.complete_case(&frame).map_err(|reason| anyhow!(reason))
    };
    // Quadrature is for smooth functions: it cannot see where a threshold cuts a number.
    let is_smooth =
        variables.iter().map(|variable| &model.equations[variable.value]).all(|equation| {
            let is_cut = tested.contains(&equation.name) || estimand.by() == Some(&equation.name);
            equation.levels().is_some() || !is_cut
        });
    let law = JointLaw::new(model, &variables);
    let summed = |points: usize| {
        let (mut columns, chances) = law.tabulate(points);
        columns.push(Column::numeric(COUNTS, chances.iter().map(|p| p * LARGE as f64).collect()));
        solve(columns, Some(COUNTS.to_owned())).ok()
    };
    let exact = law.affordable_points().filter(|_| is_smooth).and_then(|points| {
        let (fine, coarse) = (summed(points)?, summed(points - 1)?);
        let agree =
            |(a, b): (&Estimate, &Estimate)| (a.estimate - b.estimate).abs() <= AGREEMENT * a.se;
        (fine.len() == coarse.len() && fine.iter().zip(&coarse).all(agree)).then_some(fine)
    });
    let is_exact = exact.is_some();
    let estimates = match exact {
        Some(estimates) => estimates,
        None => {
            let seed = SampleSeed { seed: 0, number: u64::MAX };
            solve(model.complete_columns(&variables, LARGE, seed, job)?, None)?
        }
    };
    let truth = |Estimate { term, term_id, estimate, se, .. }| Truth {
        term,
        term_id,
        // A zero that was summed from many parts carries their rounding.
        value: if estimate.abs() < 1e-8 * se { 0.0 } else { estimate },
        error: (!is_exact).then_some(se),
    };
    let unsettled =
        Vec::from_iter(estimand.variables().into_iter().filter(|it| it.follows_the_sample()));
    let has_a_truth = |own: &Estimate| {
        let is_intercept = own.term == DesignColumn::intercept().label;
        !unsettled.iter().any(|it| is_intercept || own.term.contains(it.label()))
    };
    Ok(estimates.into_iter().filter(has_a_truth).map(truth).collect())
}

fn find(model: &Simulator, name: &str) -> Result<ColumnSource> {
    let name_of = |variable: &ColumnSource| model.equations[variable.value].name.as_str();
    model.variables.iter().find(|variable| name_of(variable) == name).copied().with_context(|| {
        let near = text::suggestion(name, model.variables.iter().map(name_of));
        format!("the simulated graph has no variable named {name}{near}")
    })
}
