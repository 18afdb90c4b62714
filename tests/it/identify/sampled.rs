//! The estimators of the further rules, and augmented plans, on samples with default settings.

use lacuna::data::{Column, Table};
use lacuna::graph::{Graph, NodeId};
use lacuna::job::Job;
use lacuna::question::{Estimand, Estimate, Method, Population};
use lacuna::study::{Analysis, Data, Study, estimates};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::it::graph::graph;

/// The coefficient of every edge.
const EFFECT: f64 = 0.7;
/// The log odds of being observed where all causes are zero.
const SEEN: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    Normal,
    /// Minus one and one, by a logistic model.
    Binary,
    /// Normal, in a sample that takes a third of those whose y is negative and weights them by three.
    Weighted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Asked {
    /// Of y, which is zero by symmetry.
    Mean,
    /// Of y on a: a linear slope, or for binary values the difference of the groups' means.
    Slope,
}

/// A population in which each node is linear or logistic in the sum of its parents.
#[derive(Clone)]
pub struct World {
    graph: Graph,
    values: Values,
    asked: Asked,
}

#[derive(Debug)]
pub struct Summary {
    pub withheld: f64,
    pub coverage: f64,
    pub bias: f64,
    pub spread: f64,
}

impl World {
    pub fn new(edges: &str, values: Values, asked: Asked) -> Self {
        Self { graph: graph(edges), values, asked }
    }

    fn people(&self, count: usize, rng: &mut ChaCha8Rng) -> Vec<Vec<f64>> {
        let (graph, order) = (&self.graph, self.graph.drawn().topological_order());
        let person = |_| {
            let mut all = vec![0.0; graph.node_count()];
            for &node in &order {
                let parents = graph.drawn().parents(node).iter();
                let sum = EFFECT * parents.map(|parent| all[parent.index()]).sum::<f64>();
                let mut coin =
                    |log_odds: f64| f64::from(rng.random_bool(1.0 / (1.0 + (-log_odds).exp())));
                all[node.index()] = match self.values {
                    _ if graph.indicators().contains(node) => coin(SEEN + sum),
                    Values::Binary => 2.0 * coin(2.0 * sum) - 1.0,
                    _ => 0.8 * sum + 0.8 * rng.sample::<f64, _>(StandardNormal),
                };
            }
            all
        };
        (0..count).map(person).collect()
    }

    fn at(&self, name: &str) -> usize {
        self.graph.find(name).unwrap().index()
    }

    /// Every variable has mean zero, so a slope is a ratio of two moments. A million people give those.
    fn truth(&self) -> f64 {
        if self.asked == Asked::Mean {
            return 0.0;
        }
        let people = self.people(1_000_000, &mut ChaCha8Rng::seed_from_u64(u64::MAX));
        let [a, y] = ["a", "y"].map(|name| self.at(name));
        let moment = |other: usize| people.iter().map(|it| it[a] * it[other]).sum::<f64>();
        moment(y) / moment(a) * if self.values == Values::Binary { 2.0 } else { 1.0 }
    }

    pub fn study(&self, rows: usize, seed: u64) -> Study {
        let (mut rng, y) = (ChaCha8Rng::seed_from_u64(seed), self.at("y"));
        let is_weighted = self.values == Values::Weighted;
        let weight = |it: &Vec<f64>| if is_weighted && it[y] < 0.0 { 3.0 } else { 1.0 };
        let mut people = self.people(if is_weighted { rows * 3 / 2 } else { rows }, &mut rng);
        people.retain(|it| rng.random_bool(1.0 / weight(it)));
        let column = |node: NodeId| {
            let indicator = self.graph.indicator_of(node);
            let cell = |it: &Vec<f64>| match indicator {
                Some(indicator) if it[indicator.index()] == 0.0 => f64::NAN,
                _ => it[node.index()],
            };
            Column::numeric(self.graph.name(node), people.iter().map(cell).collect())
        };
        let weights =
            is_weighted.then(|| Column::numeric("weight", people.iter().map(weight).collect()));
        let columns = self.graph.variables().iter().map(column).chain(weights).collect();
        let estimand = match (self.asked, self.values) {
            (Asked::Mean, _) => Estimand::mean_of("y"),
            (Asked::Slope, Values::Binary) => {
                Estimand::Mean { column: "y".into(), by: Some("a".into()) }
            }
            (Asked::Slope, _) => Estimand::Regression("y ~ a".parse().unwrap()),
        };
        Study {
            data: Some(Data::from_table(Table::new(columns).unwrap())),
            graph: self.graph.clone(),
            estimand: Some(estimand),
            population: Population {
                weights: is_weighted.then(|| "weight".into()),
                ..Population::default()
            },
            ..Study::default()
        }
    }

    /// The default analysis of each sample.
    pub fn analyses(&self, rows: usize, samples: u64) -> Vec<Analysis> {
        let analyse = |seed| estimates(&self.study(rows, seed), &Job::default()).unwrap();
        (0..samples).into_par_iter().map(analyse).collect()
    }

    /// Of each method's last term.
    pub fn summaries<const N: usize>(
        &self,
        analyses: &[Analysis],
        methods: [Method; N],
    ) -> [Summary; N] {
        let truth = self.truth();
        methods.map(|method| {
            let own = analyses.iter().filter_map(|it| it.estimate_of(method, it.terms.last()?.id));
            let found: Vec<&Estimate> = own.collect();
            let mean = |of: &dyn Fn(&Estimate) -> f64| {
                found.iter().map(|it| of(it)).sum::<f64>() / found.len() as f64
            };
            let bias = mean(&|it| it.estimate - truth);
            Summary {
                withheld: 1.0 - found.len() as f64 / analyses.len() as f64,
                coverage: mean(&|it| f64::from(it.low <= truth && truth <= it.high)),
                bias,
                spread: mean(&|it| (it.estimate - truth - bias).powi(2)).sqrt(),
            }
        })
    }
}

pub const PRUNED: &str = "b -> y -> a; U [latent]; U -> {a b}; V [latent]; V -> {b R_y}";
pub const COVARIATE: &str = "y -> a -> R_a -> R_y";
pub const STRATUM: &str = "a -> {R_a R_b}; {a y} -> b -> R_y; y -> R_a";
pub const WEIGHTED_STRATUM: &str = "a -> y -> e -> R_a; a -> R_y -> R_a; U [latent]; U -> {e R_y}";
pub const PEELED: &str = "b -> {a c R_a R_y}; a -> y -> c -> R_b; a -> c; R_y -> R_b; \
    U [latent]; U -> {R_c y}; V [latent]; V -> {c y}";
/// No rows show y together with a, so the score is expanded.
pub const EXPANDED: &str = "y -> c -> a -> R_y; y -> R_a; d -> {a R_c}; U [latent]; U -> {R_y R_a}";
pub const COLLUDER: &str = "{z a} -> y; {z a R_a} -> R_y";
const WEIGHTS: &str = "z -> y; a -> {b y}; b -> y; b -> R_y -> R_b; {a R_a} -> R_b";
const OFFSETS: &str = "z -> y; a -> {b y}; b -> y; b -> R_y -> {R_a R_b}; y -> R_a; a -> R_b";
/// The colluder of c keeps the odds ratios from answering.
const BLOCKS: &str = "z -> y; a -> {b y}; b -> y; a -> R_y -> R_b -> R_a; a -> R_b; y -> R_a; \
    c -> y; {c R_c} -> R_y";

/// Each with the method that leads its default analysis.
const DESIGNS: [(&str, &str, Asked, Method); 12] = [
    ("pruning", PRUNED, Asked::Mean, Method::Dr),
    ("indicator as covariate", COVARIATE, Asked::Mean, Method::Dr),
    ("stratum", STRATUM, Asked::Mean, Method::Aipw),
    ("weighted stratum", WEIGHTED_STRATUM, Asked::Mean, Method::Aipw),
    ("weighted stratum", WEIGHTED_STRATUM, Asked::Slope, Method::Aipw),
    ("peeling", PEELED, Asked::Mean, Method::Regression),
    ("peeling, expanded", EXPANDED, Asked::Slope, Method::Regression),
    ("plan, conditioning", COLLUDER, Asked::Mean, Method::Aipw),
    ("plan, conditioning", COLLUDER, Asked::Slope, Method::Aipw),
    ("plan, weighting", WEIGHTS, Asked::Mean, Method::Aipw),
    ("plan, offsets", OFFSETS, Asked::Mean, Method::Aipw),
    ("plan, blocks", BLOCKS, Asked::Mean, Method::Aipw),
];

#[test]
fn each_rule_leads_a_default_analysis_with_its_own_method_and_is_near_the_truth() {
    for (name, edges, asked, method) in DESIGNS.into_iter().filter(|it| it.2 == Asked::Mean) {
        for values in [Values::Normal, Values::Binary, Values::Weighted] {
            let world = World::new(edges, values, asked);
            let analysis = &world.analyses(3000, 1)[0];
            let best = analysis.best().unwrap_or_else(|| panic!("{name}: {:?}", analysis.withheld));
            assert_eq!(best.method, method, "{name}");
            assert!(best.estimate.abs() < 3.5 * best.se && best.se < 0.07, "{name}: {best:?}");
        }
    }
}

mod validation {
    use super::*;

    #[test]
    #[ignore = "takes minutes"]
    fn coverage_of_the_further_rules_and_of_augmented_plans() {
        println!(
            "| route | question | values | method | withheld | coverage | bias | complete-case bias | SD / that of ipw |"
        );
        let mut coverages = Vec::new();
        for (name, edges, asked, method) in DESIGNS {
            for values in [Values::Normal, Values::Binary, Values::Weighted] {
                let world = World::new(edges, values, asked);
                let methods = [method, Method::Ipw, Method::CompleteCase];
                let [own, plain, complete] = world.summaries(&world.analyses(1000, 1000), methods);
                println!(
                    "| {name} | {asked:?} | {values:?} | {method} | {:.1}% | {:.1}% | {:.4} | {:.3} | {:.2} |",
                    100.0 * own.withheld,
                    100.0 * own.coverage,
                    own.bias,
                    complete.bias,
                    own.spread / plain.spread
                );
                coverages.push(own.coverage);
            }
        }
        assert!(coverages.iter().all(|coverage| (0.93..=0.97).contains(coverage)));
    }
}
