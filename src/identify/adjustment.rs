//! A causal question, and what it is to be adjusted for.

use crate::graph::Edge;
use crate::notice::{Confounding, QuerySubject};

/// The effect of `treatments` on `outcome`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CausalQuery {
    pub outcome: String,
    /// In order of time, unless the graph's arrows say otherwise.
    pub treatments: Vec<String>,
    /// The user's own confounders. Without them the graph gives a set.
    pub named: Option<Vec<Confounder>>,
    /// Columns that narrow the population. That can open a path, and closes none.
    pub within: Vec<String>,
    /// Those of `within` that have one value in the population, and so close paths as a confounder does.
    pub fixed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Confounder {
    pub name: String,
    /// The treatments that it is known to be measured after.
    pub after: Vec<String>,
}

/// Who says that the confounders are enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warrant {
    /// The graph gives them.
    Graph,
    /// The user names them, and the graph is asked.
    Checked,
    /// The user's word alone, since the graph's arrows are not causal.
    Unchecked,
}

/// The verdict on confounding, which takes no account of whether values are missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Adjustment {
    /// With its treatments in their final order.
    pub query: CausalQuery,
    /// For each treatment, all of the set before it and perhaps more. They are empty if there is a `fault`.
    pub confounders: Vec<Vec<String>>,
    pub warrant: Warrant,
    pub fault: Option<Confounding>,
    /// The drawn edges of the path that `fault` names.
    pub path: Vec<Edge>,
    /// Each edge of `path` whose removal alone ends the fault, and the same as graph text.
    pub removals: Vec<(Edge, String)>,
}

impl Adjustment {
    /// All that any treatment is adjusted for.
    pub fn all(&self) -> &[String] {
        self.confounders.last().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn subject(&self) -> QuerySubject {
        let CausalQuery { outcome, treatments, .. } = self.query.clone();
        QuerySubject { outcome: vec![outcome], given: Vec::new(), treatments }
    }
}
