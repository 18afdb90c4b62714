//! Intervals from propensity plans, on samples from models whose mean is known.

use lacuna::data::{Column, Table};
use lacuna::estimate::Fitted;
use lacuna::identify::{PlanRule, Route};
use lacuna::job::Job;
use lacuna::question::{Estimand, Estimate, Method};
use lacuna::study::{Data, Study};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::it::graph::graph;

/// The mean of c in every design.
const TRUTH: f64 = 1.0;

/// Whether each of a, b and c is seen, given their centred values and a draw from log odds.
type Seen = fn([f64; 3], &mut dyn FnMut(f64) -> bool) -> [bool; 3];

/// Normal a, b and c, of which a causes the others. Each indicator is logistic in its parents.
struct Design {
    name: &'static str,
    edges: &'static str,
    rule: PlanRule,
    seen: Seen,
}

fn when(seen: bool, log_odds: f64) -> f64 {
    if seen { log_odds } else { 0.0 }
}

const DESIGNS: [Design; 5] = [
    Design {
        name: "colluder",
        edges: "b -> c; R_b; a -> R_c <- R_a",
        rule: PlanRule::Conditioning,
        seen: |[a, _, _], draw| {
            let r_a = draw(1.0);
            [r_a, draw(1.5), draw(0.3 + 0.7 * a + when(r_a, 0.7))]
        },
    },
    Design {
        name: "weights",
        edges: "b -> c; b -> R_c -> R_b; a -> R_b <- R_a",
        rule: PlanRule::Weighting,
        seen: |[a, b, _], draw| {
            let (r_a, r_c) = (draw(1.5), draw(1.0 + 0.7 * b));
            [r_a, draw(0.5 + 0.5 * a + when(r_a, 0.4) + when(r_c, 0.6)), r_c]
        },
    },
    Design {
        name: "offsets",
        edges: "b -> c; b -> R_c -> R_b; c -> R_a <- R_c; a -> R_b",
        rule: PlanRule::Offsets,
        seen: |[a, b, c], draw| {
            let r_c = draw(1.0 + 0.7 * b);
            [draw(0.8 + 0.4 * c + when(r_c, 0.6)), draw(0.8 + 0.5 * a + when(r_c, 0.6)), r_c]
        },
    },
    Design {
        name: "blocks",
        edges: "b -> c; a -> R_c -> R_b -> R_a; a -> R_b; c -> R_a",
        rule: PlanRule::Blocks,
        seen: |[a, _, c], draw| {
            let r_c = draw(1.0 + 0.7 * a);
            let r_b = draw(0.5 + 0.4 * a + when(r_c, 0.8));
            [draw(0.8 + 0.4 * c + when(r_b, 0.6)), r_b, r_c]
        },
    },
    Design {
        name: "retry",
        edges: "b -> {R_a R_c}; {a c R_c} -> R_b",
        rule: PlanRule::Retry,
        seen: |[a, b, c], draw| {
            let r_c = draw(1.0 + 0.9 * b);
            [draw(1.5 + 0.4 * b), draw(0.8 + 0.3 * a + 0.4 * c + when(r_c, 0.6)), r_c]
        },
    },
];

#[derive(Debug, Default)]
struct Summary {
    withheld: f64,
    coverage: f64,
    bias: f64,
    complete_case_bias: f64,
    /// The average standard error over the spread of the estimates.
    error_ratio: f64,
}

impl Design {
    fn sample(&self, rows: usize, rng: &mut ChaCha8Rng) -> Table {
        let mut columns = [const { Vec::new() }; 3];
        for _ in 0..rows {
            let [a, e, f]: [f64; 3] = [(); 3].map(|()| rng.sample(StandardNormal));
            let b = 0.5 * a + 0.85 * e;
            let values = [
                a,
                b,
                if self.edges.contains("b -> c") { 0.4 * a + 0.4 * b } else { 0.7 * a } + 0.7 * f,
            ];
            let seen = (self.seen)(values, &mut |log_odds| {
                rng.random_bool(1.0 / (1.0 + (-log_odds).exp()))
            });
            for ((column, value), seen) in columns.iter_mut().zip(values).zip(seen) {
                column.push(if seen { TRUTH + value } else { f64::NAN });
            }
        }
        let named = ["a", "b", "c"].into_iter().zip(columns);
        Table::new(named.map(|(name, values)| Column::numeric(name, values)).collect()).unwrap()
    }

    fn simulate(&self, rows: usize, samples: u64) -> Summary {
        let mut study = Study {
            graph: graph(&format!("a -> {{b c}}; {}", self.edges)),
            estimand: Some(Estimand::mean_of("c")),
            ..Study::default()
        };
        let routes = study.identify().estimand.unwrap().routes;
        let is_plan =
            |route: &&Route| matches!(route, Route::Propensities(plan) if plan.rule() == self.rule);
        let route =
            routes.iter().find(is_plan).unwrap_or_else(|| panic!("{}: {routes:?}", self.name));
        let (mut weighted, mut complete, job) = (Vec::new(), Vec::new(), Job::default());
        for seed in 0..samples {
            study.data =
                Some(Data::from_table(self.sample(rows, &mut ChaCha8Rng::seed_from_u64(seed))));
            let prepared = study.prepare().unwrap();
            let score = prepared.require_score().unwrap();
            let fitted = Fitted::new(route, score, prepared.context(&job));
            weighted.extend(
                fitted
                    .and_then(|mut fitted| fitted.estimates(Method::Ipw, &score.terms))
                    .unwrap_or_default(),
            );
            complete.push(score.complete_case(&prepared.frame).unwrap()[0].estimate);
        }
        let kept = weighted.len() as f64;
        let mean = |of: &dyn Fn(&Estimate) -> f64| weighted.iter().map(of).sum::<f64>() / kept;
        let centre = mean(&|found| found.estimate);
        Summary {
            withheld: 1.0 - kept / samples as f64,
            coverage: mean(&|found| f64::from(found.low <= TRUTH && TRUTH <= found.high)),
            bias: centre - TRUTH,
            complete_case_bias: complete.iter().sum::<f64>() / complete.len() as f64 - TRUTH,
            error_ratio: mean(&|found| found.se)
                / mean(&|found| (found.estimate - centre).powi(2)).sqrt(),
        }
    }
}

#[test]
fn weighting_removes_the_bias_and_its_errors_match_the_spread() {
    for design in DESIGNS {
        let found = design.simulate(1000, 150);
        // About three Monte Carlo errors each, at 150 samples.
        assert!(
            found.coverage > 0.89 && (found.error_ratio - 1.0).abs() < 0.18,
            "{}: {found:?}",
            design.name
        );
        assert!(
            found.bias.abs() < 0.015 && found.complete_case_bias > 0.05,
            "{}: {found:?}",
            design.name
        );
        assert_eq!(found.withheld, 0.0);
    }
}

mod validation {
    #[test]
    #[ignore = "takes minutes"]
    fn coverage_of_propensity_plans() {
        println!("| plan | rows | withheld | coverage | bias | complete-case bias | SE / SD |");
        let mut coverages = Vec::new();
        for (design, rows) in
            super::DESIGNS.iter().flat_map(|design| [(design, 500), (design, 2000)])
        {
            let super::Summary { withheld, coverage, bias, complete_case_bias, error_ratio } =
                design.simulate(rows, 2000);
            let (name, withheld, percent) = (design.name, 100.0 * withheld, 100.0 * coverage);
            println!(
                "| {name} | {rows} | {withheld:.2}% | {percent:.1}% | {bias:.4} | {complete_case_bias:.3} | {error_ratio:.2} |"
            );
            coverages.push(coverage);
        }
        assert!(coverages.iter().all(|coverage| (0.92..=0.98).contains(coverage)));
    }
}
