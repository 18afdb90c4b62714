//! How well a graph fits: the maximum of the observed-data likelihood of variables and indicators.
//!
//! Unlike the model behind the estimates, this one has exactly the graph's edges.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Mutex;

use super::graph_fit::{GraphFit, NodeFit};
use super::recorded::{PatternScore, PatternScorer};
use super::scope::ScoreScope;
use crate::fit::thresholds::LEAST_TESTED_ROWS;
use crate::fit::{chi_squared_p, largest_size};
use crate::graph::Graph;
use crate::job::{Halt, Job, locked};
use crate::likelihood::em::{Fineness, Summit, Surface};
use crate::likelihood::model::{
    CodedSample, Extras, IndicatorModel, Network, NodeFactor, NodeLaw, Structure, TableUse, Terms,
    checked, of_node, of_patterns, of_response,
};
use crate::likelihood::target::Integrand;
use crate::notice::{ModelReason, require};

/// A standardised log odds this large stands for a chance of zero or one.
const BOUNDARY: f64 = 12.0;
/// Multiplications in one exact E step, beyond which a fit takes many seconds.
const MOST_EXACT_WORK: f64 = 1.5e8;
/// With more partly missing variables than this, a fit takes some thirty times as many steps.
const FEW_PARTIAL: usize = 4;

/// A node, the visit before it, and its parents.
type FactorKey = (usize, Option<usize>, Vec<usize>);

/// Scores graphs that share their variables and the edges between those.
pub(crate) struct Scorer<'a> {
    sample: CodedSample<'a>,
    scope: &'a ScoreScope,
    /// For each node, the further terms that it has whenever their variables are its parents.
    extras: Vec<Extras>,
    /// Thorough fits of factors that share no missing value with the rest. Many graphs share a part.
    parts: Mutex<HashMap<Vec<FactorKey>, Summit>>,
}

impl<'a> Scorer<'a> {
    pub(crate) fn new(graph: &Graph, scope: &'a ScoreScope, job: &Job) -> Result<Self, Halt> {
        let frame = &scope.frame;
        require!(frame.sampling().is_simple(), ModelReason::ScoreWithDesign);
        let sample = CodedSample::new(frame, &Structure::of(graph).variables, &[])?;
        let sample =
            if graph.is_recorded() { sample } else { sample.with_draws(scope.copies())? };
        let variables: Vec<usize> = (0..sample.variables.len()).collect();
        let mut extras = vec![Extras::default(); sample.record_width()];
        for variable in sample.partial().into_iter().filter(|_| scope.adds_terms) {
            let nodes = [variable, sample.indicator_node(variable)];
            for &node in &nodes[usize::from(!scope.is_exact())..] {
                extras[node] = Extras::found(&sample, node, &variables, job)?;
            }
        }
        Ok(Self { sample, scope, extras, parts: Mutex::default() })
    }

    /// From several starts, with the finest integration.
    pub(crate) fn fit(&self, graph: &Graph, job: &Job) -> Result<GraphFit, Halt> {
        let fit = self.score(graph, |network| self.thorough(network, job), job)?;
        Ok(GraphFit { pattern_bic: self.pattern_bic(&Structure::of(graph), job)?, ..fit })
    }

    /// Nothing unless the graph is read as recorded and the data are not monotone.
    fn recorded(
        &self,
        structure: &Structure,
        causes: impl Fn(usize) -> Vec<usize>,
        job: &Job,
    ) -> Result<Option<PatternScore>, Halt> {
        let (sample, is_truncated) = (&self.sample, self.scope.is_truncated);
        let patterns = PatternScorer {
            sample,
            causes: (0..sample.variables.len()).map(causes).collect(),
            chooses_all: false,
            extras: &self.extras,
            is_truncated,
        };
        (structure.is_recorded && !sample.is_monotone()).then(|| patterns.score(job)).transpose()
    }

    fn pattern_bic(&self, structure: &Structure, job: &Job) -> Result<f64, Halt> {
        let sample = &self.sample;
        if let Some(score) = self.recorded(structure, |_| Vec::new(), job)? {
            return Ok(sample.bic(score.log_likelihood, score.parameters));
        } else if structure.is_icin {
            let people = sample.patterns.iter().map(|pattern| pattern.people);
            let each = people.map(|people| people * (people / sample.people()).ln());
            return Ok(sample.bic(each.sum(), sample.patterns.len() - 1));
        }
        let bare = |mut response: IndicatorModel| {
            response.parents.retain(|&parent| parent >= sample.variables.len());
            of_response(sample, &response, &Extras::default(), TableUse::Always)
        };
        let network = self.tied(structure.responses(sample)?.into_iter().map(bare).collect())?;
        Ok(sample.bic(self.thorough(&network, job)?.log_likelihood, network.width()))
    }

    /// One network, which under truncation must hold every indicator's factor.
    fn tied(&self, factors: Vec<NodeFactor>) -> Result<Network, Halt> {
        let mut network = checked(Network::new(factors))?;
        let indicators = self.sample.indicator_node(0)..self.sample.pattern_node();
        let is_indicator = |&place: &usize| {
            self.scope.is_truncated && indicators.contains(&network.factors[place].node)
        };
        network.truncated = (0..network.factors.len()).filter(is_indicator).collect();
        Ok(network)
    }

    /// From one start, taken from `near` where it has the same node, and only as closely as ranking needs.
    pub(crate) fn screen(
        &self,
        graph: &Graph,
        near: Option<&GraphFit>,
        job: &Job,
    ) -> Result<GraphFit, Halt> {
        let quick = |network: &Network| {
            // Every ignorable mechanism has this same part.
            if network.factors.iter().all(|factor| factor.node < self.sample.variables.len()) {
                return self.thorough(network, job);
            }
            let start = |factor: &NodeFactor| {
                let own = self.node_fit(factor, &[]);
                let same = near.into_iter().flat_map(|fit| &fit.nodes).find(|node| {
                    node.name == own.name
                        && node.parents == own.parents
                        && node.theta.len() == factor.width
                });
                same.map_or(vec![0.0; factor.width], |node| {
                    node.theta.iter().map(|value| value.clamp(-5.0, 5.0)).collect()
                })
            };
            let surface =
                Surface::new(&self.sample, network, Integrand::Polynomial, Fineness::Rough)?;
            let summit = surface.climb(network.factors.iter().flat_map(start).collect(), job)?;
            if summit.converged {
                surface.accept(summit)
            } else {
                Ok(surface.maximise(job)?.summit)
            }
        };
        self.score(graph, quick, job)
    }

    /// Roughly the multiplications in one E step of [`Scorer::screen`].
    pub(crate) fn work(&self, graph: &Graph) -> Result<f64, Halt> {
        let (joint, _) = self.factors(&Structure::of(graph))?;
        Ok(Surface::new(&self.sample, &joint, Integrand::Polynomial, Fineness::Rough)?.work())
    }

    /// The same for [`Scorer::fit`], where the scope is exact. It is infinite past the limit on parameters.
    pub(crate) fn exact_work(&self, graph: &Graph) -> Result<f64, Halt> {
        let structure = Structure::of(graph);
        structure.responses(&self.sample)?;
        if structure.is_icin {
            of_patterns(&self.sample, TableUse::Never)?;
        }
        let work = |(joint, _): (Network, _)| {
            Surface::unchecked(&self.sample, &joint, Integrand::Polynomial, Fineness::Fine).work()
        };
        Ok(self.factors(&structure).map_or(f64::INFINITY, work))
    }

    fn thorough(&self, network: &Network, job: &Job) -> Result<Summit, Halt> {
        let key = |factor: &NodeFactor| (factor.node, factor.previous, factor.parents());
        let key: Vec<FactorKey> = network.factors.iter().map(key).collect();

        if let Some(part) = locked(&self.parts).get(&key) {
            return Ok(part.clone());
        }
        let surface =
            |fineness| Surface::new(&self.sample, network, Integrand::Polynomial, fineness);
        let fine = surface(Fineness::Fine)?;
        let summit = if !self.scope.is_exact() {
            let rough = surface(Fineness::Rough)?;
            rough.accept(rough.climb(vec![0.0; network.width()], job)?)?
        } else if fine.is_exact() {
            fine.maximise(job)?.summit
        } else {
            let near = surface(Fineness::Rough)?.maximise(job)?.summit.theta;
            let nearer = surface(Fineness::Coarse)?.climb(near, job)?.theta;
            fine.accept(fine.climb(nearer, job)?)?
        };
        locked(&self.parts).insert(key, summit.clone());
        Ok(summit)
    }

    /// The factors that missing values tie together, and those that stand alone.
    fn factors(&self, structure: &Structure) -> Result<(Network, Vec<Network>), Halt> {
        let sample = &self.sample;
        let is_partial = |&variable: &usize| sample.variables[variable].is_partial();
        let mut factors = Vec::new();
        for variable in (0..sample.variables.len()).filter(|_| self.scope.is_exact()) {
            let parents = structure.parents(variable);
            let is_tied = is_partial(&variable) || parents.iter().any(is_partial);
            let extras = self.extras[variable].among(parents);
            factors.push((of_node(sample, variable, parents, &extras, TableUse::Always), is_tied));
        }
        for response in structure.responses(sample)? {
            let is_tied = !response.unseen.is_empty() || self.scope.is_truncated;
            let extras = self.extras[response.node].among(&response.parents);
            factors.push((of_response(sample, &response, &extras, TableUse::Always), is_tied));
        }
        if structure.is_icin {
            factors.push((of_patterns(sample, TableUse::Always)?, true));
        }
        let (joint, alone): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|(_, is_tied)| *is_tied);
        let alone = alone.into_iter().map(|(factor, _)| checked(Network::new(vec![factor])));
        let joint = self.tied(joint.into_iter().map(|(factor, _)| factor).collect())?;
        Ok((joint, alone.collect::<Result<_, _>>()?))
    }

    fn node_fit(&self, factor: &NodeFactor, theta: &[f64]) -> NodeFit {
        NodeFit {
            name: self.sample.node_name(factor.node),
            parents: self.sample.names(&factor.parents()),
            previous: factor.previous.map(|node| self.sample.node_name(node)),
            is_table: factor.terms().into_iter().all(Terms::is_table),
            theta: theta.to_vec(),
        }
    }

    fn score(
        &self,
        graph: &Graph,
        fit_joint: impl Fn(&Network) -> Result<Summit, Halt>,
        job: &Job,
    ) -> Result<GraphFit, Halt> {
        let (structure, sample) = (Structure::of(graph), &self.sample);
        debug_assert!(
            structure.variables.iter().eq(sample.variables.iter().map(|variable| &variable.name))
        );
        let (joint, alone) = self.factors(&structure)?;
        let mut parts = vec![(fit_joint(&joint)?, joint)];
        for network in alone {
            parts.push((self.thorough(&network, job)?, network));
        }
        let recorded = self.recorded(&structure, |variable| structure.causes(variable), job)?;
        let is_untestable = recorded.is_some() || !self.scope.is_exact() && parts[0].1.width() > 0;
        let PatternScore { mut log_likelihood, mut parameters, .. } = recorded.unwrap_or_default();
        let scored = (0..sample.variables.len()).filter(|_| self.scope.is_exact());
        log_likelihood += scored.map(|variable| sample.log_jacobian(variable)).sum::<f64>();
        let (mut nodes, mut boundary) = (Vec::new(), Vec::new());
        for (part, network) in &parts {
            log_likelihood += part.log_likelihood;
            parameters += network.width();
            for (place, factor) in network.factors.iter().enumerate() {
                let node = self.node_fit(factor, &part.theta[network.span(place)]);
                if matches!(factor.law, NodeLaw::Classes { .. })
                    && largest_size(&node.theta) > BOUNDARY
                {
                    boundary.push(node.name.clone());
                }
                nodes.push(node);
            }
        }
        let saturated = self.saturated().filter(|_| self.scope.is_exact());
        let deviance = saturated.map(|(best, _)| (2.0 * (best - log_likelihood)).max(0.0));
        let deviance_df = saturated.map(|(_, free)| (free - parameters as f64).max(0.0));
        // The chi-squared law needs the cells to be filled.
        let is_filled =
            saturated.is_some_and(|(_, free)| sample.people() >= LEAST_TESTED_ROWS * free);
        let testable = deviance.zip(deviance_df).filter(|&(_, df)| df > 0.0 && is_filled);
        Ok(GraphFit {
            log_likelihood,
            parameters,
            bic: sample.bic(log_likelihood, parameters),
            pattern_bic: f64::NAN,
            is_untestable,
            deviance,
            deviance_df,
            deviance_p: testable.map(|(deviance, df)| chi_squared_p(deviance, df)),
            larger_model: structure.is_larger && !structure.is_recorded,
            boundary,
            nodes,
        })
    }

    /// The saturated model's log-likelihood and parameters. Monotone data rule out the other patterns.
    fn saturated(&self) -> Option<(f64, f64)> {
        let sample = &self.sample;
        let levels: Vec<usize> =
            sample.variables.iter().map(|variable| variable.levels()).collect::<Option<_>>()?;
        let always =
            levels.iter().zip(&sample.variables).filter(|(_, variable)| !variable.is_partial());
        let empty = f64::from(self.scope.is_truncated)
            * always.map(|(&levels, _)| levels as f64).product::<f64>();
        let cells: f64 = if sample.is_monotone() {
            let seen = |missing: &[usize]| {
                let places = (0..levels.len()).filter(|place| !missing.contains(place));
                places.map(|place| levels[place] as f64).product::<f64>()
            };
            sample.patterns.iter().map(|pattern| seen(&pattern.missing)).sum()
        } else {
            let each = levels.iter().zip(&sample.variables);
            each.map(|(&levels, it)| levels as f64 + f64::from(it.is_partial())).product::<f64>()
                - empty
        };
        let mut counts = BTreeMap::<Vec<u64>, f64>::new();
        for row in 0..sample.rows() {
            let cells = sample.row(row).iter().map(|cell| cell.to_bits()).collect();
            *counts.entry(cells).or_default() += sample.masses.count(row);
        }
        let best = counts.values().map(|count| count * (count / sample.people()).ln()).sum();
        Some((best, cells - 1.0))
    }
}

impl ScoreScope {
    pub(crate) fn fit(&self, graph: &Graph, job: &Job) -> Result<GraphFit, Halt> {
        Scorer::new(graph, self, job)?.fit(graph, &job.quiet())
    }

    /// Whether the likelihood of the values can be summed for each of `graphs` in reasonable time.
    pub(crate) fn affords<'g>(
        &self,
        graphs: impl IntoIterator<Item = &'g Graph>,
        job: &Job,
    ) -> Result<bool, Halt> {
        let (mut plain, mut seen) = (self.clone(), HashSet::new());
        plain.adds_terms = false;
        for graph in graphs.into_iter().filter(|graph| seen.insert(graph.to_line())) {
            let scorer = Scorer::new(graph, &plain, job);
            let work = Halt::split(scorer.and_then(|scorer| scorer.exact_work(graph)))?;
            // Among many variables, some pattern that an exact score needs is sure never to occur.
            let is_too_much = match graph.partial().len() {
                ..=FEW_PARTIAL => work.is_ok_and(|work| work > MOST_EXACT_WORK),
                _ => !work.is_ok_and(|work| 30.0 * work <= MOST_EXACT_WORK),
            };
            if is_too_much {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
