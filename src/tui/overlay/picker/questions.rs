//! From picks to a question, and back. Whatever was typed, such as a transformation, an interaction or
//! the times of a curve, stays for as long as its columns are picked.

use super::roles::{
    CONFOUNDERS, EVENT, EVENT_LEVEL, GROUPS, PERSON_TIME, PREDICTORS, Role, TREATMENT, offset_for,
};
use crate::question::{
    Condition, Cox, Effect, Ending, Estimand, Family, FollowUp, Formula, Points, Predictors,
    Quantiles, Survival,
};

/// What is chosen for each of a kind's roles.
pub(super) type Picks = Vec<Vec<String>>;

/// What plays a role in a question of any kind, so that a change of kind keeps the columns.
pub(super) fn picked(role: &Role, asked: &Estimand) -> Vec<String> {
    let is = |other: Role| role.name == other.name;
    let found = if is(GROUPS) {
        asked.by().map(|by| vec![by.to_owned()])
    } else if is(PREDICTORS) {
        asked.predictors().map(Predictors::columns)
    } else if is(PERSON_TIME) {
        asked.formula().and_then(|it| it.offset.as_ref()?.columns().get(..1).map(<[_]>::to_vec))
    } else if is(EVENT) {
        asked.follow_up().map(|it| it.columns().into_iter().skip(1).take(1).collect())
    } else if is(EVENT_LEVEL) {
        asked.follow_up().and_then(|it| match &it.event {
            Ending::Condition(condition) => Some(vec![condition.to_string()]),
            Ending::Column(_) => None,
        })
    } else if is(TREATMENT) {
        asked.effect().map(|effect| effect.treatments.clone())
    } else if is(CONFOUNDERS) {
        asked.effect().and_then(|effect| effect.adjust.as_ref().map(Predictors::columns))
    } else {
        None
    };
    found.unwrap_or_default()
}

fn formula(outcome: &str, predictors: &[String], present: Option<&Estimand>) -> Formula {
    let typed = present.and_then(Estimand::formula).cloned();
    let typed = typed.unwrap_or_else(|| Formula::new(outcome, Predictors::default()));
    let terms = present.and_then(Estimand::predictors).unwrap_or(&typed.predictors);
    Formula { predictors: terms.over(predictors), ..typed }
}

pub(super) fn regression(
    outcome: &str,
    picks: &Picks,
    present: Option<&Estimand>,
    family: Option<Family>,
) -> Estimand {
    let typed = formula(outcome, &picks.concat(), present);
    // An offset is on the scale of its own family, and that of a Poisson model is what makes it one of rates.
    let offset = typed.offset.filter(|_| typed.family == family && family != Some(Family::Poisson));
    Estimand::Regression(Formula { family, offset, ..typed })
}

pub(super) fn rates(outcome: &str, picks: &Picks, present: Option<&Estimand>) -> Estimand {
    let typed = formula(outcome, &picks[1], present);
    let logarithm = || offset_for(picks[0].first()?);
    let offset =
        typed.offset.filter(|it| it.columns().first() == picks[0].first()).or_else(logarithm);
    Estimand::Regression(Formula { family: Some(Family::Poisson), offset, ..typed })
}

pub(super) fn quantiles(outcome: &str, picks: &Picks, present: Option<&Estimand>) -> Estimand {
    let quantiles = match present {
        Some(Estimand::Quantiles { quantiles, .. }) => quantiles.clone(),
        _ => Quantiles { column: outcome.to_owned(), shares: Points::new([0.25, 0.5, 0.75]) },
    };
    Estimand::Quantiles { quantiles, by: picks.concat().pop() }
}

/// The first two picks are the event's column and its level.
fn follow_up(time: &str, picks: &Picks) -> FollowUp {
    let column = picks[0].concat();
    let condition = picks[1].first().and_then(|text| text.parse::<Condition>().ok());
    let condition = condition.filter(|it| it.tests[0].column == column);
    FollowUp {
        time: time.to_owned(),
        event: condition.map_or(Ending::Column(column), Ending::Condition),
    }
}

pub(super) fn survival(time: &str, picks: &Picks, present: Option<&Estimand>) -> Estimand {
    let at = match present {
        Some(Estimand::Survival { survival, .. }) => survival.at.clone(),
        _ => Points::default(),
    };
    let survival = Survival { follow_up: follow_up(time, picks), at };
    Estimand::Survival { survival, by: picks[2..].concat().pop() }
}

pub(super) fn cox(time: &str, picks: &Picks, present: Option<&Estimand>) -> Estimand {
    let typed = present.and_then(Estimand::predictors).cloned().unwrap_or_default();
    Estimand::Cox(Cox { follow_up: follow_up(time, picks), predictors: typed.over(&picks[2]) })
}

pub(super) fn effect(outcome: &str, picks: &Picks, adjust: Option<Predictors>) -> Estimand {
    Estimand::Effect(Effect { adjust, ..Effect::new(outcome.to_owned(), picks[0].clone()) })
}
