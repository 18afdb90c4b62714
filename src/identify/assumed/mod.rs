//! A variable that censors itself, and the shadows and instruments that can show how strongly.
//!
//! A *shadow* tells of the variable and has no bearing of its own on whether that is missing (Miao and
//! Tchetgen Tchetgen, Biometrika 103, 2016). An *instrument* bears on whether it is missing and tells
//! nothing of it (Sun and others, Statistica Sinica 28, 2018). Either gives an answer once the variable
//! is assumed to add γ times its value to its own log odds of being missing, so the verdict stays as it is.

mod openings;
mod setting;

use self::setting::Setting;
use super::asked::QueryNodes;
use super::view::GraphView;
use super::{AssumedRoute, Identification, Inquiry};
use crate::graph::{Admg, NodeId, NodeSet};
use crate::notice::Witnesses;

/// Gives each verdict that is not identified its shadows or instruments; and a question that has none, the
/// edits that would make one.
pub(super) fn offer(Inquiry { graph, query, monotone }: Inquiry, found: &mut Identification) {
    if graph.is_icin() || found.target_law.verdict.is_identified() {
        return;
    }
    let (view, projection) = (&GraphView::new(graph, monotone), &graph.projection());
    let route = |asked: &QueryNodes| find(asked, projection, view.graph.is_recorded());
    let whole = QueryNodes::joint(view, view.variables(), NodeSet::EMPTY);
    found.target_witnesses = route(&whole).map(|it| it.witnesses);
    let asked = query.and_then(|query| QueryNodes::new(view, query).ok());
    let answer = found.estimand.as_mut();
    let answer = answer.filter(|it| !it.verdict.is_identified() && it.confounding().is_none());
    if let Some((asked, answer)) = asked.zip(answer) {
        answer.with_assumption = route(&asked);
        if answer.with_assumption.is_none() {
            answer.openings = openings::find(&asked);
        }
    }
}

fn find(asked: &QueryNodes, projection: &Admg, is_recorded: bool) -> Option<AssumedRoute> {
    let view = asked.view;
    route(asked, Setting::of(asked, projection, is_recorded)?).or_else(|| {
        // Whether a shadow is recorded may depend on the variable where that is, so it joins the causes.
        let is_idle = |&it: &NodeId| is_recorded && !projection.children(it).meets(view.indicators);
        (view.partial - asked.all).iter().filter(is_idle).find_map(|shadow| {
            route(
                asked,
                Setting::of_recorded(asked, projection, view.indicators_of(NodeSet::of(shadow)))?,
            )
        })
    })
}

fn route(asked: &QueryNodes, setting: Setting) -> Option<AssumedRoute> {
    let view = asked.view;
    let instruments = [view.observed, view.variables()]
        .into_iter()
        .map(|allowed| instruments(asked, &setting, allowed))
        .find(|found| !found.nodes.is_empty())
        .unwrap_or_default();
    let mut held = setting.held | ((instruments.nodes | instruments.given) & view.partial);
    let mut shadows = shadows(asked, &setting, view.observed | held);
    // Each shadow with gaps costs rows, so one stands in only where there is nothing else.
    if (shadows | instruments.nodes).is_empty() {
        let with_gaps = self::shadows(asked, &setting, view.partial);
        shadows = NodeSet::of(nearest_first(&setting, with_gaps).next()?);
        held |= shadows;
    }
    let names = |nodes| view.graph.names(nodes);
    let pair = |variable| Some((variable, view.graph.indicator_of(variable)?));
    let name = |node| view.graph.name(node).to_owned();
    let absences = view.variables_of(setting.as_recorded).iter().filter_map(pair);
    Some(AssumedRoute {
        witnesses: Witnesses {
            variable: name(setting.variable),
            shadows: nearest_first(&setting, shadows).map(name).collect(),
            instruments: names(instruments.nodes),
            separators: names(instruments.given),
        },
        as_recorded: names(setting.as_recorded & view.partial),
        absences: absences.map(|(variable, indicator)| (name(variable), name(indicator))).collect(),
        held: names(held),
        bounding: bounding(asked, &setting, instruments.nodes).map(names),
        mechanism: setting.mechanism,
    })
}

/// Those next to the variable come first, since they are likely to tell most of it.
fn nearest_first(setting: &Setting, nodes: NodeSet) -> impl Iterator<Item = NodeId> {
    let near = setting.graph.neighbours(setting.variable);
    (nodes & near).iter().chain((nodes - near).iter())
}

/// Those of `among`, less any that tells of the variable only through the others.
fn shadows(asked: &QueryNodes, setting: &Setting, among: NodeSet) -> NodeSet {
    let (own, given) = (NodeSet::of(setting.variable), setting.causes);
    let outside = (among - given - own).iter();
    let mut kept: NodeSet = outside.filter(|&it| setting.ignores(asked, NodeSet::of(it))).collect();
    for shadow in kept.iter() {
        let one = NodeSet::of(shadow);
        if setting.graph.connecting_walk(one, own, given | (kept - one)).is_none() {
            kept -= one;
        }
    }
    kept
}

#[derive(Clone, Copy, Default)]
struct Instruments {
    nodes: NodeSet,
    /// What separates them from the variable.
    given: NodeSet,
}

/// As many as one set of `allowed` variables separates from the variable, in the rows that find γ.
fn instruments(asked: &QueryNodes, setting: &Setting, allowed: NodeSet) -> Instruments {
    let (view, own) = (asked.view, NodeSet::of(setting.variable));
    // To take a predictor or a group for an instrument would be to assume the answer.
    let unrelated =
        setting.causes - setting.graph.neighbours(setting.variable) - asked.given - asked.within;
    (unrelated & allowed).iter().fold(Instruments::default(), |found, next| {
        let nodes = found.nodes | NodeSet::of(next);
        let selected = (asked.within & view.observed) | view.indicators_of(setting.held | nodes);
        let given = (setting.graph.ancestors(nodes | own | selected) & allowed) - nodes - own;
        let selected = selected | view.indicators_of(given);
        let is_valid = setting.ignores(asked, nodes | given)
            && setting.graph.connecting_walk(nodes, own, given | selected).is_none();
        if is_valid { Instruments { nodes, given } } else { found }
    })
}

fn bounding(asked: &QueryNodes, setting: &Setting, instruments: NodeSet) -> Option<NodeSet> {
    let (observed, own) = (asked.view.observed, NodeSet::of(setting.variable));
    let given = (setting.graph.ancestors(instruments | asked.all) & observed) - instruments;
    let is_about_it = asked.outcome == own && ((asked.all | instruments) - observed) == own;
    let is_valid = !instruments.is_empty()
        && is_about_it
        && setting.graph.connecting_walk(instruments, own, given).is_none();
    is_valid.then_some(given)
}
