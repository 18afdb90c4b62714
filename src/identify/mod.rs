//! From a graph, and perhaps a question, to verdicts with their evidence and the routes to an
//! estimate. Nothing here sees data.
//!
//! Under the true-values reading, the full-law verdict is sound and complete (Nabi, Bhattacharya and Shpitser 2020). No complete
//! rule is known for the target law or for one question, so a search for two worlds follows the rules, and a few stay undetermined.

mod adjustment;
mod answer;
mod asked;
mod assumed;
mod class;
mod dropout;
mod effect;
mod formula;
mod full_law;
mod further;
mod notation;
mod peeling;
mod plan;
mod preview;
mod recorded;
mod reduction;
mod refutation;
mod removals;
mod roles;
mod route;
mod strata;
mod target_law;
mod verdict;
mod view;
mod witnessed;
mod worlds;

pub use adjustment::{Adjustment, CausalQuery, Confounder, Warrant};
pub(crate) use formula::IdentifyingFormula;
pub(crate) use peeling::{Peel, Peeling};
pub(crate) use preview::{LatentEffect, Preview, ToggleEffect};
pub(crate) use route::{
    Dropout, Family, Mechanism, Parents, PlanRule, Propensity, PropensityPlan, Route, Visit, bits,
    subsets,
};
pub(crate) use strata::Stratum;
pub use verdict::{
    Answer, Class, Classification, ColludingPath, CompleteCases, Disputed, FullLaw, Highlight,
    Identification, Inquiry, Query, Refutation, Repair, TargetLaw, Verdict,
};
pub(crate) use witnessed::{AssumedRoute, Opening};
pub(crate) use worlds::{Effort, Kind, Level, settle};
pub use worlds::{Worlds, two_worlds};

pub(crate) use crate::notice::{Contradiction, PathKind};

use crate::graph::{Admg, Graph};
use crate::job::Job;
use asked::QueryNodes;
use view::GraphView;

/// Every verdict on a graph. What the rules leave open goes to a search for two worlds, whose work has a
/// fixed limit: it takes under a millisecond as a rule, and about a second at most.
///
/// `monotone` names the partially observed variables in the order of dropout, when the data are
/// monotone. A query about a column that the graph lacks is undetermined.
///
/// ```
/// use lacuna::identify::{Query, Verdict, identify};
///
/// let graph = "x -> y; x -> R_y; R_x -> R_y".parse()?;
/// let found = identify(&graph, Some(&Query::new(&["y"], &[])), None);
/// assert_eq!(found.full_law.colluding_paths[0].label, "x -> R_y <- R_x");
/// assert_eq!(found.target_law.verdict, Verdict::Identified);
/// # Ok::<(), lacuna::graph::TextError>(())
/// ```
pub fn identify(
    graph: &Graph,
    query: Option<&Query>,
    monotone: Option<&[String]>,
) -> Identification {
    with_effort(Inquiry { graph, query, monotone }, Effort::Full)
}

/// [`identify`], with so much of its search for two worlds.
pub(crate) fn with_effort(inquiry: Inquiry, effort: Effort) -> Identification {
    let mut found = by_rules(inquiry.graph, inquiry.query, inquiry.monotone);
    assumed::offer(inquiry, &mut found);
    // Nobody holds this job, so it is never cancelled.
    let _ = settle(&mut found, inquiry, effort, &Job::default());
    found
}

/// [`identify`] without its searches for two worlds, shadows and instruments. It identifies just as much, and is always fast, but
/// leaves undetermined much that is not identified.
pub fn by_rules(
    graph: &Graph,
    query: Option<&Query>,
    monotone: Option<&[String]>,
) -> Identification {
    let view = GraphView::new(graph, monotone);
    let projection = graph.projection();
    let judge = if graph.is_recorded() { recorded::identify } else { of_true_values };
    let mut found = judge(&view, &projection, query);
    if let Some(query) = query
        && let Some(adjustment) = &query.adjustment
    {
        let of_outcome = || judge(&view, &projection, query.refutable().as_ref()).estimand;
        found.estimand =
            found.estimand.map(|joint| effect::combined(adjustment, joint, of_outcome));
    }
    found
}

/// What an effect is to be adjusted for, or why nothing will do. There is no verdict if one of its columns is
/// no variable of the graph. A [`Query`] that carries it gets one verdict on confounding and missing values.
///
/// ```
/// use lacuna::identify::{CausalQuery, adjustment};
///
/// let graph = "age -> {quit weight}; quit -> appetite -> weight".parse()?;
/// let (outcome, treatments) = ("weight".into(), vec!["quit".into()]);
/// let found = adjustment(&graph, &CausalQuery { outcome, treatments, ..Default::default() }, None);
/// assert_eq!(found.unwrap().all(), ["age"]);
/// # Ok::<(), lacuna::graph::TextError>(())
/// ```
pub fn adjustment(
    graph: &Graph,
    query: &CausalQuery,
    monotone: Option<&[String]>,
) -> Option<Adjustment> {
    let is_estimable = |joint: &Query| {
        by_rules(graph, Some(joint), monotone).estimand.is_some_and(|it| it.verdict.is_identified())
    };
    effect::adjustment(graph, query, is_estimable)
}

fn of_true_values(view: &GraphView, projection: &Admg, query: Option<&Query>) -> Identification {
    let full_law = full_law::judge(view, projection);
    let dropout = dropout::route(view, projection, view.partial);
    let class = class::classify(view, projection, dropout.is_some());
    let target_law = target_law::judge(view, projection, &full_law, dropout);
    let rules = |asked: &QueryNodes| asked.answer(projection, &full_law, &target_law);
    let estimand = query.map(|query| asked::judge(view, query, rules));
    let mut verdicts = estimand.iter().map(|answer| answer.verdict).chain([target_law.verdict]);
    let is_final = verdicts.all(|verdict| verdict != Verdict::Undetermined);
    Identification { full_law, target_law, target_witnesses: None, class, estimand, is_final }
}

/// The mechanism over every partially observed variable, if the full law is identified. Much
/// cheaper than [`identify`], for searches over many graphs.
pub(crate) fn mechanism(graph: &Graph) -> Option<Mechanism> {
    let (view, projection) = (GraphView::new(graph, None), graph.projection());
    if graph.is_recorded() {
        return recorded::mechanism(&view, &projection);
    }
    view.colluding(&projection).is_empty().then(|| view.mechanism(&projection))
}
