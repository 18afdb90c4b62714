//! The kinds of question that the picker offers. A new kind is one more entry of [`KINDS`].

use super::shape::Shape;
use crate::question::{Estimand, Formula};

/// The columns chosen for each of a kind's roles.
pub(super) type Picks = Vec<Vec<String>>;

pub(super) struct Kind {
    pub name: fn(outcome: &Shape) -> &'static str,
    /// What it gives, or else why it cannot be asked of this outcome.
    pub gives: fn(outcome: &Shape) -> Result<String, String>,
    /// Each is one more step of the picker.
    pub roles: &'static [Role],
    /// `present` is the study's question, of which it keeps what the picker cannot express.
    pub build: fn(outcome: &str, &Picks, present: Option<&Estimand>) -> Estimand,
    /// The picks behind a question, if it is of this kind.
    pub picks_of: fn(&Estimand) -> Option<Picks>,
}

/// A part that other columns play in a question.
pub(super) struct Role {
    pub name: &'static str,
    pub prompt: &'static str,
    pub takes_many: bool,
    /// Why a column cannot play it.
    pub refusal: fn(&Shape) -> Option<&'static str>,
}

pub(super) static KINDS: [Kind; 3] = [
    Kind {
        name: |outcome| if is_share(outcome) { "Shares" } else { "Mean" },
        gives: |outcome| Ok(summary(outcome)),
        roles: &[],
        build: |outcome, _, _| Estimand::mean_of(outcome),
        picks_of: |asked| (asked.formula().is_none() && asked.by().is_none()).then(Vec::new),
    },
    Kind {
        name: |_| "Compare groups",
        gives: |outcome| Ok(format!("{} in each group, and the differences", summary(outcome))),
        roles: &[Role {
            name: "Groups",
            prompt: "Which column holds the groups?",
            takes_many: false,
            refusal: |column| column.levels.is_none().then_some("too many values to form groups"),
        }],
        build: |outcome, picks, _| Estimand::mean_of(outcome).grouped_by(picks.concat().pop()),
        picks_of: |asked| Some(vec![vec![asked.by()?.to_owned()]]),
    },
    Kind {
        name: |outcome| match outcome.two_levels() {
            Some(_) => "Logistic regression",
            None if outcome.is_numeric => "Linear regression",
            None => "Regression",
        },
        gives: |outcome| match (outcome.two_levels(), &outcome.name) {
            (Some([other, event]), name) => {
                Ok(format!("Odds ratios for {name} being {event} rather than {other}"))
            }
            (None, name) if outcome.is_numeric => {
                Ok(format!("How mean {name} differs with each predictor, given the others"))
            }
            (None, name) => Err(format!("{name} has more than two categories")),
        },
        roles: &[Role {
            name: "Predictors",
            prompt: "Which columns are the predictors?",
            takes_many: true,
            refusal: |column| {
                matches!(&*column.name, "0" | "1").then_some("in a formula, this is the intercept")
            },
        }],
        build: regression,
        picks_of: |asked| Some(vec![asked.formula()?.predictors.columns()]),
    },
];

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

/// A typed interaction stays for as long as all of its columns are ticked.
fn regression(outcome: &str, picks: &Picks, present: Option<&Estimand>) -> Estimand {
    let predictors = picks.concat();
    let typed = present
        .and_then(Estimand::formula)
        .filter(|formula| formula.outcome.columns() == [outcome]);
    let typed = typed.cloned().unwrap_or_else(|| Formula::new(outcome, Default::default()));
    Estimand::Regression(Formula { predictors: typed.predictors.over(&predictors), ..typed })
}
