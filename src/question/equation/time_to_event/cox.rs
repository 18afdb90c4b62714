//! Cox's model of proportional hazards.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::TRAITS;
use super::partial_likelihood::{Maximum, PartialLikelihood};
use super::residuals::CoxFit;
use super::risk_sets::entries;
use crate::fit::{Masses, Rows};
use crate::notice::{FitReason, FollowUpNotice, FollowUpReason, Reason, require};
use crate::question::equation::score::{Asked, Score, WeightedRows, WeightedSum, unit};
use crate::question::equation::timeline::Followed;
use crate::question::equation::{Dispersion, Equation, Root, Separation, Traits, regression};
use crate::question::{Estimand, Frame, Scale};

/// Under proportional hazards, leaving out some event times costs only precision. Past this share of the
/// events it would change what is averaged over when hazards are not proportional.
const MOST_SET_ASIDE: f64 = 0.05;
/// With fewer, coefficients are biased away from zero and intervals are too narrow.
const EVENTS_PER_COEFFICIENT: f64 = 5.0;

#[derive(Debug)]
pub(in crate::question::equation) struct CoxRegression;

impl Equation for CoxRegression {
    fn traits(&self) -> Traits {
        let dispersion = Dispersion::Fixed;
        Traits { has_slopes: true, allows_for_leverage: true, dispersion, ..TRAITS }
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        matches!(estimand, Estimand::Cox(_))
    }

    /// The intercept stays among the predictors, where it keeps them centred, and has no term.
    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let mut followed = Followed::asked(asked.estimand, asked.frame)?;
        score.outcomes.push(followed.timeline.event.clone());
        regression::bind(score, asked, Scale::LogHazard)?;
        let width = score.predictors.len();
        ensure!(width > 1, "a Cox model needs a predictor that varies; or ask for survival alone");
        followed.start = vec![0.0; width];
        let ordinary = [WeightedRows { score, rows: asked.inside, weights: None }];
        let first = maximise(&followed, asked.frame.masses(), &ordinary);
        if let Ok((_, top)) = first {
            (followed.start, followed.endless) = (top.coefficients, top.endless);
        }
        let mut choices = (score.headline..width).chain(1..width);
        let headline = choices.find(|place| !followed.endless.contains(place));
        score.headline = headline.unwrap_or(1) - 1;
        score.terms.remove(0);
        score.terms.iter_mut().for_each(|term| term.freedom += 1.0);
        let (events, coefficients) = (asked.people(&score.outcomes[0]), width - 1);
        if events < EVENTS_PER_COEFFICIENT * coefficients as f64 {
            followed.notices.push(FollowUpNotice::FewEvents { events, coefficients });
        }
        score.followed = Some(followed);
        Ok(())
    }

    fn root(&self, WeightedSum { score, masses, parts, .. }: WeightedSum) -> Result<Root, Reason> {
        let followed = super::followed(score);
        let (likelihood, top) = maximise(followed, masses, parts)?;
        let lost = Vec::from_iter(top.endless.iter().chain(&followed.endless).copied().unique());
        let is_in_doubt = lost.len() > followed.endless.len() && has_negative(&likelihood);
        require!(!is_in_doubt, FitReason::from(FollowUpReason::NegativeRiskSets));
        require!(lost.len() + 1 < likelihood.width, FitReason::from(FollowUpReason::NoMaximum));
        let free = lost.iter().map(|&place| unit(place, likelihood.width)).collect();
        let separation = Separation { cells: Vec::new(), free };
        let (coefficients, curvature) = (top.coefficients.clone(), top.curvature.clone());
        let solved = Arc::new(fitted(followed, likelihood, top));
        Ok(Root { separation, ..Root::new(coefficients, curvature, Some(solved)) })
    }

    fn leverages(&self, score: &Score, root: &Root, rows: &Rows) -> Vec<f64> {
        root.solved.iter().flat_map(|fit| fit.leverages(score, rows)).collect()
    }
}

pub(super) fn maximise(
    followed: &Followed,
    masses: &Masses,
    parts: &[WeightedRows],
) -> Result<(PartialLikelihood, Maximum), FitReason> {
    let (entries, scores) = entries(&followed.timeline, masses, parts);
    let event = || followed.timeline.event.label.clone();
    require!(entries.iter().any(|entry| entry.is_event), FollowUpReason::NoEvents(event()));
    let likelihood = PartialLikelihood::new(entries, &scores);
    require!(likelihood.set_aside <= MOST_SET_ASIDE, FollowUpReason::NegativeRiskSets);
    match likelihood.maximum(&followed.start, &followed.endless) {
        Some(top) => Ok((likelihood, top)),
        None if let Some(place) = likelihood.undefined() => {
            Err(FollowUpReason::Undefined(scores[0].predictors[place].label.clone()).into())
        }
        None if has_negative(&likelihood) => Err(FollowUpReason::NegativeRiskSets.into()),
        None => Err(FollowUpReason::NoMaximum.into()),
    }
}

pub(super) fn fitted(followed: &Followed, likelihood: PartialLikelihood, top: Maximum) -> CoxFit {
    let root = (top.coefficients, top.curvature);
    CoxFit::new(followed.timeline.clone(), likelihood, top.evaluation, root)
}

/// Only without such weights is the likelihood sure to be concave.
fn has_negative(likelihood: &PartialLikelihood) -> bool {
    likelihood.entries.iter().any(|entry| entry.weight < 0.0)
}
