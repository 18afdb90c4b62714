//! Verdicts, and why they are what they are.

use crate::graph::Reading;
use crate::identify::{Answer, Verdict};
use crate::notice::{
    CauseKind, Collusion, Contradiction, Explanation, Grounds, PathKind, QuerySubject,
    RefutationKind,
};
use crate::report::wording::{Voice, Worded, spoken_with_flags};
use crate::text::{self, brief_list};

spoken_with_flags!(Explanation, RefutationKind);

const BOTH_SHOWN: &str = "so the data show both the variables and how values go missing";

impl Worded for Explanation {
    fn words(&self, voice: Voice) -> String {
        let on = |grounds: &Grounds| format!(", {}", grounds.words(voice));
        let on_any = |grounds: &Option<Grounds>| grounds.as_ref().map(on).unwrap_or_default();
        match self {
            Self::NothingToRecover => {
                "No variable in the graph has missing values, so there is nothing to recover."
                    .into()
            }
            Self::NoColludingPath { partial } if partial.len() == 1 => format!(
                "Given everything else, whether {} is missing does not depend on its own value, \
                 {BOTH_SHOWN}.",
                partial[0]
            ),
            Self::NoColludingPath { partial } => format!(
                "Given everything else, {} do not go missing because of their own values, \
                 {BOTH_SHOWN}.",
                brief_list(partial)
            ),
            Self::OnlyRecordedMatters => format!(
                "What is missing in a row depends only on what is recorded in it, {BOTH_SHOWN}."
            ),
            Self::FullLawLost(grounds) => {
                format!("The data cannot show how values go missing{}.", on(grounds))
            }
            Self::NoVerdict(grounds) => format!("There is no verdict{}.", on(grounds)),
            Self::Recovered { variables, grounds } => {
                format!("{} can be recovered{}.", law_of(variables), on(grounds))
            }
            Self::Unrecoverable { variables, grounds } => {
                format!("{} cannot be recovered{}.", law_of(variables), on(grounds))
            }
            Self::Unsettled { variables } => format!(
                "{} may or may not be recoverable: no rule here recovers it, and none shows that \
                 it cannot be.",
                law_of(variables)
            ),
            Self::Estimable { subject, grounds, leans_on_absent_edges } => {
                let is_selected = matches!(grounds, Grounds::SelectionUnrelated { .. });
                let rows = if is_selected { " from the complete cases" } else { "" };
                let caveat = ", as long as the edges left out between variables are truly absent";
                let caveat = if *leans_on_absent_edges { caveat } else { "" };
                format!("{} can be estimated{rows}{}{caveat}.", asked(subject), on(grounds))
            }
            Self::Inestimable { subject, grounds } => {
                format!("{} cannot be estimated{}.", asked(subject), on(grounds))
            }
            Self::NoRule { subject, grounds } => {
                format!("{} is not recovered by any rule here{}.", asked(subject), on_any(grounds))
            }
            Self::Unjudged { subject, grounds } => {
                format!("{} gets no verdict{}.", asked(subject), on_any(grounds))
            }
            Self::Confounded { subject, fault, gaps } => {
                let besides =
                    |grounds| format!(" The missing values stand in the way too{}.", on(grounds));
                fault.sentence(&asked(subject), subject, voice)
                    + &gaps.as_ref().map(besides).unwrap_or_default()
            }
            Self::UnknownVariable { name, nearest } => format!(
                "The question cannot be judged: the graph has no measured variable named {name}{}",
                nearest.as_ref().map_or(".".to_owned(), |near| format!("; did you mean {near}?"))
            ),
            Self::Contradicted { verdict, by } => {
                format!("{} {}", verdict.words(voice), by.sentence())
            }
            Self::CompleteCasesValid(grounds) => {
                format!("A complete-case analysis is valid{}.", on(grounds))
            }
            Self::CompleteCasesBiased(grounds) => {
                format!("A complete-case analysis can be biased{}.", on(grounds))
            }
            Self::NoCause => {
                "Values are missing completely at random: no variable affects which.".into()
            }
            Self::Caused { cause, kind, missing, path } => caused(cause, *kind, missing, path),
            Self::Icin { partial } if partial.len() == 1 => format!(
                "Values are missing at random: only {} can be missing, and icin lets that depend \
                 on the other variables.",
                partial[0]
            ),
            Self::Icin { partial } => format!(
                "Values may be missing not at random: icin lets each of {} affect whether the \
                 others are missing.",
                brief_list(partial)
            ),
        }
    }
}

fn law_of(variables: &[String]) -> String {
    match variables {
        [] => "The distribution of the variables".to_owned(),
        [only] => format!("The distribution of {only}"),
        _ => format!("The joint distribution of {}", brief_list(variables)),
    }
}

fn asked(QuerySubject { outcome, given, treatments }: &QuerySubject) -> String {
    if !treatments.is_empty() {
        return format!("The effect of {} on {}", brief_list(treatments), brief_list(outcome));
    } else if given.is_empty() {
        return format!("The distribution of {}", brief_list(outcome));
    }
    let varies = if outcome.len() == 1 { "varies" } else { "vary" };
    format!("How {} {varies} with {}", brief_list(outcome), brief_list(given))
}

fn caused(cause: &str, kind: CauseKind, missing: &[String], path: &str) -> String {
    let on = match kind {
        CauseKind::FullyObserved => {
            format!("{cause} ({path}), and only fully observed variables affect what is missing")
        }
        CauseKind::ActsWhereRecorded => format!(
            "recorded values, such as that of {cause} ({path}), and no unseen value affects what is missing"
        ),
        CauseKind::SeenUntilDropout => {
            format!("{cause}, which is seen for everyone who has not yet dropped out ({path})")
        }
        CauseKind::PartlyMissing => format!("{cause}, which can itself be missing ({path})"),
        CauseKind::OwnValue => format!("its own value ({path})"),
    };
    let not = if kind.is_unseen() { "not " } else { "" };
    let missing = brief_list(missing);
    // Such an arrow does nothing if its two variables are always missing together.
    let depends = if kind == CauseKind::ActsWhereRecorded { "may depend" } else { "depends" };
    format!("Values are missing {not}at random: whether {missing} is missing {depends} on {on}.")
}

/// A clause that starts with "because" or "by".
impl Worded for Grounds {
    fn words(&self, voice: Voice) -> String {
        const DROPOUT: &str = "because nobody returns after dropping out, and leaving depends only on what was seen before";
        let censored = |name| format!("whether {name} is missing depends on its own value");
        match self {
            Self::NothingMissing => "because nothing is missing".into(),
            Self::NothingAskedMissing => "because none of its variables is ever missing".into(),
            Self::FullLawIdentified => "because the full law is identified".into(),
            Self::OneIndicatorAtATime => {
                "because the chance that a row is complete can be found one indicator at a time"
                    .into()
            }
            Self::OnlyRecorded => "because what is missing depends only on what is recorded".into(),
            Self::Dropout { harmless: None } => DROPOUT.into(),
            Self::Dropout { harmless: Some(Collusion { nodes, path, .. }) } => format!(
                "{DROPOUT} ({path} is harmless, since {} is seen for everyone still present)",
                nodes[0]
            ),
            Self::ModellingOdds { partial } => {
                format!("by modelling the odds of missing {}", brief_list(partial))
            }
            Self::Imputing { partial } => format!("by imputing {}", brief_list(partial)),
            Self::Weighting { partial } => {
                format!("by weighting the rows that have {}", brief_list(partial))
            }
            Self::SelectionUnrelated { partial, averaged, given } => {
                let join = if given.is_empty() { "" } else { " given " };
                let [partial, averaged, given] =
                    [partial, averaged, given].map(|it| brief_list(it));
                format!("because having {partial} recorded is unrelated to {averaged}{join}{given}")
            }
            Self::Further(grounds) => grounds.words(voice),
            Self::SelectionRelated { variable, path } => {
                format!("because {variable} is related to which rows are complete ({path})")
            }
            Self::SelectionUnderIcin { partial } => format!(
                "because icin lets the rows that have {} differ from the rest",
                brief_list(partial)
            ),
            Self::Path(Collusion { kind, nodes, path }) => {
                let (variable, next) = (&nodes[0], &nodes[1]);
                let meaning = match kind {
                    PathKind::SelfCensoring => censored(variable),
                    PathKind::Colluder => format!(
                        "{next} depends both on {variable} and on whether {variable} is missing"
                    ),
                    PathKind::Longer => {
                        format!("{variable} is tied to whether it is missing through other nodes")
                    }
                };
                format!("because {meaning} ({} {path})", kind.words())
            }
            Self::Refuted { structure: RefutationKind::TwoWorlds, variables, .. } => format!(
                "because the gaps in {} let two populations differ in it and yet give the same data",
                brief_list(variables)
            ),
            Self::Refuted { structure, variables, edges } => {
                let meaning = match &variables[..] {
                    [only] => censored(only),
                    _ => format!(
                        "{} are related, affect whether each other is missing, and have linked indicators",
                        text::list(variables)
                    ),
                };
                format!("because {meaning} ({structure} {})", edges.join(", "))
            }
            Self::NeedsTrueValues { hidden_cause } => format!(
                "because a hidden cause ({hidden_cause}) is about true values, and the graph is \
                 read as recorded values; switch it with {}",
                voice.set("reading", Reading::TrueValues.name())
            ),
        }
    }
}

impl Worded for RefutationKind {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::SelfCensoring => PathKind::SelfCensoring.words().into(),
            Self::CrissCross => "criss-cross".into(),
            Self::ThreeWayCrissCross => "three-way criss-cross".into(),
            Self::TwoWorlds => "two worlds".into(),
        }
    }
}

impl PathKind {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::SelfCensoring => "self-censoring",
            Self::Colluder => "colluder",
            Self::Longer => "colluding path",
        }
    }
}

impl Verdict {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::NotIdentified => "not identified",
            other => other.name(),
        }
    }
}

impl Answer {
    /// The verdict, with what the data say of the graph that it rests on.
    pub(crate) fn words(&self) -> &'static str {
        match (&self.contradiction, self.confounding()) {
            (Some(_), _) => "identified, but contradicted",
            (_, Some(fault)) if fault.is_of_named() => "not justified",
            _ => self.verdict.words(),
        }
    }
}

impl Contradiction {
    pub(crate) fn sentence(&self) -> String {
        let [as_drawn, estimate, low, high] = [self.as_drawn, self.estimate, self.low, self.high]
            .map(|value| text::to_precision(value, self.se));
        let term = if self.is_plain_mean { String::new() } else { format!(" for {}", self.term) };
        format!(
            "The data contradict the graph, and it matters: with {} added, the estimate{term} moves from {as_drawn} to {estimate} ({low} to {high}).",
            brief_list(&self.edges)
        )
    }
}
