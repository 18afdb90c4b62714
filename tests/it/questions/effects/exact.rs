//! Exact laws, on which the estimates must equal the truth.

use std::collections::HashMap;

use itertools::{Itertools, iproduct};
use lacuna::data::{Column, Table};
use lacuna::fit::expit;
use lacuna::question::Method;
use lacuna::study::{Analysis, Data};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{ADJUSTED, ALL_WEIGHTING};
use crate::it::estimate::{analyse, assert_close, found};
use crate::it::questions::asking;

/// Binary nodes, parents first. `R_x` says whether x is observed, and a name that starts with U is hidden.
struct Network {
    names: Vec<&'static str>,
    parents: Vec<Vec<usize>>,
    /// The chance that each node is 1, for each combination of its parents.
    chances: Vec<HashMap<Vec<bool>, f64>>,
}

impl Network {
    /// From such as "c; a: c; y: a c". `chance` takes a node and its parents' values.
    fn new(nodes: &'static str, mut chance: impl FnMut(&str, &[f64]) -> f64) -> Self {
        let mut own = Self { names: Vec::new(), parents: Vec::new(), chances: Vec::new() };
        for node in nodes.split("; ") {
            let (name, parents) = node.split_once(':').unwrap_or((node, ""));
            let parents = parents.split_whitespace().map(|it| own.place(it)).collect_vec();
            let entry = |values: Vec<bool>| {
                let found = chance(name, &values.iter().map(|&it| f64::from(it)).collect_vec());
                (values, found)
            };
            own.chances.push(combinations(parents.len()).map(entry).collect());
            own.names.push(name);
            own.parents.push(parents);
        }
        own
    }

    fn random(nodes: &'static str, seed: u64) -> Self {
        let mut source = ChaCha8Rng::seed_from_u64(seed);
        Self::new(nodes, |_, _| source.random_range(0.15..0.85))
    }

    fn place(&self, name: &str) -> usize {
        self.names.iter().position(|&it| it == name).unwrap()
    }

    /// Of all the nodes' values, when some are `set` by intervention.
    fn chance(&self, values: &[bool], set: &[(&str, bool)]) -> f64 {
        let factor = |(node, name): (usize, &&str)| match set.iter().find(|it| it.0 == *name) {
            Some(&(_, value)) => f64::from(values[node] == value),
            None => {
                let one = self.chances[node]
                    [&self.parents[node].iter().map(|&it| values[it]).collect_vec()];
                if values[node] { one } else { 1.0 - one }
            }
        };
        self.names.iter().enumerate().map(factor).product()
    }

    fn risk(&self, set: &[(&str, bool)]) -> f64 {
        let events = combinations(self.names.len()).filter(|values| values[self.place("y")]);
        events.map(|values| self.chance(&values, set)).sum()
    }

    fn graph(&self) -> String {
        let edges = self.parents.iter().zip(&self.names).flat_map(|(parents, name)| {
            parents.iter().map(move |&parent| format!("{} -> {name}", self.names[parent]))
        });
        let hidden =
            self.names.iter().filter(|it| it.starts_with('U')).map(|it| format!("{it} [latent]"));
        hidden.chain(edges).join("; ")
    }

    fn data(&self) -> Data {
        let rows = combinations(self.names.len()).collect_vec();
        let column = |(node, name): (usize, &&str)| {
            let indicator = self.names.iter().position(|it| it.strip_prefix("R_") == Some(name));
            let cell = |row: &Vec<bool>| {
                if indicator.is_none_or(|it| row[it]) { f64::from(row[node]) } else { f64::NAN }
            };
            Column::numeric(name, rows.iter().map(cell).collect())
        };
        let shown =
            self.names.iter().enumerate().filter(|it| !it.1.starts_with(['R', 'U'])).map(column);
        let counts = Column::numeric("n", rows.iter().map(|row| self.chance(row, &[])).collect());
        Data::from_table(Table::new(shown.chain([counts]).collect()).unwrap())
    }

    fn analyse(&self, effect: &str, more: &[(&str, &str)]) -> Analysis {
        let settings = [&[("effect", effect), ("counts", "n"), ALL_WEIGHTING], more].concat();
        analyse(&asking(self.data(), Some(&self.graph()), &settings))
    }

    /// How far `method` is from the true risks, their difference and their ratio.
    fn error(&self, analysis: &Analysis, method: Method) -> f64 {
        let [untreated, treated] = [false, true].map(|value| self.risk(&[("a", value)]));
        let truths = [untreated, treated, treated - untreated, (treated / untreated).ln()];
        let terms = ["a=0", "a=1", "difference", "ratio"].map(|term| found(analysis, method, term));
        terms
            .iter()
            .zip(truths)
            .map(|(own, truth)| (own.estimate - truth).abs())
            .fold(0.0, f64::max)
    }
}

fn combinations(length: usize) -> impl Iterator<Item = Vec<bool>> {
    (0..1 << length).map(move |bits| (0..length).map(|bit| bits >> bit & 1 == 1).collect())
}

const SATURATED: (&str, &str) = ("basis", "saturated");

#[test]
fn every_route_gives_the_true_effect() {
    let weighting = [Method::Ipw, Method::Aipw];
    #[rustfmt::skip]
    let cases: [(&str, &str, &str, &[Method]); 8] = [
        ("c; d: c; a: c d; m: a c; y: a c d m; R_y: a c m", "", "odds-ratios", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_a: c d y", "", "odds-ratios", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_c: a d y", "", "odds-ratios", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_c: a y; R_a: c d; R_y: a c", "", "odds-ratios", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_c: a y; R_y: a c", "imputation", "imputation", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_c: a d; R_y: a d", "imputation", "imputation", &ADJUSTED),
        ("c; d: c; a: c d; y: a c d; R_c: d; R_y: c R_c", "", "propensities", &weighting),
        ("c; d: c; U; a: c d; m: a; y: c d m; R_a: y U; R_y: a U", "", "peeling", &[Method::Regression]),
    ];
    for ((nodes, asked, route, methods), seed) in cases.into_iter().cartesian_product(0..2) {
        let law = Network::random(nodes, seed);
        let analysis = law.analyse("y ~ a", &[SATURATED, ("route", asked)]);
        assert_eq!(analysis.headline_route(), Some(route), "{nodes}: {:?}", analysis.withheld);
        for &method in methods {
            let error = law.error(&analysis, method);
            assert!(error < 1e-7, "{nodes}: {method} is {error} off");
        }
        assert!(law.error(&analysis, Method::CompleteCase) > 1e-4, "{nodes}");
    }
}

#[test]
fn a_shadow_of_the_outcome_gives_the_true_effect() {
    let law = Network::new("c; a: c; y: a c; z: y; R_y: a c y", |_, parents| match *parents {
        [a, c, y] => expit(1.0 - 0.5 * a + 0.7 * a * c - 0.9 * y),
        [a, c] => 0.2 + 0.2 * a + 0.3 * c,
        [parent] => 0.3 + 0.4 * parent,
        _ => 0.45,
    });
    let analysis = law.analyse("y ~ a", &[SATURATED]);
    assert_eq!(analysis.headline_route(), Some("shadow"));
    assert!(ADJUSTED.into_iter().all(|method| law.error(&analysis, method) < 1e-7));
}

/// The treatment and outcome models are additive, and each is right or not as the law makes it. The
/// response model and the one that predicts what is missing are right when saturated.
#[test]
fn it_needs_one_model_of_what_is_missing_and_one_of_confounding() {
    let all = [
        "c; d: c; a: c d; m: a; y: a c d m; R_y: a c d m",
        "c; d: c; a: c d; m: a; y: a c d m; R_a: y c d m",
        "c; d: c; a: c d; m: a; y: a c d m; R_c: y a d m",
    ];
    let both = || [true, false];
    for (nodes, treatment, outcome) in iproduct!(all, both(), both()) {
        let law = Network::new(nodes, |name, parents| match (name, parents) {
            ("c", _) => 0.45,
            ("d", &[c]) | ("m", &[c]) => 0.4 + 0.2 * c,
            ("a", &[c, d]) => expit(-0.4 + 0.9 * c - 0.6 * d + 1.5 * c * d * f64::from(!treatment)),
            ("y", &[a, c, d, m]) => {
                let linear =
                    -0.3 + 0.6 * a + 0.5 * c - 0.4 * d * a - 1.2 * c * d * f64::from(!outcome);
                expit(linear) + (m - 0.4 - 0.2 * a) * (0.3 * c * d - 0.1)
            }
            (_, &[first, second, d, m]) => {
                expit(0.9 - 0.5 * first + 0.3 * m - (1.6 * m - 0.4 * first) * second * d)
            }
            _ => unreachable!(),
        });
        for (response, prediction) in iproduct!(both(), both()) {
            let basis = |is_right| if is_right { "saturated" } else { "linear" };
            let settings = [
                ("adjust", "c + d"),
                ("response-basis", basis(response)),
                ("outcome-basis", basis(prediction)),
                ("methods", "dr"),
            ];
            let error = law.error(&law.analyse("y ~ a", &settings), Method::Dr);
            let is_expected = match (response || prediction) && (treatment || outcome) {
                true => error < 1e-9,
                false => error > 1e-5,
            };
            assert!(
                is_expected,
                "{nodes}: {error} with {:?}",
                [response, prediction, treatment, outcome]
            );
        }
    }
}

#[test]
fn a_structural_model_of_two_visits_gives_every_regime() {
    let all = [
        "c; U; a1: c; l: a1 c U; a2: c a1 l; y: c a1 l a2 U; R_y: a1 a2 l",
        "c; U; a1: c; l: a1 c U; a2: c a1 l; y: c a1 l a2 U; R_l: a1 y; R_y: l a2",
        "c; U; a1: c; l: a1 c U; a2: c a1 l; y: c a1 l a2 U; R_a2: c l y",
    ];
    for (nodes, seed) in all.into_iter().zip(0..) {
        let law = Network::random(nodes, seed);
        let analysis = law.analyse("y ~ a1 + a2", &[SATURATED]);
        let [never, late, early, always] =
            [0, 1, 2, 3].map(|it| law.risk(&[("a1", it > 1), ("a2", it % 2 == 1)]));
        let truths = [
            ("never", never),
            ("always", always),
            ("a1", (early + always - never - late) / 2.0),
            ("a2", (late + always - never - early) / 2.0),
            ("difference", always - never),
            ("ratio", (always / never).ln()),
        ];
        for (method, (term, truth)) in iproduct!(ADJUSTED, truths) {
            assert_close(found(&analysis, method, term).estimate, truth, 1e-9);
        }
    }
}

/// Nobody stops, so one history never occurs, and the log odds of the event add up.
#[test]
fn a_treatment_that_nobody_stops_gets_an_additive_model() {
    let law = Network::new("c; a1: c; a2: c a1; m: c; y: a1 a2 m", |name, parents| {
        match (name, parents) {
            ("a2", &[c, a1]) => a1.max(0.2 + 0.4 * c),
            ("y", &[a1, a2, m]) => expit(-0.5 + 0.7 * a1 + 0.4 * a2) + 0.2 * (m - 0.5),
            (_, &[c]) => 0.3 + 0.4 * c,
            _ => 0.5,
        }
    });
    let analysis = law.analyse("y ~ a1 + a2", &[]);
    assert_close(
        found(&analysis, Method::Dr, "difference").estimate,
        expit(0.6) - expit(-0.5),
        1e-9,
    );
    assert_eq!(analysis.unsupported(), None);
}
