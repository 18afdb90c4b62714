//! From the accepted values of γ to each term's interval, and to its estimate where there is one.
//!
//! At each γ the test's statistic t and the tilted estimate ψ, with error s, are jointly normal with
//! correlation ρ. The interval is the union, over t² ≤ z², of ψ − ρst ± s √((1 − ρ²)(z² − t²)).

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::InvertedInterval;
use super::equations::{Equations, Probe};
use super::region::{Region, Stretch};
use crate::estimate::context::Context;
use crate::estimate::diagnostics::Diagnostics;
use crate::estimate::fitted::Fitted;
use crate::estimate::sensitivity::Tilt;
use crate::fit::{Feature, Spread, Z_95};
use crate::identify::Route;
use crate::job::{Cancelled, Halt};
use crate::notice::Notice;
use crate::question::{Estimate, Method, Score, Term};

/// The points at which each accepted stretch is interpolated.
const STEPS: u32 = 32;
/// The share of the way to the next probe over which derivatives in γ are taken.
const NUDGE: f64 = 1e-3;

pub(super) struct Inversion<'a> {
    pub equations: &'a Equations<'a>,
    pub route: &'a Route,
    pub score: &'a Score,
    pub terms: &'a [Term],
    /// For a γ of one.
    pub tilt: &'a Tilt,
    /// The size of γ past which no estimate moves any more, if there is one.
    pub limit: Option<f64>,
    pub context: Context<'a>,
}

#[derive(Default)]
pub(super) struct Inverted {
    /// None when no γ is accepted.
    pub intervals: Vec<InvertedInterval>,
    /// Present when the region has an estimate of γ.
    pub points: Option<Result<Vec<Estimate>, Halt>>,
    pub checks: Option<(Diagnostics, Vec<Notice>)>,
}

/// Every term at one γ.
struct Node {
    /// Each with its correlation with the test's statistic.
    estimates: Vec<(Estimate, f64)>,
    checks: (Diagnostics, Vec<Notice>),
}

/// By the place of their probes.
type Nodes = BTreeMap<usize, Result<Node, Halt>>;

impl Inversion<'_> {
    pub(crate) fn run(&self, method: Method, region: &Region) -> Result<Inverted, Cancelled> {
        let places =
            region.stretches().flat_map(|it| [it.place, it.place + 1]).dedup().collect_vec();
        if places.is_empty() {
            return Ok(Inverted::default());
        }
        let node = |place: usize| (place, self.node(method, &region.probes[place]));
        let nodes: Nodes = places.into_par_iter().map(node).collect();
        self.context.job.check()?;
        let interval = |(index, term): (usize, &Term)| {
            let (least, most) = term.scale.range();
            let [low, high] = self.union(region, &nodes, index).map(|end| end.clamp(least, most));
            InvertedInterval { method, term: term.label.clone(), term_id: term.id, low, high }
        };
        let intervals = self.terms.iter().enumerate().map(interval).collect_vec();
        let root = region.estimate();
        let points = root.map(|root| self.points(method, region, &nodes, root, &intervals));
        let checks = root.and_then(|root| Some(nodes.get(&root)?.as_ref().ok()?.checks.clone()));
        Ok(Inverted { intervals, points, checks })
    }

    fn node(&self, method: Method, probe: &Probe) -> Result<Node, Halt> {
        let influence = match &probe.influence {
            Some(known) => known.clone(),
            None => self.equations.probe(probe.gamma, method)?.influence.unwrap_or_default(),
        };
        let tilt = self.tilt.scaled(probe.gamma);
        let mut fitted = Fitted::under(&tilt, self.route, self.score, self.context)?;
        let estimates = fitted.correlated(method, self.terms, &influence)?;
        Ok(Node { estimates, checks: fitted.finish() })
    }

    /// Each term at the root, with the standard error that the delta method gives.
    fn points(
        &self,
        method: Method,
        region: &Region,
        nodes: &Nodes,
        root: usize,
        intervals: &[InvertedInterval],
    ) -> Result<Vec<Estimate>, Halt> {
        nodes.values().try_for_each(|node| node.as_ref().map(drop).map_err(Halt::clone))?;
        // The root is accepted, and inside the region.
        let (here, next) = (&region.probes[root], &region.probes[root + 1]);
        let own = &nodes[&root].as_ref().map_err(Halt::clone)?.estimates;
        let beside =
            self.equations.probe(here.gamma + NUDGE * (next.gamma - here.gamma), method)?;
        let moved = self.node(method, &beside)?.estimates;
        let point = |((own, correlation), (moved, _), interval): (
            &(Estimate, f64),
            (Estimate, f64),
            &InvertedInterval,
        )| {
            // What one standard error of the equation for γ does to the term.
            let pull = here.caution * (moved.estimate - own.estimate)
                / (beside.statistic - here.statistic);
            let variance =
                (own.se.powi(2) - 2.0 * correlation * own.se * pull + pull * pull).max(0.0);
            let (low, high) = (interval.low.min(own.estimate), interval.high.max(own.estimate));
            let spread = Spread::normal(variance);
            Estimate { se: variance.sqrt(), low, high, df: None, spread, ..own.clone() }
        };
        Ok(itertools::izip!(own, moved, intervals).map(point).collect())
    }

    fn union(&self, region: &Region, nodes: &Nodes, index: usize) -> [f64; 2] {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for stretch @ Stretch { place, from, to } in region.stretches() {
            let slice = |place: usize, &Probe { statistic, .. }: &Probe| {
                let (found, correlation) = &nodes.get(&place)?.as_ref().ok()?.estimates[index];
                let (error, centre) = (found.implied_error(), f64::midpoint(found.low, found.high));
                let own = error * (1.0 - correlation * correlation).max(0.0).sqrt();
                Some([statistic, centre, correlation * error, own])
            };
            let [first, last] = region.ends(stretch);
            // An accepted γ with no estimate could give any.
            let Some((first, last)) = slice(place, first).zip(slice(place + 1, last)) else {
                return [f64::NEG_INFINITY, f64::INFINITY];
            };
            for step in 0..=STEPS {
                let share = from + (to - from) * f64::from(step) / f64::from(STEPS);
                let [statistic, centre, shared, own] =
                    [0, 1, 2, 3].map(|part| first[part] + share * (last[part] - first[part]));
                let margin = own * (Z_95 * Z_95 - statistic * statistic).max(0.0).sqrt();
                low = low.min(centre - shared * statistic - margin);
                high = high.max(centre - shared * statistic + margin);
            }
        }
        let [below, above] = self.open_ends(region);
        let is_open = |own: bool| if self.rises_with_gamma(index) { own } else { below || above };
        [
            if is_open(below) { f64::NEG_INFINITY } else { low },
            if is_open(above) { f64::INFINITY } else { high },
        ]
    }

    /// Whether lower, and higher, values of γ than could be tried may be accepted, and would matter.
    fn open_ends(&self, region: &Region) -> [bool; 2] {
        let moves =
            |end: Option<&Probe>| self.limit.zip(end).is_none_or(|(at, it)| it.gamma.abs() < at);
        let [below, above] = region.reaches_ends();
        [below && moves(region.probes.first()), above && moves(region.probes.last())]
    }

    /// Only the variable's own mean is sure to.
    fn rises_with_gamma(&self, index: usize) -> bool {
        let term = &self.terms[index];
        let is_own = matches!(
            &self.score.outcomes[term.outcome].factors[..],
            [(name, Feature::Linear { .. })] if *name == self.tilt.variable
        );
        is_own && self.score.traits().averages_outcome && term.null.is_none()
    }
}
