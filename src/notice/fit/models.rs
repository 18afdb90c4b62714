//! What a response or outcome model is of, what it holds, and what its odds ratios compare.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModelSubject {
    /// The odds that these indicators are missing together.
    Odds(Vec<String>, Qualifier),
    /// The outcomes of the rows that miss exactly these variables.
    RowsMissing(Vec<String>),
    /// The outcomes of those who leave at this visit.
    RowsLeaving(String),
    /// One piece of a peeling: a node, given others.
    Piece(String, Vec<String>),
}

/// Tells apart several models of the same indicators. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifier {
    /// Other indicators, each with whether it is observed in the model's rows.
    pub given: Vec<(String, bool)>,
    /// The model is a step on the way, and no factor of the weights.
    pub hides_variables: bool,
}

/// A term that the data called for beyond a model's basis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddedTerm {
    Curve(String),
    CurveBy(String, String),
    Levels(String),
    Product(String, String),
}

/// A column that is left out of a model, since `partners` explain it or, with none, it is constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aliased {
    pub column: String,
    pub partners: Vec<String>,
}

/// Why there is no saturated design.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsaturable {
    Continuous(String),
    MoreCellsThan(usize),
}

/// What an odds ratio compares, or why it has no value.
#[derive(Clone, Debug, PartialEq)]
pub struct OddsNote {
    pub model: Qualifier,
    pub remarks: Vec<Remark>,
}

impl OddsNote {
    /// Nothing when there is nothing to say.
    pub(crate) fn new(model: Qualifier, remarks: Vec<Remark>) -> Option<Self> {
        (model != Qualifier::default() || !remarks.is_empty()).then_some(Self { model, remarks })
    }
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Remark {
    AgainstCell(String),
    /// `to` against `from`; the variable is named where two are compared.
    Span { variable: Option<String>, from: f64, to: f64 },
    /// The ratio is true only where interacting inputs have these values, such as `arm=0`.
    HeldAt(Vec<String>),
    RatioOfRatios,
    /// The input is never recorded where this variable is missing.
    NotRecorded(String),
    NotFitted,
    NoRows,
    NoInformation,
    NeverMissing,
    Infinite,
    BothSidesCertain,
    TooLarge,
}
