//! Facts about models of all the variables: the likelihood and the imputer.

use super::{AddedTerm, Reason};

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum ModelNotice {
    SecondPeak { term: String, value: f64 },
    /// EM used main effects, since full tables left the likelihood flat.
    SparseTables,
    /// The question puts a threshold on this variable, which is modelled as normal.
    NormalThreshold(String),
    SkewedPredictor(String),
    /// Scores take people with nothing recorded to be left out of the file.
    Truncated { expected_rows: f64 },
    MechanismOnly { copies: usize },
    /// Missing `other` is taken to tell nothing of `variable`, and so for `more` such pairs.
    AddedAssumption { variable: String, other: String, more: usize },
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum ModelReason {
    // Building a model.
    NeverObserved(String),
    NotModelled(String),
    /// A transformation, or a kind of question.
    BeyondNormalModel(String),
    TooFewObserved { variable: String, rows: f64, parameters: usize },
    TooManyParameters { most: usize },
    InteractionTooHigh { most: usize },
    /// `colluding` is empty under the recorded reading.
    FullLawUnidentified { colluding: Vec<String> },
    /// No row that misses `variable`, or none that has it, has all of `causes` observed.
    CausesUnseen { variable: String, where_missing: bool, causes: Vec<String> },
    IcinWithoutCompleteRow,
    IcinWithoutLoneBlank(String),
    IcinWithManyPatterns { most: usize, found: usize },
    EqualityOfNumber { variable: String, test: String },
    SubgroupOfMissingNumber { variable: String, test: String },
    OnlyImputationsTellApart(Vec<String>),

    // EM.
    TooManyToSum(Vec<String>),
    TooManyToHold(Vec<String>),
    ExactDependence(String),
    EmUnconverged { iterations: usize },
    NotAMaximum,
    FlatLikelihood { term: String },
    RoughIntegral { term: String, shift: f64 },
    NoLittleTest { most_columns: usize },

    // The posterior.
    PosteriorWithDesign,
    PosteriorWithFractions,
    TooManyPeople { most: f64 },
    ChainsTooSlow,
    ChainsUnconverged { of: ChainSubject, iterations: usize, r_hat: f64, effective_size: f64 },

    // Scores and search.
    ScoreWithDesign,
    /// The user says that the file is truncated, yet these rows miss all of `variables`.
    NotTruncated { rows: f64, variables: Vec<String> },
    /// Why a likelihood-ratio test is not given, as is the next.
    ScoreOfLargerModel,
    ChanceOnBoundary(String),
    TooManyEdges,
    NoGraphFitted(Option<Box<Reason>>),

    // The imputer.
    IndicatorHiddenByDropout { variable: String, indicator: String },
    TooManyColumns { most: usize },
    TooManyImputedValues { most: usize },
}

/// What chains are watched for agreeing on.
#[derive(Clone, Debug, PartialEq)]
pub enum ChainSubject {
    ImputedValues(String),
    Term(String),
}

/// How some variables are modelled, given others.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelLine {
    pub modelled: Vec<String>,
    pub family: ModelFamily,
    /// Its draws are weighted by the likelihood of a regression's outcome.
    pub follows_outcome: bool,
    pub given: Vec<String>,
    pub further: Vec<FurtherTerm>,
}

/// A term beyond main effects.
#[derive(Clone, Debug, PartialEq)]
pub enum FurtherTerm {
    Interaction(Vec<String>),
    SlopesBy(String),
    Shape(AddedTerm),
    /// Random ones, of clusters or else of strata.
    Effects {
        of_clusters: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelFamily {
    Normal,
    Logistic,
    Counts,
    Cox,
    FullTable,
    Discriminant,
    Computed,
    Matched,
}

/// A term that the data insist on in the model of `variable`, and that is not straight in a partly
/// missing number.
#[derive(Clone, Debug, PartialEq)]
pub struct CurveInAGap {
    pub term: AddedTerm,
    pub variable: String,
}
