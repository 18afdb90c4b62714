//! Facts about a study as a whole.

use super::{
    Aliased, Contradiction, CurveInAGap, Explanation, FitNotice, Flaw, Location, ModelNotice,
    Reason, Unsupported,
};
use crate::choice::{Method, Preset, Reading};

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum StudyNotice {
    /// What a preset assumes. `read_as` is a reading other than its own.
    Preset { preset: Preset, read_as: Option<Reading> },
    LeftOut(Box<Flaw>),
    /// The nodes with dagitty's `[selected]`.
    SelectionIgnored(Vec<String>),
    TooWide,
    DataChanged { file: String },
    DataUnreadable(Box<Reason>),
    RecoveredWithoutData(Box<Reason>),
    /// The population is picked by a partly missing column.
    Subgroup { column: String, test: String, unknown: f64 },
    /// Rows where a value follows a missed visit, which `is_blanked` or not. Only the first few are listed.
    Returns { order: Vec<String>, rows: Vec<Location>, has_more: bool, is_blanked: bool },
    EdgeRejected { from: String, to: String, others: usize },
    Contradicted(Box<Contradiction>),
    SmallGroup { group: Option<String>, people: f64, is_left_out: bool },
    /// The group, or else the whole population, has its recorded values in a single cluster.
    InOneCluster(Option<String>),
    /// How many times as wide they make the headline's interval.
    UnevenClusters { widening: f64 },
    /// The level whose odds a logistic regression gives, as `column=level`.
    Event(String),
    /// `term` is absent when the question has only one.
    MethodsDisagree { method: Method, term: Option<String>, own: f64, robust: f64 },
    /// The width of the interval of `dr` over that of `ipw`.
    Unsteady { ratio: f64 },
    /// Why weighting gives no answer, where the likelihood gives one.
    ModelOnly(Box<Reason>),
    BootstrapFailures { failed: usize, samples: usize },
    Misfit { deviance: f64, freedom: f64 },
    Unfitted { graphs: usize, first: Box<Reason> },
    ManyFit { listed: usize },
    OutsideTheGraph(Vec<String>),
    Unguided { variable: String, rows: Box<Unsupported> },
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum StudyReason {
    // Faults in the input.
    NoQuestion,
    /// By the names of their settings.
    TwoQuestions([&'static str; 2]),
    GraphAndPreset,
    ColumnsWithGraph,
    TooManyColumns { variables: usize, partial: usize },
    Mismatches(Vec<Problem>),
    ImputingWithKnownChances,
    ImputingOverObserved,

    // Why there is no result.
    NoImputationRoute,
    NoOddsRatioRoute,
    /// What the complete cases alone run into.
    FewCompleteCases(Box<Reason>),
    AliasedInCompleteCases(Box<Aliased>),
    KnownChancesUnused(String),
    InvalidImputations(Box<Explanation>),
    BiasedImputations { question: String },
    /// The likelihood's models are straight where the data need this term.
    NeedsCurve(CurveInAGap),
    FarFromRobust,
    WildOutcomeModels { is_imputed: bool },
    PastEveryValue,
    OtherVariables { first: String },
    RestsOnOneUnit { term: String, is_cluster: bool },
    TermNotInSample(String),
}

/// Something in the graph that the data contradict. Nothing is estimated until it is mended.
#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Problem {
    /// A variable that is no column. It is renamed if `nearest` is safe to take, else made latent.
    UnknownNode { node: String, nearest: Option<String>, rename: bool },
    /// A column such as `R_x` that the graph took for the indicator of an x that the data lack.
    ColumnAsIndicator { column: String, variable: String },
    /// A column with missing values and no indicator.
    NoIndicator { column: String, missing: usize },
    /// A column that cannot be computed with.
    Unusable(Box<Flaw>),
}

impl super::Notice {
    /// It qualifies the estimates enough to belong in a paper's methods.
    pub(crate) fn is_caveat(&self) -> bool {
        use StudyNotice::{EdgeRejected, Misfit, ModelOnly, Subgroup};
        match self {
            Self::Study(fact) => {
                matches!(fact, EdgeRejected { .. } | Misfit { .. } | ModelOnly(_) | Subgroup { .. })
            }
            Self::Fit(fact) => {
                !matches!(fact, FitNotice::LargeWeight { .. } | FitNotice::FewRows { .. })
            }
            Self::Model(fact) => matches!(fact, ModelNotice::AddedAssumption { .. }),
            _ => false,
        }
    }

    /// It says what a preset assumes of the mechanism.
    pub(crate) fn is_about_the_preset(&self) -> bool {
        matches!(self, Self::Study(StudyNotice::Preset { .. }))
    }

    /// It was said when the study was opened, and stays true when the graph is edited.
    pub(crate) fn outlives_edits(&self) -> bool {
        matches!(self, Self::Study(StudyNotice::LeftOut(_)))
    }
}
