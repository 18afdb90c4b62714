use lacuna::graph::{Edge, EdgeKind, Graph, Preset};
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::simulate::Simulator;
use lacuna::study::{self, simulation};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{assert_near, expit, model, numbers, sample};

const ROWS: usize = 100_000;

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn betas_give_the_covariances_of_path_analysis() {
    let table = sample(&model("x -> y [beta=2]  y <-> z [beta=-0.5]  x [sd=0.5]"), ROWS).complete;
    let [x, y, z] = ["x", "y", "z"].map(|name| numbers(&table, name));
    let moment = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    assert_near(moment(&x, &y), 0.5, 0.02);
    assert_near(moment(&y, &y), 1.0 + 0.5 + 1.0, 0.05);
    assert_near(moment(&y, &z), -0.5, 0.03);
    assert_near(moment(&x, &z), 0.0, 0.01);
}

#[test]
fn a_positive_beta_into_an_indicator_raises_the_odds_of_being_observed() {
    let drawn = sample(&model("y [binary]  y -> R_y [beta=1.5]  R_y [intercept=-0.5]"), ROWS);
    let (complete, observed) = (numbers(&drawn.complete, "y"), numbers(&drawn.observed, "y"));
    for (y, log_odds) in [(0.0, -0.5), (1.0, 1.0)] {
        let rows = complete.iter().zip(&observed).filter(|(value, _)| **value == y);
        assert_near(mean(rows.map(|(_, seen)| f64::from(*seen == y))), expit(log_odds), 0.01);
    }
}

#[test]
fn targets_are_met_whatever_the_causes() {
    let text = "x [mean=50, sd=10]  g [levels=\"1,2,3\", shares=\"0.2,0.3,0.5\"]  y [mean=7]
                x -> { g y }  g -> y  { x g } -> R_y  R_y [missing=0.4]";
    let drawn = sample(&model(text), ROWS);
    assert_near(drawn.observed.column("y").unwrap().missing() as f64 / ROWS as f64, 0.4, 0.01);
    assert_near(mean(numbers(&drawn.complete, "y")), 7.0, 0.03);
    assert_near(
        mean(numbers(&drawn.complete, "g").iter().map(|&g| f64::from(g == 2.0))),
        0.3,
        0.01,
    );
}

#[test]
fn dropout_edges_give_monotone_data() {
    let table =
        sample(&model("a -> b  a -> R_b  R_a -> R_b [dropout]  R_b [missing=0.2]"), ROWS).observed;
    let rows = || numbers(&table, "a").into_iter().zip(numbers(&table, "b"));
    assert!(rows().all(|(a, b)| b.is_nan() || !a.is_nan()));
    assert_near(
        mean(rows().filter(|(a, _)| !a.is_nan()).map(|(_, b)| b.is_nan().into())),
        0.2,
        0.01,
    );
}

#[test]
fn icin_is_simulated_as_block_parallel() {
    let variables = [("a", true), ("b", true), ("c", false)];
    let [mut icin, mut parallel] = [Preset::Icin, Preset::BlockParallel].map(|preset| {
        Simulator::new(&Graph::preset(preset, &variables).unwrap(), 1).unwrap().equations()
    });
    icin.sort();
    parallel.sort();
    assert_eq!(icin, parallel);
}

#[test]
fn the_model_seed_moves_only_the_defaults() {
    let equations =
        |text: &str, seed| Simulator::new(&text.parse().unwrap(), seed).unwrap().equations();
    assert_ne!(equations("x -> y", 1), equations("x -> y", 2));
    assert_eq!(equations("x -> y [beta=1]", 1), equations("x -> y [beta=1]", 2));
    let larger = equations("w -> v  x -> y", 1);
    assert!(equations("x -> y", 1).iter().all(|equation| larger.contains(equation)));
}

#[test]
fn any_legal_graph_gives_usable_data() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for seed in 0..25 {
        let mut graph: Graph = "a b c [binary] d R_a R_b R_c u [latent]".parse().unwrap();
        for _ in 0..random.random_range(0..60) {
            let [from, to] = [(); 2].map(|()| graph.id_at(random.random_range(0..8)).unwrap());
            let kind =
                if random.random_bool(0.3) { EdgeKind::Bidirected } else { EdgeKind::Directed };
            _ = graph.add_edge(Edge::new(from, to, kind));
        }
        let table = sample(&Simulator::new(&graph, seed).unwrap(), 4000).observed;
        assert_eq!(table.columns().len(), 4);
        for (name, share) in [("a", 0.25), ("b", 0.25), ("c", 0.25), ("d", 0.0)] {
            assert_near(table.column(name).unwrap().missing() as f64 / 4000.0, share, 0.03);
        }
    }
}

#[test]
fn a_study_keeps_its_question_on_data_like_its_own() {
    let job = Job::default();
    for name in study::SAMPLE_NAMES.into_iter().filter(|&name| name != "worlds") {
        let real = study::sample(name).unwrap();
        let model = simulation::model(&real, 1).unwrap();
        let simulated = simulation::simulated(&real, &model, 20_000, 1, &job).unwrap();
        let truth = &simulation::truth(&simulated, &model, &job).unwrap()[0];
        let analysis = study::analyse(&simulated, &job).unwrap();
        let estimate = analysis.estimate(Method::Ipw, &truth.term).unwrap();
        assert_near(estimate.estimate, truth.value, 4.0 * estimate.se);
    }
}

#[test]
fn faulty_attributes_are_named() {
    let texts = [
        "y [missing=0.3]",
        "R_y [missing=30]",
        "R_y [mising=0.3]",
        "R_y [missing=0.3, intercept=1]",
        "y [sd=0]",
        "y [binary, sd=2]",
        "y [levels=\"a,a\"]",
        "y [levels=\"a,b,c\", shares=\"0.5,0.5\"]",
        "x -> y [squared=big]",
        "x -> y [dropout]",
        "x -> y [beta=\"1e300\"]",
        "u [latent]",
    ];
    let error = |text: &str| Simulator::new(&text.parse().unwrap(), 1).unwrap_err();
    insta::assert_snapshot!(texts.map(|text| format!("{text}\n  {}\n", error(text))).concat());
}
