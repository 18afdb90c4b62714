//! Two worlds: laws that obey a graph, give one observed law, and differ in the answer.
//!
//! A law of a part of the graph is a law of the whole, with the other edges idle. So [`search`] looks
//! for a small part that no rule identifies, [`rank`] proves in exact arithmetic that it holds two such
//! laws, and [`apart`] finds a pair that is far enough apart to show. A search that fails proves nothing.

mod aim;
mod apart;
mod model;
mod network;
mod pair;
mod rank;
mod search;
mod shapes;
mod work;

pub(crate) use network::{Kind, Level};
pub use pair::Worlds;

use super::asked::QueryNodes;
use super::view::{GraphView, ends_of};
use super::{
    Adjustment, Answer, Disputed, Highlight, Identification, Inquiry, Refutation, Verdict,
    target_law,
};
use crate::graph::{Edge, EdgeKind, Graph, NodeSet};
use crate::job::{Cancelled, Job};
use crate::notice::{Explanation, RefutationKind};
use aim::Aim;
use search::Search;
use work::Work;

/// What the search for one verdict may spend, in the steps of a [`Budget`](super::view::Budget).
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// Little enough for a key press. What it finds is what [`Effort::Full`] finds.
    Brief = 60_000,
    Full = 15_000_000,
}

/// What may be spent on finding another core, whose worlds need only two levels and so are easier to read.
const PLAINER_STEPS: usize = 1_500_000;

/// Turns what is undetermined into "not identified", where a rank test shows it.
pub(crate) fn settle(
    found: &mut Identification,
    Inquiry { graph, query, monotone }: Inquiry,
    effort: Effort,
    job: &Job,
) -> Result<(), Cancelled> {
    if found.is_final {
        return Ok(());
    }
    let view = &GraphView::new(graph, monotone);
    let mut is_final = true;
    // The outer option is empty when a greater effort may yet find one.
    let mut core_of = |aim: &Aim| {
        let work = &Work::new(effort as usize, job);
        let mut proof = Search::new(aim, work).run();
        let mut is_cut_short = proof.is_none() && effort == Effort::Brief && work.is_spent();
        if proof.as_ref().is_some_and(|proof| !proof.model.shape.is_binary()) {
            let work = &Work::new(PLAINER_STEPS.min(effort as usize), job);
            let plainer = Search::new(aim, work).binary();
            is_cut_short = plainer.is_none() && effort == Effort::Brief && work.is_spent();
            proof = plainer.or(proof);
        }
        is_final &= !is_cut_short;
        (!is_cut_short).then(|| proof.map(|proof| proof.edges))
    };
    let asked = query.and_then(|query| QueryNodes::new(view, &query.refutable()?).ok());
    if let Some((asked, answer)) = asked.zip(found.estimand.as_mut())
        && answer.verdict == Verdict::Undetermined
        && let Some(Some(core)) = core_of(&Aim::Question(&asked))
        && let subject = answer.adjustment.as_ref().map_or(asked.subject(), Adjustment::subject)
        // Where no edge leaves a treatment, each arm has the outcome's own mean.
        && !core.iter().any(|edge| subject.treatments.iter().any(|it| is_tail(graph, *edge, it)))
    {
        let refutation = refutation(view, core);
        answer.why = Explanation::Inestimable { subject, grounds: refutation.grounds() };
        (answer.verdict, answer.refutation) = (Verdict::NotIdentified, Some(refutation));
    }
    if found.target_law.verdict == Verdict::Undetermined
        && let Some(core) = core_of(&Aim::TargetLaw(view))
    {
        // Worlds that differ in the answer differ in the target law.
        let of_question = || found.estimand.as_ref()?.refutation.clone();
        let refutation = core.map(|core| refutation(view, core)).or_else(of_question);
        found.target_law = target_law::refuted(view, refutation);
    }
    job.check()?;
    found.is_final = is_final;
    Ok(())
}

fn is_tail(graph: &Graph, edge: Edge, name: &str) -> bool {
    edge.kind == EdgeKind::Directed && graph.name(edge.from) == name
}

fn refutation(view: &GraphView, core: Vec<Edge>) -> Refutation {
    Refutation {
        structure: RefutationKind::TwoWorlds,
        variables: view.graph.names(view.variables_of(ends_of(&core))),
        labels: core.iter().map(|&edge| view.graph.edge_label(edge)).collect(),
        highlight: Highlight::of(core),
    }
}

/// Two worlds that show why a verdict of `found` is "not identified". `found` is what
/// [`identify`](super::identify) gave for the same inquiry.
///
/// There are none for any other verdict, or if the smallest found would be too large to compute.
///
/// ```
/// use lacuna::identify::{Disputed, Inquiry, Query, identify, two_worlds};
///
/// let (graph, query) = ("y -> R_y".parse()?, Query::new(&["y"], &[]));
/// let found = identify(&graph, Some(&query), None);
/// let inquiry = Inquiry { graph: &graph, query: Some(&query), monotone: None };
/// let worlds = two_worlds(&found, inquiry, Disputed::Question, &Default::default())?;
/// assert!(worlds.is_some_and(|worlds| worlds.answers[1] - worlds.answers[0] > 0.1));
/// # anyhow::Ok(())
/// ```
pub fn two_worlds(
    found: &Identification,
    Inquiry { graph, query, monotone }: Inquiry,
    disputed: Disputed,
    job: &Job,
) -> Result<Option<Worlds>, Cancelled> {
    let cores = cores(found, disputed);
    let among = |monotone: Option<&[String]>| {
        let view = &GraphView::new(graph, monotone);
        let asked = query.and_then(|query| QueryNodes::new(view, &query.refutable()?).ok());
        let aim = match disputed {
            Disputed::Question => Aim::Question(asked.as_ref()?),
            Disputed::TargetLaw => Aim::TargetLaw(view),
            Disputed::FullLaw => Aim::FullLaw(view),
        };
        let work = &Work::new(Effort::Full as usize, job);
        let search = Search::new(&aim, work);
        let widened = cores.first().zip(asked.as_ref().filter(|_| disputed == Disputed::Question));
        let widened = widened.and_then(|(core, asked)| with_predictor(&core.edges, asked));
        let mut parts = widened.iter().chain(cores.iter().map(|core| &core.edges));
        let proof = search.with_fewer_levels(parts.find_map(|edges| search.prove_on(edges))?);
        let chances = apart::find(&proof, &Work::new(Effort::Full as usize, job))?;
        Some(Worlds::new(graph, disputed, proof, &chances))
    };
    // The verdict on the full law is about the graph alone, so its worlds may need people who return.
    let worlds = among(monotone).or_else(|| {
        monotone.filter(|visits| visits.len() > 1)?;
        Some(among(None)?.with_returns())
    });
    job.check().map(|()| worlds)
}

/// `core` with a group or predictor tied to the outcome, and to the core's indicators where it is drawn so.
/// Without that tie the worlds would agree that its effect is zero.
fn with_predictor(core: &[Edge], asked: &QueryNodes) -> Option<Vec<Edge>> {
    let (drawn, indicators) = (asked.view.graph.drawn(), ends_of(core) & asked.view.indicators);
    asked.given.iter().find_map(|predictor| {
        let own = NodeSet::of(predictor);
        let walk = drawn.connecting_walk(own, asked.outcome, asked.given - own)?;
        let arrows = (drawn.children(predictor) & indicators).iter();
        let arrows = arrows.map(|indicator| Edge::directed(predictor, indicator));
        Some(core.iter().copied().chain(walk).chain(arrows).collect())
    })
}

/// The parts of the graph that a verdict blames, best first. None unless it is "not identified".
fn cores(found: &Identification, disputed: Disputed) -> Vec<&Highlight> {
    fn of_answer(answer: &Answer) -> Option<&Highlight> {
        let path = answer.obstacle.as_ref().map(|path| &path.highlight);
        let core = answer.refutation.as_ref().map(|it| &it.highlight).or(path);
        core.filter(|_| answer.has_worlds())
    }
    match disputed {
        Disputed::Question => found.estimand.iter().filter_map(of_answer).collect(),
        Disputed::TargetLaw => found.target_law.refutation.iter().map(|it| &it.highlight).collect(),
        Disputed::FullLaw => {
            let paths = found.full_law.colluding_paths.iter();
            let mut paths = Vec::from_iter(paths.map(|path| &path.highlight));
            paths.sort_by_key(|path| path.edges.len());
            paths
        }
    }
}
