//! Whenever a verdict is "identified", every route and every method recovers the truth from the
//! exact observed law. A rule that said "identified" wrongly would fail here.

use std::collections::BTreeMap;

use lacuna::estimate::Fitted;
use lacuna::fit::Basis;
use lacuna::graph::{Edge, Graph};
use lacuna::identify::{Answer, Peeling, PropensityPlan, Query, Route, identify};
use lacuna::job::Job;
use lacuna::notice::{Explanation, FitNotice, FurtherGrounds, Grounds, Notice};
use lacuna::question::{Estimand, Estimate, Method, Population};
use lacuna::study::{Data, Options, Study, analyse};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::known::cases;
use super::law::{COUNTS, Law};
use crate::it::graph::graph;
use crate::it::graph::random::Shape;

const TOLERANCE: f64 = 1e-8;
const ADJUSTED: [Method; 4] = [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr];

/// Questions about the graph's first three variables y, a and b.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Question {
    Mean,
    AllOnes,
    MeanBy,
    MeanWhere,
    /// `y ~ a`, which is saturated, so that the model is right.
    Slope,
    /// `y ~ a + b`, which is not, so that the coefficients depend on the whole joint law.
    Additive,
}

const QUESTIONS: [Question; 6] = [
    Question::Mean,
    Question::AllOnes,
    Question::MeanBy,
    Question::MeanWhere,
    Question::Slope,
    Question::Additive,
];

/// How often each kind of route gave an answer, and the largest error in any.
#[derive(Debug, Default)]
struct Tally {
    answers: BTreeMap<String, usize>,
    largest_error: f64,
}

impl Tally {
    fn count(&self, kind: &str) -> usize {
        self.answers.get(kind).copied().unwrap_or(0)
    }

    fn note(&mut self, kind: &str) {
        *self.answers.entry(kind.to_owned()).or_default() += 1;
    }

    fn note_plan(&mut self, plan: &PropensityPlan) {
        self.note(plan.rule().name());
        if plan.steps.iter().any(|step| !step.restored.is_empty()) {
            self.note("restored");
        }
    }

    fn note_peeling(&mut self, peeling: &Peeling) {
        let mut names = peeling.recovers.clone();
        for peel in &peeling.peels {
            names = peel.leaves(&names);
            self.note(if names.len() > peel.given.len() {
                "expanded piece"
            } else {
                "plain piece"
            });
            peel.route.iter().for_each(|_| self.note("weighted piece"));
        }
        peeling.route.iter().for_each(|_| self.note("weighted rest"));
    }
}

/// The further rule that an answer rests on, if it does.
fn further_rule(answer: &Answer) -> Option<&'static str> {
    let Explanation::Estimable { grounds: Grounds::Further(grounds), .. } = &answer.why else {
        return None;
    };
    Some(match grounds {
        FurtherGrounds::Pruning { .. } => "by pruning",
        FurtherGrounds::IndicatorsAsCovariates { .. } => "by indicators as covariates",
        FurtherGrounds::Stratum { weighted_by, .. } if weighted_by.is_empty() => "by a stratum",
        FurtherGrounds::Stratum { .. } => "by a weighted stratum",
        FurtherGrounds::Peeling { .. } => "by peeling",
    })
}

struct Case {
    graph: Graph,
    law: Law,
    names: Vec<String>,
    /// Monotone data may rule a route out. Otherwise each must answer.
    monotone: bool,
}

impl Case {
    fn new(graph: Graph, monotone: bool, rng: &mut ChaCha8Rng) -> Self {
        let (law, names) = (Law::random(&graph, monotone, rng), graph.names(graph.variables()));
        Self { graph, law, names, monotone }
    }

    fn study(&self, question: Question) -> Study {
        let [y, a, b] = [0, 1, 2].map(|at| self.names[at].clone());
        let ones: Vec<String> = self.names.iter().map(|name| format!("{name}=1")).collect();
        let estimand = match question {
            Question::Mean | Question::MeanWhere => Estimand::mean_of(&y),
            Question::AllOnes => {
                Estimand::Event { condition: ones.join(" & ").parse().unwrap(), by: None }
            }
            Question::MeanBy => Estimand::Mean { column: y, by: Some(a) },
            Question::Slope => Estimand::Regression(format!("{y} ~ {a}").parse().unwrap()),
            Question::Additive => Estimand::Regression(format!("{y} ~ {a} + {b}").parse().unwrap()),
        };
        let filter = (question == Question::MeanWhere).then(|| format!("{b}=1").parse().unwrap());
        Study {
            data: Some(Data::from_table(self.law.observed())),
            graph: self.graph.clone(),
            estimand: Some(estimand),
            population: Population {
                filter,
                counts: Some(COUNTS.to_owned()),
                ..Population::default()
            },
            options: Options {
                methods: [&[Method::CompleteCase], &ADJUSTED[..]].concat(),
                response_basis: Basis::Saturated,
                outcome_basis: Basis::Saturated,
                extrapolate: true,
                ..Options::default()
            },
            ..Study::default()
        }
    }

    fn truth(&self, question: Question) -> Vec<f64> {
        let [y, a, b] = [0, 1, 2].map(|at| self.names[at].as_str());
        let mean_where = |name, level| {
            let inside = |of: &dyn Fn(&str) -> f64| f64::from(of(name) == level);
            self.law.expect(|of| of(y) * inside(of)) / self.law.expect(inside)
        };
        let [without, with] = [0.0, 1.0].map(|level| mean_where(a, level));
        let logit = |share: f64| (share / (1.0 - share)).ln();
        match question {
            Question::Mean => vec![self.law.expect(|of| of(y))],
            Question::AllOnes => {
                vec![self.law.expect(|of| self.names.iter().map(|name| of(name)).product())]
            }
            Question::MeanBy => vec![without, with, with - without],
            Question::MeanWhere => vec![mean_where(b, 1.0)],
            Question::Slope => vec![logit(without), logit(with) - logit(without)],
            Question::Additive => self.additive_coefficients([y, a, b]),
        }
    }

    /// By Newton steps on one coefficient at a time.
    fn additive_coefficients(&self, [y, a, b]: [&str; 3]) -> Vec<f64> {
        let cells = [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 0.0, 1.0], [1.0, 1.0, 1.0]].map(|x| {
            let inside = |of: &dyn Fn(&str) -> f64| f64::from(of(a) == x[1] && of(b) == x[2]);
            (x, self.law.expect(inside), self.law.expect(|of| of(y) * inside(of)))
        });
        let mut beta = vec![0.0; 3];
        for j in (0..3).cycle().take(9000) {
            let (mut score, mut curvature) = (0.0, 0.0);
            for (x, all, ones) in cells {
                let fitted = 1.0 / (1.0 + (-(0..3).map(|k| x[k] * beta[k]).sum::<f64>()).exp());
                score += x[j] * (ones - all * fitted);
                curvature += x[j] * all * fitted * (1.0 - fitted);
            }
            beta[j] += score / curvature;
        }
        beta
    }

    fn check(&self, question: Question, tally: &mut Tally) {
        let (study, job) = (self.study(question), Job::default());
        let found = study.identify();
        let answer = found.estimand.as_ref().unwrap();
        let analysis = analyse(&study, &job).unwrap();
        if !answer.verdict.is_identified() {
            let is_silent = analysis.best().is_none() || answer.with_assumption.is_some();
            assert!(is_silent, "{question:?} in {}", self.graph.to_line());
            return tally.note(answer.verdict.name());
        }
        further_rule(answer).into_iter().for_each(|rule| tally.note(rule));
        let is_hole = |it: &Notice| matches!(it, Notice::Fit(FitNotice::UnsupportedRows { .. }));
        let hole = analysis.warnings.iter().find(|it| is_hole(it) && !self.monotone);
        assert!(hole.is_none(), "{hole:?} for {question:?} in {}", self.graph.to_line());
        let truth = self.truth(question);
        let compare = |estimates: &[Estimate], what: &str, tally: &mut Tally| {
            assert_eq!(estimates.len(), truth.len());
            for (Estimate { estimate, method, .. }, truth) in estimates.iter().zip(&truth) {
                let (error, graph) = ((estimate - truth).abs(), self.graph.to_line());
                assert!(
                    error < TOLERANCE,
                    "{question:?} by {what}, {method}: {estimate} for {truth} in {graph}"
                );
                tally.largest_error = tally.largest_error.max(error);
            }
        };

        assert!(
            self.monotone || analysis.best().is_some(),
            "{:?} in {}",
            analysis.withheld,
            self.graph
        );
        for estimates in analysis.estimates.chunks(truth.len()).filter(|chunk| chunk[0].justified) {
            if estimates[0].method != Method::CompleteCase {
                compare(estimates, "the analysis", tally);
            } else if question != Question::Additive {
                compare(estimates, "the analysis", tally);
                tally.note("complete-cases");
            }
        }

        let prepared = study.prepare().unwrap();
        let score = prepared.require_score().unwrap();
        // The frame holds only the indicators that the question's own routes read.
        let is_in_frame = |name: &&String| prepared.frame.input(name).is_ok();
        let whole = (found.target_law.route.iter())
            .filter(|route| question != Question::MeanWhere && !answer.routes.contains(route))
            .filter(|route| route.columns().iter().all(is_in_frame));
        for route in
            answer.routes.iter().chain(whole).filter(|&route| *route != Route::CompleteCases)
        {
            if matches!(route, Route::Imputation(_)) {
                let mut imputing = study.clone();
                imputing.options.route = Some(lacuna::study::RouteChoice::Imputation);
                imputing.options.methods = vec![Method::Dr];
                let found = lacuna::study::estimates(&imputing, &job).unwrap();
                if found.estimates.is_empty() {
                    assert!(
                        self.monotone || !answer.routes.contains(route),
                        "{:?} in {}",
                        found.withheld,
                        self.graph.to_line()
                    );
                } else {
                    compare(&found.estimates, route.code(), tally);
                    tally.note(route.code());
                }
                continue;
            }
            let mut fitted = match Fitted::new(route, score, prepared.context(&job)) {
                Ok(fitted) => fitted,
                Err(stop) => {
                    assert!(self.monotone, "{stop:?} by {route:?} in {}", self.graph.to_line());
                    tally.note("ruled out by monotone data");
                    continue;
                }
            };
            let offered: &[Method] = match route {
                Route::Propensities(_) => &[Method::Ipw, Method::Aipw],
                Route::Peeling(_) => &[Method::Regression],
                _ => &ADJUSTED,
            };
            for &method in offered {
                compare(&fitted.estimates(method, &score.terms).unwrap(), route.code(), tally);
            }
            match route {
                Route::Propensities(plan) => tally.note_plan(plan),
                Route::Peeling(peeling) => tally.note_peeling(&peeling.narrowed(&score.variables)),
                other => tally.note(other.code()),
            }
        }
        if answer.leans_on_absent_edges {
            tally.note("leaning on absent edges");
        }
    }
}

fn random_graphs(seed: u64, count: usize, monotone: bool) -> Tally {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(seed), Tally::default());
    for number in 0..count {
        let (partial, observed) = [(3, 1), (4, 0), (4, 1), (5, 0), (2, 2), (3, 2)][number % 6];
        let (latents, directed) = (rng.random_range(0..3), rng.random_range(0.15..0.4));
        let mut graph =
            Shape { partial, observed, latents, directed, bidirected: 0.02 }.draw(&mut rng);
        let visits: Vec<_> = graph.indicators().iter().filter(|_| monotone).collect();
        let is_chain =
            visits.windows(2).all(|pair| graph.add_edge(Edge::directed(pair[0], pair[1])).is_ok());
        if is_chain {
            let mut case = Case::new(graph, monotone, &mut rng);
            case.names.rotate_left(rng.random_range(0..partial));
            QUESTIONS.into_iter().for_each(|question| case.check(question, &mut tally));
        }
    }
    tally
}

/// Of `count` graphs with many hidden causes, the questions that need a further rule, and every question
/// where the target law does.
fn further_rules(seed: u64, count: usize, monotone: bool) -> Tally {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(seed), Tally::default());
    for number in 0..count {
        let (partial, observed) = [(3, 1), (4, 0), (4, 1), (2, 2), (3, 2), (5, 0)][number % 6];
        let (latents, directed) = (rng.random_range(1..4), rng.random_range(0.15..0.35));
        let mut graph =
            Shape { partial, observed, latents, directed, bidirected: 0.02 }.draw(&mut rng);
        let visits: Vec<_> = graph.indicators().iter().filter(|_| monotone).collect();
        if !visits.windows(2).all(|pair| graph.add_edge(Edge::directed(pair[0], pair[1])).is_ok()) {
            continue;
        }
        let mut names = graph.names(graph.variables());
        names.rotate_left(rng.random_range(0..partial));
        let needs_one = |given: &[String]| {
            let found = identify(&graph, Some(&Query::new(&names[..1], given)), None);
            further_rule(&found.estimand.unwrap()).is_some()
                || matches!(found.target_law.route, Some(Route::Peeling(_)))
        };
        if (1..4).any(|end| needs_one(&names[1..end])) {
            let case = Case { names, ..Case::new(graph, monotone, &mut rng) };
            QUESTIONS.into_iter().for_each(|question| case.check(question, &mut tally));
        }
    }
    tally
}

const FURTHER: [&str; 8] = [
    "by pruning",
    "by indicators as covariates",
    "by a stratum",
    "by a weighted stratum",
    "by peeling",
    "plain piece",
    "expanded piece",
    "weighted rest",
];

fn assert_covers(tally: &Tally, kinds: &[&str]) {
    println!("{tally:#?}");
    for kind in kinds {
        assert!(tally.count(kind) > 0, "no case of {kind}: {tally:?}");
    }
}

#[test]
fn every_identified_law_of_three_variables_is_recovered() {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(8), Tally::default());
    for case in
        cases("three-variables.jsonl").iter().filter(|case| case["target_law"] == "identified")
    {
        let graph = graph(case["graph"].as_str().unwrap());
        Case::new(graph, false, &mut rng).check(Question::AllOnes, &mut tally);
    }
    assert_covers(
        &tally,
        &["odds-ratios", "imputation", "conditioning", "weighting", "offsets", "blocks"],
    );
}

#[test]
fn every_question_identified_in_a_published_graph_is_answered_exactly() {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(9), Tally::default());
    let graphs =
        cases("published.jsonl").into_iter().map(|case| graph(case["graph"].as_str().unwrap()));
    for graph in graphs.filter(|graph| (3..=6).contains(&graph.variables().len())) {
        let mut case = Case::new(graph, false, &mut rng);
        case.names.reverse();
        QUESTIONS.into_iter().for_each(|question| case.check(question, &mut tally));
    }
    assert_covers(&tally, &["odds-ratios", "complete-cases", "retry"]);
}

#[test]
fn every_question_identified_in_a_random_graph_with_latents_is_answered_exactly() {
    let kinds =
        ["odds-ratios", "complete-cases", "weighting", "leaning on absent edges", "undetermined"];
    assert_covers(&random_graphs(10, 150, false), &kinds);
}

#[test]
fn a_retry_does_not_hide_the_variable_that_picks_the_rows() {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(14), Tally::default());
    let censoring = "y; a; b; y -> c -> a; {a c R_a} -> R_y; y -> {R_a R_c}";
    for picker in ["c -> b", "{y a} -> b"] {
        let case = Case::new(graph(&format!("{censoring}; {picker}")), false, &mut rng);
        QUESTIONS.into_iter().for_each(|question| case.check(question, &mut tally));
    }
    assert_covers(&tally, &["retry"]);
    assert_eq!(tally.count("undetermined"), 1);
}

#[test]
fn with_monotone_data_each_route_is_exact_or_withheld() {
    assert_covers(&random_graphs(11, 200, true), &["dropout", "ruled out by monotone data"]);
}

#[test]
fn whatever_needs_a_further_rule_in_a_drawn_graph_is_answered_exactly() {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(15), Tally::default());
    for known in cases("drawn.jsonl") {
        let (graph, mean) =
            (graph(known["graph"].as_str().unwrap()), known["mean"].as_str().unwrap());
        let found = identify(&graph, Some(&Query::new(&[mean], &[])), None);
        if further_rule(&found.estimand.unwrap()).is_some()
            || matches!(found.target_law.route, Some(Route::Peeling(_)))
        {
            let mut case = Case::new(graph, false, &mut rng);
            case.names.sort_by_key(|name| name != mean);
            QUESTIONS.into_iter().for_each(|question| case.check(question, &mut tally));
        }
    }
    assert_covers(&tally, &FURTHER);
}

#[test]
fn whatever_needs_a_further_rule_in_a_random_graph_is_answered_exactly() {
    assert_covers(&further_rules(16, 200, false), &["by indicators as covariates", "by peeling"]);
}

/// Linear response models miss these laws. Balancing every cell mends them, so the second fit must reach
/// every weight, offset and block.
#[test]
fn augmenting_by_full_tables_mends_the_linear_models_of_a_plan() {
    let (mut rng, mut tally) = (ChaCha8Rng::seed_from_u64(17), Tally::default());
    let (all, rules) =
        (cases("three-variables.jsonl"), ["conditioning", "weighting", "offsets", "blocks"]);
    let needing = |rule| all.iter().filter(move |case| case["plan"] == rule).rev().take(6);
    let is_plan = |route: &Route| matches!(route, Route::Propensities(_));
    for known in rules.into_iter().flat_map(needing) {
        let mut graph = graph(known["graph"].as_str().unwrap());
        graph.add_variable("z", false).unwrap();
        let z = graph.find("z").unwrap();
        for node in (graph.partial() | graph.indicators()).iter() {
            graph.add_edge(Edge::directed(z, node)).unwrap();
        }
        let case = Case::new(graph, false, &mut rng);
        let mut study = case.study(Question::AllOnes);
        study.options.response_basis = Basis::Linear;
        let routes = study.identify().estimand.unwrap().routes;
        let Some(Route::Propensities(plan)) = routes.into_iter().rfind(is_plan) else { continue };
        let (prepared, job) = (study.prepare().unwrap(), Job::default());
        let (score, route) = (prepared.require_score().unwrap(), Route::Propensities(plan.clone()));
        let mut fitted = Fitted::new(&route, score, prepared.context(&job)).unwrap();
        let [plain, augmented] = [Method::Ipw, Method::Aipw].map(|method| {
            let estimates = fitted.estimates(method, &score.terms).unwrap();
            (estimates[0].estimate - case.truth(Question::AllOnes)[0]).abs()
        });
        assert!(augmented < TOLERANCE, "{augmented} in {}", case.graph.to_line());
        if plain > 1e-4 {
            tally.note_plan(&plan);
        }
    }
    assert_covers(&tally, &rules);
}

mod validation {
    use super::{FURTHER, assert_covers, further_rules, random_graphs};

    #[test]
    #[ignore = "takes minutes"]
    fn exact_laws_under_the_further_rules() {
        assert_covers(&further_rules(18, 8000, false), &FURTHER);
        assert_covers(&further_rules(19, 3000, true), &[]);
    }

    #[test]
    #[ignore = "takes minutes"]
    fn exact_laws_of_random_graphs() {
        let kinds = ["conditioning", "weighting", "offsets", "blocks", "retry"];
        assert_covers(&random_graphs(12, 6000, false), &kinds);
    }

    #[test]
    #[ignore = "takes minutes"]
    fn exact_monotone_laws_of_random_graphs() {
        assert_covers(&random_graphs(13, 6000, true), &["dropout"]);
    }
}
