//! The identified mechanisms that fit the data best.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::comparison::{Comparison, averaged, exact_scope};
use super::presets::preset_on;
use super::{Pinned, SearchOptions, Study};
use crate::fit::thresholds::GOOD_FIT;
use crate::graph::{Edge, Graph, Preset, Reading};
use crate::identify;
use crate::job::{Halt, Job};
use crate::likelihood::{Ranking, ScoreScope, Space, stepwise};
use crate::notice::{ModelReason, Notice, StudyNotice, require};

/// Of the graphs that lack one of the weakest arrows of a stepwise proposal.
const MOST_NEIGHBOURS: usize = 3;

#[derive(Clone, Debug)]
pub struct Search {
    /// Its models are named by their place, from 1, and each has a graph that a study can adopt.
    /// Its range also covers the graphs that fit well but are not listed.
    pub comparison: Comparison,
    pub tried: usize,
    /// The starting points of a greedy search; nothing when every candidate was tried.
    pub starts: Option<usize>,
    /// The data are monotone, so the candidates were the kinds of dropout.
    pub is_dropout: bool,
    /// The edges were too many to try in combination, so each indicator's were chosen separately.
    pub is_stepwise: bool,
}

/// Keeps the study's edges between variables, and chooses the edges into the indicators.
pub fn search(study: &Study, options: &SearchOptions, job: &Job) -> Result<Search> {
    options.check()?;
    let frame = study.prepare()?.frame;
    ensure!(
        frame.inputs().any(|input| input.column.missing() > 0),
        "no value of the graph's variables is missing, so there is no mechanism to search for"
    );
    let mut base = without_mechanism(&study.graph)?;
    let parse = |it: &String| base.parse_edge(it).with_context(|| format!("in the edge '{it}'"));
    let required: Vec<Edge> = options.require.iter().map(parse).try_collect()?;
    let forbidden: Vec<Edge> = options.forbid.iter().map(parse).try_collect()?;
    forbidden.iter().for_each(|&edge| _ = base.remove_edge(edge));
    let dropout = study.visits().and_then(|visits| DropoutEdges::new(&base, &visits));
    let dropout = dropout.filter(|edges| edges.allow(&base, &required, &forbidden));
    for edge in required {
        let label = base.edge_label(edge);
        ensure!(!forbidden.contains(&edge), "{label} is both required and forbidden");
        base.add_edge(edge).with_context(|| format!("{label} cannot be required"))?;
        ensure!(
            dropout.is_some() || identify::mechanism(&base).is_some(),
            "with {label} required, no graph has an identified full law"
        );
    }
    let same_edge = |edge: Edge| {
        let [from, to] = [edge.from, edge.to].map(|end| base.find(study.graph.name(end)));
        Some(Edge::new(from?, to?, edge.kind))
    };
    let drawn: Vec<Edge> = study.graph.edges().filter_map(same_edge).collect();
    let mut is_dropout = dropout.is_some();
    let space = match dropout {
        None => Space::new(base.clone(), &forbidden, &frame),
        Some(DropoutEdges { chain, mut causes }) => {
            let mut base = base.clone();
            base.set_reading(study.graph.reading())?;
            chain.into_iter().try_for_each(|edge| base.add_edge(edge))?;
            causes.retain(|&edge| !forbidden.contains(&edge) && !base.has_edge(edge));
            Space::of_dropout(base, &causes)
        }
    };
    let (mut scope, space) = (exact_scope(study)?, Halt::split(space)?.ok());
    let is_tabular = frame.inputs().all(|input| input.categories().is_some());
    let space = space.filter(|space| is_dropout || is_tabular || !space.is_large());
    let affords = |space: &Space| scope.affords([&space.densest()], job);
    let is_exact = space.as_ref().map(affords).transpose()?.unwrap_or(false);
    if !is_exact {
        scope = averaged(study, scope, job)?;
    }
    let space = space.filter(|_| is_exact || is_dropout);
    let is_stepwise = space.is_none();
    is_dropout &= !is_stepwise;
    let walked =
        space.map(|space| space.search(&scope, &drawn, options.top, study.options.seed, job));
    let unwalked = Ranking { starts: Some(1), ..Ranking::default() };
    let mut found = walked.transpose()?.unwrap_or(unwalked);
    if !is_dropout {
        add_proposals(&mut found, &base, &forbidden, &scope, job)?;
    }
    let failure = found.failure.map(Box::new);
    require!(!found.ranked.is_empty(), ModelReason::NoGraphFitted(failure));
    let lowest = found.ranked[0].1.bic;
    let good = found.ranked.iter().filter(|(_, fit)| fit.bic <= lowest + GOOD_FIT);
    let count = good.count().max(options.top);
    let numbered = (1..=count).zip(found.ranked);
    let scored =
        numbered.map(|(place, (graph, fit))| (Pinned { name: place.to_string(), graph }, Ok(fit)));
    let mut comparison = Comparison::of(study, scored.collect(), scope, job)?;
    comparison.keep(options.top);
    // A test of two graphs that were picked for their fit is no longer chi-squared.
    comparison.tests.clear();
    let unfitted = failure.map(|first| StudyNotice::Unfitted { graphs: found.unfitted, first });
    let many = found.is_cut_short.then_some(StudyNotice::ManyFit { listed: count });
    comparison.warnings.extend(unfitted.into_iter().chain(many).map(Notice::from));
    Ok(Search { comparison, tried: found.tried, starts: found.starts, is_dropout, is_stepwise })
}

/// Ranks the best mechanism under the recorded reading with the others. If none has been tried yet, so
/// it does a few under the true-values reading.
fn add_proposals(
    found: &mut Ranking,
    base: &Graph,
    forbidden: &[Edge],
    scope: &ScoreScope,
    job: &Job,
) -> Result<(), Halt> {
    let mut graphs = Vec::from_iter(stepwise::recorded(base, forbidden, scope, job)?);
    let best = found.ranked.first().map(|(_, fit)| fit.bic);
    if best.is_none() {
        let (graph, arrows) = stepwise::true_values(base, forbidden, scope, job)?;
        for &weak in arrows.iter().rev().take(MOST_NEIGHBOURS) {
            let mut without = graph.clone();
            without.remove_edge(weak);
            graphs.push(without);
        }
        graphs.push(graph);
        graphs.extend((!arrows.is_empty()).then(|| base.clone()));
    }
    for (place, graph) in graphs.iter().enumerate() {
        job.advance("Fitting the best graphs", place as u64, graphs.len() as u64)?;
        match Halt::split(scope.fit(graph, job))? {
            // Where the readings agree it is one of the graphs that have been ranked already.
            Ok(fit) if best.is_some_and(|best| fit.bic > best - 1.0) => continue,
            Ok(fit) => found.ranked.push((graph.clone(), fit)),
            Err(reason) => (found.unfitted, found.failure) = (found.unfitted + 1, Some(reason)),
        }
        found.tried += 1;
    }
    found.ranked.sort_by(|a, b| a.1.bic.total_cmp(&b.1.bic));
    Ok(())
}

/// The edges into the indicators that the `dropout` preset draws. On monotone data, a graph outside
/// these can fit well by running backwards in time, and then gives a biased answer.
struct DropoutEdges {
    /// From each visit's indicator to the next.
    chain: Vec<Edge>,
    causes: Vec<Edge>,
}

impl DropoutEdges {
    fn new(graph: &Graph, visits: &[String]) -> Option<Self> {
        let mut edges = Self { chain: Vec::new(), causes: Vec::new() };
        let (mut known, mut previous) = (graph.observed(), None);
        for name in visits {
            let visit = graph.find(name)?;
            let indicator = graph.indicator_of(visit)?;
            let into = |from| Edge::directed(from, indicator);
            edges.causes.extend(known.iter().map(into));
            edges.chain.extend(previous.replace(indicator).map(into));
            known.insert(visit);
        }
        Some(edges)
    }

    fn allow(&self, graph: &Graph, required: &[Edge], forbidden: &[Edge]) -> bool {
        let fits = |edge: &Edge| {
            !is_mechanism(graph, edge) || self.chain.contains(edge) || self.causes.contains(edge)
        };
        required.iter().all(fits) && !self.chain.iter().any(|edge| forbidden.contains(edge))
    }
}

fn is_mechanism(graph: &Graph, edge: &Edge) -> bool {
    graph.role(edge.from).is_indicator() || graph.role(edge.to).is_indicator()
}

fn without_mechanism(graph: &Graph) -> Result<Graph> {
    let mut base = if graph.is_icin() { preset_on(graph, Preset::Mcar)? } else { graph.clone() };
    base.set_reading(Reading::TrueValues)?;
    let mechanism = graph.edges().filter(|edge| is_mechanism(graph, edge));
    mechanism.for_each(|edge| _ = base.remove_edge(edge));
    while let Some(idle) =
        base.latents().iter().find(|&latent| base.drawn().children(latent).is_empty())
    {
        base.remove_node(idle);
    }
    Ok(base)
}
