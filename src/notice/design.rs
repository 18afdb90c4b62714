//! Facts about how rows were sampled and laid out: weights, strata, clusters, subjects and visits.

use super::Location;

/// A column that looks as if it describes the rows, and is no variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspicion {
    pub column: String,
    pub likely: Likely,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Likely {
    /// People or clusters. `value` is the first that repeats, on these `rows`, and `visit` is a column
    /// that would tell each group's rows apart.
    Groups {
        groups: usize,
        value: String,
        rows: [Location; 2],
        visit: Option<String>,
    },
    Strata,
    Weights,
    Counts,
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum DesignReason {
    /// Columns that wait for a role.
    Unsettled(Vec<Suspicion>),
    OneCluster(String),
    /// A stratum with one cluster, or with one person if there is no column of clusters.
    LonelyStratum { strata: String, level: String, first: Location, cluster: Option<String>, others: usize },
    /// Each is a column with its value, as in `id=7`.
    TwoRowsForOneVisit { subject: String, visit: String, rows: [Location; 2] },
    UnorderedVisits { column: String, labels: Vec<String> },
    /// One of the two columns of a long file is named, and not the other.
    HalfOfLong { has_subject: bool },
    /// A long file's column, which is now these. With none, it is the one that named the visits.
    SpreadOverVisits { column: String, columns: Vec<String> },
    /// Dropout was asked for, among these partly missing variables.
    NoOrderInTime(Vec<String>),
    AskedButIgnored(String),
}
