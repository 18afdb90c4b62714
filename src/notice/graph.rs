//! Facts about graphs and what they identify. An edge or a path is held as graph text, such as
//! `bmi -> R_age <- R_bmi`, and names come in the graph's order.

use super::Reason;

#[derive(Clone, Debug, PartialEq)]
pub enum GraphReason {
    Unidentified(Box<Explanation>),
}

impl From<Explanation> for Reason {
    fn from(why: Explanation) -> Self {
        GraphReason::Unidentified(Box::new(why)).into()
    }
}

/// Why a verdict is what it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Explanation {
    // The full law.
    NothingToRecover,
    NoColludingPath { partial: Vec<String> },
    OnlyRecordedMatters,
    FullLawLost(Grounds),
    NoVerdict(Grounds),
    // The target law.
    Recovered { variables: Vec<String>, grounds: Grounds },
    Unrecoverable { variables: Vec<String>, grounds: Grounds },
    Unsettled { variables: Vec<String> },
    // The question.
    Estimable { subject: QuerySubject, grounds: Grounds, leans_on_absent_edges: bool },
    Inestimable { subject: QuerySubject, grounds: Grounds },
    NoRule { subject: QuerySubject, grounds: Option<Grounds> },
    Unjudged { subject: QuerySubject, grounds: Option<Grounds> },
    // An effect that cannot be adjusted. `gaps` is what the missing values have against it besides.
    Confounded { subject: QuerySubject, fault: Confounding, gaps: Option<Grounds> },
    UnknownVariable { name: String, nearest: Option<String> },
    Contradicted { verdict: Box<Explanation>, by: Contradiction },
    CompleteCasesValid(Grounds),
    CompleteCasesBiased(Grounds),
    // The class.
    NoCause,
    Caused { cause: String, kind: CauseKind, missing: Vec<String>, path: String },
    Icin { partial: Vec<String> },
}

impl Explanation {
    /// Of a verdict on the question.
    pub(crate) fn subject_mut(&mut self) -> Option<&mut QuerySubject> {
        match self {
            Self::Estimable { subject, .. }
            | Self::Inestimable { subject, .. }
            | Self::NoRule { subject, .. }
            | Self::Unjudged { subject, .. } => Some(subject),
            _ => None,
        }
    }
}

/// What a question is about: the distribution of `outcome` given `given`, or the effect on it of `treatments`.
#[derive(Clone, Debug, PartialEq)]
pub struct QuerySubject {
    pub outcome: Vec<String>,
    pub given: Vec<String>,
    pub treatments: Vec<String>,
}

/// Why an effect has no confounders to be adjusted for.
#[derive(Clone, Debug, PartialEq)]
pub enum Confounding {
    /// None are named, and the arrows are a preset's.
    NotCausal,
    /// No measured variables close every back-door path.
    NoSet { path: String, beyond: Beyond },
    /// Some would, but those that are named do not.
    LeftOpen { path: String },
    /// A variable that is named, or that picks the population, is at or after a treatment or the outcome.
    Affected { variable: String, path: String, is_mediator: bool, picks_population: bool },
    /// A variable that is named is the outcome, or is measured after every treatment.
    Later { variable: String },
}

impl Confounding {
    /// Whether the fault lies in the confounders that the user has named.
    pub(crate) fn is_of_named(&self) -> bool {
        matches!(
            self,
            Self::LeftOpen { .. }
                | Self::Later { .. }
                | Self::Affected { picks_population: false, .. }
        )
    }
}

/// What is known of an effect that no adjustment gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beyond {
    /// It is proved that no argument identifies it.
    Nothing,
    /// Another would, such as the front door, were no value missing.
    OtherArgument,
    /// No arrows lead from the treatment to the outcome, so the graph assumes it to be zero.
    NoEffect,
    Unknown,
}

/// What a verdict rests on.
#[derive(Clone, Debug, PartialEq)]
pub enum Grounds {
    // In favour.
    NothingMissing,
    NothingAskedMissing,
    FullLawIdentified,
    OneIndicatorAtATime,
    OnlyRecorded,
    Dropout { harmless: Option<Collusion> },
    ModellingOdds { partial: Vec<String> },
    Imputing { partial: Vec<String> },
    Weighting { partial: Vec<String> },
    SelectionUnrelated { partial: Vec<String>, averaged: Vec<String>, given: Vec<String> },
    Further(super::FurtherGrounds),
    // Against.
    SelectionRelated { variable: String, path: String },
    SelectionUnderIcin { partial: Vec<String> },
    Path(Collusion),
    Refuted { structure: RefutationKind, variables: Vec<String>, edges: Vec<String> },
    NeedsTrueValues { hidden_cause: String },
}

/// A colluding path, from the first of `nodes` to its indicator.
#[derive(Clone, Debug, PartialEq)]
pub struct Collusion {
    pub kind: PathKind,
    pub nodes: Vec<String>,
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    SelfCensoring,
    Colluder,
    Longer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefutationKind {
    SelfCensoring,
    CrissCross,
    ThreeWayCrissCross,
    /// Any other, found by a search and proved by a rank test.
    TwoWorlds,
}

/// How much is seen of a cause of missingness, which decides between MAR and MNAR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CauseKind {
    FullyObserved,
    ActsWhereRecorded,
    SeenUntilDropout,
    PartlyMissing,
    OwnValue,
}

impl CauseKind {
    /// Whether it acts where it is not seen, so that values are missing not at random.
    pub(crate) fn is_unseen(self) -> bool {
        matches!(self, Self::PartlyMissing | Self::OwnValue)
    }
}

/// Edges that the graph lacks and the data call for, which move the answer.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Contradiction {
    pub edges: Vec<String>,
    pub term: String,
    #[serde(skip)]
    pub is_plain_mean: bool,
    pub as_drawn: f64,
    /// With the edges added, and its 95% interval.
    pub estimate: f64,
    pub se: f64,
    pub low: f64,
    pub high: f64,
}

/// Why an edit, or a text, would make the graph illegal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    SelfLoop { edge: String },
    IndicatorUnderIcin { edge: String },
    IndicatorAsCause { edge: String, indicator: String, variable: String },
    Cycle { edge: String, cycle: String },
    IcinAsRecorded,
    NameTaken { name: String },
    NameLength,
    NotMeasured { indicator: String, variable: String },
    TwoIndicators { variable: String, indicators: [String; 2] },
    TooManyVariables(usize),
    TooManyPartial(usize),
    TooManyLatents(usize),
}
