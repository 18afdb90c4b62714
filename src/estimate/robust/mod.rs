//! `mr`: weights that are right if any one of several models is (Han and Wang, Biometrika 100, 2013).
//!
//! Those who stay get positive weights under which they reproduce the total of every candidate's
//! fitted values. Under dropout that is done at each visit in turn, from the weights of the one before.
//!
//! Named response candidates are logistic in the variables that the graph points at the indicator,
//! and named outcome candidates use all the variables. The `linear`, `spline` and formula models of
//! a two-level outcome are logistic too, and the others are fitted by least squares.
//!
//! The sandwich stacks the candidates and the calibration, and takes the trees' predictions as
//! fixed. Their folds follow the seed and the order of the rows. A bootstrap sample repeats people,
//! whose copies can fall in different folds.

mod chain;
mod outcomes;
mod responses;
mod stage;

use itertools::Itertools;

use self::chain::Chains;
use self::responses::Responses;
pub(super) use self::stage::Stage;
use self::stage::listed;
use super::context::Context;
use super::weighing::{MultiplyRobust, Weighing};
use crate::fit::thresholds::ROWS_PER_LINEAR_COEFFICIENT;
use crate::fit::{Folds, Side, Tape};
use crate::job::Halt;
use crate::notice::{FitReason, RobustReason, require};
use crate::question::Score;

/// The complete rows with their weights. There must be a stage.
pub(super) fn calibrate(
    stages: &[Stage],
    score: &Score,
    tape: &mut Tape,
    context: Context,
) -> Result<(Side, MultiplyRobust), Halt> {
    let (frame, settings) = (context.frame, context.settings);
    check_candidates(stages, score, context)?;
    let folds = &Folds::new(frame.sampling(), frame.all().len(), settings.imputation.seed);
    let outcomes = Chains { stages, score, folds, context }.fit(tape)?;
    let (mut weight, mut response_models) = (None, Vec::new());
    for (place, stage) in stages.iter().enumerate() {
        let mut columns = Vec::new();
        if !stage.leaving.is_empty() {
            let (candidates, chances): (Vec<_>, _) =
                Responses { stage, folds, context }.fit(tape)?.into_iter().unzip();
            response_models.extend(candidates);
            columns = chances;
            columns.extend(outcomes.iter().flat_map(|(_, each)| &each[place]));
        }
        let (totals, rows) = (columns.len(), frame.masses().count_of(&stage.staying));
        let missing = || stage.variables.clone();
        require!(
            frame.is_a_law() || rows >= ROWS_PER_LINEAR_COEFFICIENT * totals as f64,
            FitReason::from(RobustReason::TooFewRows { missing: missing(), totals, rows })
        );
        let followed = tape.data(&stage.at_risk, stage.followed());
        let prior = tape.weigh(weight, followed);
        weight = tape.calibrate(prior, columns, &stage.staying)?;
        require!(weight.is_some(), FitReason::from(RobustReason::NoPositiveWeights(missing())));
    }
    let rows = stages[stages.len() - 1].staying.clone();
    let summary = MultiplyRobust {
        response_models: response_models.into_iter().unique().collect(),
        outcome_models: outcomes.into_iter().map(|(candidate, _)| candidate).collect(),
        is_sequential: stages.len() > 1,
        weights: Weighing::new(frame, &rows, weight.map_or(&[], |weight| tape.values(weight))),
    };
    Ok((Side { rows, weight }, summary))
}

/// No part of a listed model may go unused, since a name that is misspelt would then go unnoticed.
fn check_candidates(stages: &[Stage], score: &Score, context: Context) -> Result<(), FitReason> {
    let settings = context.settings;
    let [responses, outcomes] = [&settings.response_models, &settings.outcome_models].map(listed);
    let is_none = |listed: Option<&[_]>| listed.is_some_and(<[_]>::is_empty);
    require!(!(is_none(responses) && is_none(outcomes)), RobustReason::NoCandidates);
    let last = &stages[stages.len() - 1];
    let astray = |candidate: &dyn ToString, expected: Vec<String>| RobustReason::UnknownTarget {
        candidate: candidate.to_string(),
        expected,
    };
    for candidate in responses.unwrap_or_default() {
        let is_its_own = |stage: &&Stage| candidate.target().is_none_or(|it| stage.is_called(it));
        let all = || stages.iter().flat_map(|stage| stage.indicators.clone()).collect();
        stages
            .iter()
            .rfind(is_its_own)
            .ok_or_else(|| astray(candidate, all()))?
            .check(candidate)?;
    }
    for candidate in outcomes.unwrap_or_default() {
        let is_asked = candidate.target().is_none_or(|name| score.variables.contains(name));
        require!(is_asked, astray(candidate, score.variables.clone()));
        last.check(candidate)?;
    }
    Ok(())
}
