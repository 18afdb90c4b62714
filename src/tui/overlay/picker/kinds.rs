//! The kinds of question that the picker offers. A new kind is one more entry of [`KINDS`].

use super::questions::{self, Picks};
use super::roles::{
    ARM, BASELINE, CONFOUNDERS, EVENT, EVENT_LEVEL, GROUPS, PERSON_TIME, PREDICTORS, Role,
    TREATMENT,
};
use super::shape::Shape;
use crate::question::{Estimand, Family, Predictors};

pub(super) struct Kind {
    pub name: fn(outcome: &Shape) -> &'static str,
    /// What it gives, or else why it cannot be asked of this outcome.
    pub gives: fn(outcome: &Shape) -> Result<String, String>,
    /// Each is one more step of the picker.
    pub roles: &'static [Role],
    /// `present` is the study's question if it has this outcome. What the picker cannot express is kept from it.
    pub build: fn(outcome: &str, &Picks, present: Option<&Estimand>) -> Estimand,
    /// Whether a question is of this kind. The first that can be asked of its outcome takes it.
    pub holds: fn(&Estimand) -> bool,
}

/// The place in [`KINDS`] of the effect whose confounders are ticked.
pub(super) const ADJUSTED_EFFECT: usize = 13;

pub(super) static KINDS: [Kind; 16] = [
    Kind {
        name: |outcome| if is_share(outcome) { "Shares" } else { "Mean" },
        gives: |outcome| Ok(summary(outcome)),
        roles: &[],
        build: |outcome, _, _| Estimand::mean_of(outcome),
        holds: |asked| asked.mean_text().is_some() && asked.by().is_none(),
    },
    Kind {
        name: |_| "Compare groups",
        gives: |outcome| Ok(format!("{} in each group, and the differences", summary(outcome))),
        roles: &[GROUPS],
        build: |outcome, picks, _| Estimand::mean_of(outcome).grouped_by(picks.concat().pop()),
        holds: |asked| asked.mean_text().is_some(),
    },
    Kind {
        name: |outcome| match outcome.two_levels() {
            Some(_) => "Logistic regression",
            None if outcome.is_numeric => "Linear regression",
            None => "Regression",
        },
        gives: |outcome| match (outcome.two_levels(), &outcome.name) {
            (Some(_), _) => Ok(format!("Odds ratios for {}", event(outcome)?)),
            (None, name) if outcome.is_numeric => {
                Ok(format!("How mean {name} differs with each predictor, given the others"))
            }
            (None, name) => Err(format!("{name} has more than two categories")),
        },
        roles: &[PREDICTORS],
        build: |outcome, picks, present| questions::regression(outcome, picks, present, None),
        holds: |asked| {
            asked.formula().is_some_and(|it| matches!(it.family, None | Some(Family::Logistic)))
        },
    },
    Kind {
        name: |_| "Trial at a visit",
        gives: |outcome| {
            Ok(format!(
                "The arms' difference in {}, given the baseline, with MMRM",
                amount(outcome)?
            ))
        },
        roles: &[ARM, BASELINE],
        build: |outcome, picks, present| questions::regression(outcome, picks, present, None),
        // It is a linear regression, which the kind above takes.
        holds: |_| false,
    },
    Kind {
        name: |_| "Risk ratios",
        gives: |outcome| Ok(format!("Risk ratios for {}", event(outcome)?)),
        roles: &[PREDICTORS],
        build: |outcome, picks, present| {
            questions::regression(outcome, picks, present, Some(Family::RiskRatio))
        },
        holds: |asked| has_family(asked, Family::RiskRatio),
    },
    Kind {
        name: |_| "Risk differences",
        gives: |outcome| Ok(format!("Differences in the risk of {}", event(outcome)?)),
        roles: &[PREDICTORS],
        build: |outcome, picks, present| {
            questions::regression(outcome, picks, present, Some(Family::Linear))
        },
        holds: |asked| has_family(asked, Family::Linear),
    },
    Kind {
        name: |_| "Rate ratios",
        gives: |outcome| {
            Ok(format!("Poisson regression of {} for each unit of time at risk", count(outcome)?))
        },
        roles: &[PERSON_TIME, PREDICTORS],
        build: questions::rates,
        holds: |asked| {
            has_family(asked, Family::Poisson) && !questions::picked(&PERSON_TIME, asked).is_empty()
        },
    },
    Kind {
        name: |_| "Ratios of counts",
        gives: |outcome| {
            Ok(format!("Poisson regression of {}, with equal time for all", count(outcome)?))
        },
        roles: &[PREDICTORS],
        build: |outcome, picks, present| {
            questions::regression(outcome, picks, present, Some(Family::Poisson))
        },
        holds: |asked| has_family(asked, Family::Poisson),
    },
    Kind {
        name: |_| "Quantiles",
        gives: |outcome| Ok(format!("The median and quartiles of {}", amount(outcome)?)),
        roles: &[],
        build: questions::quantiles,
        holds: |asked| matches!(asked, Estimand::Quantiles { by: None, .. }),
    },
    Kind {
        name: |_| "Quantiles by group",
        gives: |outcome| {
            Ok(format!("The median and quartiles of {} in each group", amount(outcome)?))
        },
        roles: &[GROUPS],
        build: questions::quantiles,
        holds: |asked| matches!(asked, Estimand::Quantiles { .. }),
    },
    Kind {
        name: |_| "Survival curve",
        gives: |outcome| Ok(format!("The share with no event yet, as {} goes on", time(outcome)?)),
        roles: &[EVENT, EVENT_LEVEL],
        build: questions::survival,
        holds: |asked| matches!(asked, Estimand::Survival { by: None, .. }),
    },
    Kind {
        name: |_| "Survival by group",
        gives: |outcome| Ok(format!("A curve for each group, over {}", time(outcome)?)),
        roles: &[EVENT, EVENT_LEVEL, GROUPS],
        build: questions::survival,
        holds: |asked| matches!(asked, Estimand::Survival { .. }),
    },
    Kind {
        name: |_| "Cox model",
        gives: |outcome| {
            Ok(format!("Hazard ratios, with {} as the time to an event", time(outcome)?))
        },
        roles: &[EVENT, EVENT_LEVEL, PREDICTORS],
        build: questions::cox,
        holds: |asked| matches!(asked, Estimand::Cox(_)),
    },
    Kind {
        name: |_| "Causal effect",
        gives: |outcome| effect(outcome, "given confounders that you tick"),
        roles: &[TREATMENT, CONFOUNDERS],
        build: |outcome, picks, present| {
            let typed = present.and_then(|it| it.effect()?.adjust.clone()).unwrap_or_default();
            questions::effect(outcome, picks, Some(typed.over(&picks[1])))
        },
        holds: |asked| {
            !questions::picked(&CONFOUNDERS, asked).is_empty() && asked.effect().is_some()
        },
    },
    Kind {
        name: |_| "Effect by the graph",
        gives: |outcome| effect(outcome, "given what a drawn graph calls for"),
        roles: &[TREATMENT],
        build: |outcome, picks, _| questions::effect(outcome, picks, None),
        holds: |asked| asked.effect().is_some_and(|effect| effect.adjust.is_none()),
    },
    Kind {
        name: |_| "Randomised effect",
        gives: |outcome| effect(outcome, "with nothing adjusted for"),
        roles: &[TREATMENT],
        build: |outcome, picks, _| questions::effect(outcome, picks, Some(Predictors::default())),
        holds: |asked| asked.effect().is_some(),
    },
];

/// The place of the kind that `asked` is of. A regression that none holds, such as a linear one by name,
/// counts as the plain regression.
pub(super) fn place_of(asked: &Estimand, outcome: &Shape) -> Option<usize> {
    let first =
        |asked| KINDS.iter().position(|kind| (kind.holds)(asked) && (kind.gives)(outcome).is_ok());
    let plain =
        asked.formula().map(|_| questions::regression(&outcome.name, &Vec::new(), None, None));
    first(asked).or_else(|| first(plain.as_ref()?))
}

fn has_family(asked: &Estimand, family: Family) -> bool {
    asked.formula().is_some_and(|formula| formula.family == Some(family))
}

fn is_share(outcome: &Shape) -> bool {
    !outcome.is_numeric || outcome.two_levels().is_some_and(|levels| *levels == ["0", "1"])
}

fn summary(outcome: &Shape) -> String {
    match &outcome.name {
        name if !outcome.is_numeric => format!("The share at each level of {name}"),
        name if is_share(outcome) => format!("The share with {name} = 1"),
        name => format!("The mean of {name}"),
    }
}

fn event(outcome: &Shape) -> Result<String, String> {
    let name = &outcome.name;
    let [other, event] = outcome.two_levels().ok_or(format!("{name} has more than two values"))?;
    Ok(format!("{name} being {event} rather than {other}"))
}

fn amount(outcome: &Shape) -> Result<&str, String> {
    let name = &outcome.name;
    outcome.is_amount().then_some(&**name).ok_or(format!("{name} is no amount"))
}

fn count(outcome: &Shape) -> Result<&str, String> {
    let is_count = outcome.is_numeric && !outcome.has_negatives || outcome.two_levels().is_some();
    is_count.then_some(&*outcome.name).ok_or(format!("{} is no count of events", outcome.name))
}

fn time(outcome: &Shape) -> Result<&str, String> {
    let is_time = outcome.is_amount() && !outcome.has_negatives;
    is_time.then_some(&*outcome.name).ok_or("the outcome must be the time of follow-up".to_owned())
}

fn effect(outcome: &Shape, how: &str) -> Result<String, String> {
    match outcome.is_numeric || outcome.two_levels().is_some() {
        true => Ok(format!("Of a treatment, {how}")),
        false => Err(format!("{} has more than two categories", outcome.name)),
    }
}
