//! Looking among the identified mechanisms for those with the lowest BIC.
//!
//! Without hidden causes, the full law is identified unless a variable and its own indicator
//! point to the same indicator. So a mechanism is a set of independent choices, one for each
//! fully observed variable and indicator and one for each pair of partly missing variables,
//! that together have no cycle.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::graph_fit::GraphFit;
use super::scope::ScoreScope;
use super::scorer::Scorer;
use crate::fit::random::{Purpose, Stream};
use crate::fit::thresholds::GOOD_FIT;
use crate::graph::{Edge, Graph, NodeId, NodeSet};
use crate::identify;
use crate::job::{Halt, Job};
use crate::notice::{ModelReason, Reason, require};
use crate::question::Frame;

/// How much a quick fit may overstate a BIC and the graph still be fitted properly.
const SCREENING_SLACK: f64 = 4.0;
const MOST_FINALISTS: usize = 40;
/// Candidates times the work of one E step, up to which all are fitted.
const EXHAUSTIVE_WORK: f64 = 3e8;
const MOST_ENUMERATED: f64 = 20_000.0;
const MOST_CHOICES: usize = 400;
const MOST_WALKED: usize = 24;

pub(crate) struct Space {
    /// What every candidate has: the edges between variables, and those that are required.
    base: Graph,
    /// For each choice, the edges of each of its options. The first option has none.
    choices: Vec<Vec<Vec<Edge>>>,
    /// Monotone data identify every candidate, although a graph alone would not.
    is_dropout: bool,
}

/// The option taken at each choice.
type Candidate = Vec<usize>;

#[derive(Default)]
pub(crate) struct Ranking {
    /// Lowest BIC first.
    pub ranked: Vec<(Graph, GraphFit)>,
    /// How many graphs were tried, and how many of those the data could not fit.
    pub tried: usize,
    pub unfitted: usize,
    /// Why the first of those could not.
    pub failure: Option<Reason>,
    /// Nothing when every candidate was tried.
    pub starts: Option<usize>,
    /// More graphs may fit well than `ranked` holds.
    pub is_cut_short: bool,
}

impl Space {
    /// `base` must have an identified full law.
    pub(crate) fn new(base: Graph, forbidden: &[Edge], frame: &Frame) -> Result<Self, Halt> {
        let is_missing = |&node: &NodeId| frame.has_gaps(base.name(node));
        let partial: NodeSet = base.partial().iter().filter(is_missing).collect();
        let pairs: Vec<(NodeId, NodeId)> =
            partial.iter().filter_map(|node| Some((node, base.indicator_of(node)?))).collect();
        let options = |sources: &[NodeId], to: NodeId| -> Vec<Vec<Edge>> {
            let edges = sources.iter().map(|&from| Edge::directed(from, to));
            let open = edges.filter(|edge| !forbidden.contains(edge) && !base.has_edge(*edge));
            std::iter::once(Vec::new()).chain(open.map(|edge| vec![edge])).collect()
        };
        let mut choices = Vec::new();
        for (place, &(variable, indicator)) in pairs.iter().enumerate() {
            choices.extend(
                (base.variables() - partial).iter().map(|from| options(&[from], indicator)),
            );
            for &(other, its_indicator) in &pairs[..place] {
                let there = options(&[variable, indicator], its_indicator);
                let back = options(&[other, its_indicator], indicator);
                choices.push(iproduct!(&there, &back).map(|(a, b)| [&a[..], b].concat()).collect());
            }
        }
        Self { base, choices: Vec::new(), is_dropout: false }.among(choices)
    }

    /// For monotone data, where `base` links each visit's indicator to the next. Any of `optional`
    /// may be added, and all lead from what is known of those still present.
    pub(crate) fn of_dropout(base: Graph, optional: &[Edge]) -> Result<Self, Halt> {
        let choices = optional.iter().map(|&edge| vec![Vec::new(), vec![edge]]).collect();
        Self { base, choices: Vec::new(), is_dropout: true }.among(choices)
    }

    fn among(mut self, mut choices: Vec<Vec<Vec<Edge>>>) -> Result<Self, Halt> {
        require!(choices.len() <= MOST_CHOICES, ModelReason::TooManyEdges);
        choices
            .iter_mut()
            .for_each(|options| options.retain(|edges| self.with(edges.iter().copied()).is_some()));
        self.choices = choices.into_iter().filter(|options| options.len() > 1).collect();
        Ok(self)
    }

    fn with(&self, edges: impl IntoIterator<Item = Edge>) -> Option<Graph> {
        let mut graph = self.base.clone();
        edges.into_iter().try_for_each(|edge| graph.add_edge(edge)).ok()?;
        (self.is_dropout || identify::mechanism(&graph).is_some()).then_some(graph)
    }

    fn graph(&self, candidate: &[usize]) -> Option<Graph> {
        let taken = self.choices.iter().zip(candidate).flat_map(|(options, &it)| &options[it]);
        self.with(taken.copied())
    }

    fn all(&self) -> Vec<Candidate> {
        self.choices.iter().map(|options| 0..options.len()).multi_cartesian_product().collect()
    }

    /// Takes the option that `pick` names at each choice, unless that makes the graph illegal.
    fn assemble(&self, mut pick: impl FnMut(&[Vec<Edge>]) -> usize) -> Candidate {
        let mut candidate = vec![0; self.choices.len()];
        for (place, options) in self.choices.iter().enumerate() {
            candidate[place] = pick(options);
            if self.graph(&candidate).is_none() {
                candidate[place] = 0;
            }
        }
        candidate
    }

    /// Each indicator depends on as many variables as it may.
    fn fullest(&self) -> Candidate {
        let from_variables = |edges: &Vec<Edge>| {
            edges.iter().filter(|edge| self.base.role(edge.from).is_variable()).count()
        };
        self.assemble(|options| {
            let latest_first = (0..options.len()).rev();
            latest_first.max_by_key(|&taken| from_variables(&options[taken])).unwrap_or(0)
        })
    }

    fn nearest(&self, drawn: &[Edge]) -> Candidate {
        self.assemble(|options| {
            let within = (0..options.len())
                .filter(|&taken| options[taken].iter().all(|edge| drawn.contains(edge)));
            within.max_by_key(|&taken| options[taken].len()).unwrap_or(0)
        })
    }

    /// The graph with the most arrows from variables, which costs most to fit.
    pub(crate) fn densest(&self) -> Graph {
        self.graph(&self.fullest()).unwrap_or_else(|| self.base.clone())
    }

    /// Whether a greedy search would fit too many graphs, unless each fit is a small table.
    pub(crate) fn is_large(&self) -> bool {
        self.choices.len() > MOST_WALKED
    }

    /// Ranks at least `wanted` graphs, if there are that many. A greedy search also starts from `drawn`.
    pub(crate) fn search(
        &self,
        scope: &ScoreScope,
        drawn: &[Edge],
        wanted: usize,
        seed: u64,
        job: &Job,
    ) -> Result<Ranking, Halt> {
        let scorer = Scorer::new(&self.base, scope, job)?;
        let fullest = self.fullest();
        let work = self.graph(&fullest).and_then(|graph| scorer.work(&graph).ok());
        let work = work.map_or_else(|| scorer.work(&self.base), Ok)?;
        let size: f64 = self.choices.iter().map(|options| options.len() as f64).product();
        let mut walk = Walk { space: self, scorer: &scorer, fits: BTreeMap::new(), job };
        let empty = vec![0; self.choices.len()];
        walk.screen(vec![empty.clone()], None, None)?;
        let mut starts = None;
        if size <= MOST_ENUMERATED && size * work <= EXHAUSTIVE_WORK {
            walk.screen(self.all(), Some(&empty), Some("Fitting every graph"))?;
        } else {
            let affordable =
                EXHAUSTIVE_WORK / work / self.choices.iter().map(Vec::len).sum::<usize>() as f64;
            let mut origins = vec![empty, fullest, self.nearest(drawn)];
            origins.extend((0..(affordable as usize).clamp(1, 12)).map(|index| {
                let mut stream = Stream::new(seed, Purpose::Search, index);
                self.assemble(|options| stream.below(options.len()))
            }));
            let count = origins.len();
            for (index, origin) in origins.into_iter().enumerate() {
                walk.descend(origin, index, count)?;
            }
            starts = Some(count);
        }
        walk.conclude(wanted, starts)
    }
}

struct Walk<'a> {
    space: &'a Space,
    scorer: &'a Scorer<'a>,
    fits: BTreeMap<Candidate, Result<GraphFit, Reason>>,
    job: &'a Job,
}

impl Walk<'_> {
    fn bic(&self, candidate: &Candidate) -> f64 {
        let fit = self.fits.get(candidate).and_then(|fit| fit.as_ref().ok());
        fit.map_or(f64::INFINITY, |fit| fit.bic)
    }

    /// Fits the legal candidates that are new, quickly, starting from the fit of `near`.
    fn screen(
        &mut self,
        candidates: Vec<Candidate>,
        near: Option<&Candidate>,
        stage: Option<&'static str>,
    ) -> Result<(), Halt> {
        let near = near.and_then(|near| self.fits.get(near)?.as_ref().ok());
        let (done, total, quiet) = (AtomicU64::new(0), candidates.len() as u64, self.job.quiet());
        let fit = |candidate: Candidate| {
            if let Some(stage) = stage {
                self.job.advance(stage, done.fetch_add(1, Ordering::Relaxed), total)?;
            }
            let Some(graph) =
                self.space.graph(&candidate).filter(|_| !self.fits.contains_key(&candidate))
            else {
                return Ok(None);
            };
            Ok(Some((candidate, Halt::split(self.scorer.screen(&graph, near, &quiet))?)))
        };
        let fits = candidates.into_par_iter().map(fit).collect::<Result<Vec<_>, Halt>>()?;
        self.fits.extend(fits.into_iter().flatten());
        Ok(())
    }

    /// Takes the best option at each choice in turn, until a whole round changes nothing.
    fn descend(&mut self, mut current: Candidate, start: usize, starts: usize) -> Result<(), Halt> {
        self.screen(vec![current.clone()], None, None)?;
        let (count, mut unchanged) = (self.space.choices.len(), 0);
        for place in (0..count).cycle() {
            if unchanged == count {
                break;
            }
            let done = start * count + unchanged;
            self.job.advance("Searching", done as u64, (starts * count) as u64)?;
            let taking = |taken| [&current[..place], &[taken], &current[place + 1..]].concat();
            let neighbours: Vec<Candidate> =
                (0..self.space.choices[place].len()).map(taking).collect();
            self.screen(neighbours.clone(), Some(&current), None)?;
            let best = neighbours.into_iter().min_by(|a, b| self.bic(a).total_cmp(&self.bic(b)));
            match best.filter(|best| self.bic(best) < self.bic(&current)) {
                Some(better) => (current, unchanged) = (better, 1),
                None => unchanged += 1,
            }
        }
        Ok(())
    }

    fn conclude(self, wanted: usize, starts: Option<usize>) -> Result<Ranking, Halt> {
        let mut screened: Vec<&Candidate> =
            self.fits.keys().filter(|candidate| self.bic(candidate).is_finite()).collect();
        screened.sort_by(|a, b| self.bic(a).total_cmp(&self.bic(b)));
        let lowest = screened.first().map_or(0.0, |best| self.bic(best));
        let within = |gap: f64| {
            screened.iter().take_while(|candidate| self.bic(candidate) <= lowest + gap).count()
        };
        let count =
            within(GOOD_FIT + SCREENING_SLACK).min(MOST_FINALISTS).max(wanted).min(screened.len());
        let (done, quiet) = (AtomicU64::new(0), self.job.quiet());
        let refit = |graph: Graph| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            self.job.advance("Fitting the best graphs", done, count as u64)?;
            Ok(Halt::split(self.scorer.fit(&graph, &quiet))?.map(|fit| (graph, fit)))
        };
        let finalists = screened[..count].par_iter().filter_map(|it| self.space.graph(it));
        let refitted = finalists.map(refit).collect::<Result<Vec<_>, Halt>>()?;
        let failures = self.fits.values().filter_map(|fit| fit.as_ref().err());
        let failure =
            failures.chain(refitted.iter().filter_map(|fit| fit.as_ref().err())).next().cloned();
        let mut ranked: Vec<(Graph, GraphFit)> = refitted.into_iter().flatten().collect();
        require!(!ranked.is_empty(), ModelReason::NoGraphFitted(failure.map(Box::new)));
        ranked.sort_by(|a, b| a.1.bic.total_cmp(&b.1.bic));
        let unfitted = self.fits.len() - screened.len() + count - ranked.len();
        let (tried, is_cut_short) = (self.fits.len(), within(GOOD_FIT) > count);
        Ok(Ranking { ranked, tried, unfitted, failure, starts, is_cut_short })
    }
}
