//! Two readings of one drawing.

use lacuna::graph::{Graph, Preset, Reading};
use lacuna::identify::Verdict;
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::{self, Study};

use crate::it::estimate::designs::{draw, kept};
use crate::it::estimate::{analyse, assert_close, found, study};

/// dagitty keeps the attributes of nodes, and drops those of the graph.
#[test]
fn the_marks_of_a_reading_and_of_icin_are_on_nodes() {
    for preset in Preset::ALL {
        let graph = Graph::preset(preset, &[("a", true), ("z", false), ("b", true)]).unwrap();
        let text = graph.to_text();
        let on_nodes = text.lines().filter(|line| line.contains('[') || !line.contains('='));
        let back = Graph::parse(&on_nodes.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!((back.reading(), back.is_icin()), (graph.reading(), graph.is_icin()), "{text}");
    }
    assert_eq!(Graph::parse("a -> R_b; b -> R_a").unwrap().reading(), Reading::TrueValues);
    assert!(Graph::parse("dag { model=icin; a -> b; R_a; R_b }").unwrap().is_icin());
}

/// Four visits. People leave by the last value that was recorded, and 6% of visits are skipped by chance.
fn dropout_with_gaps(graph: &str) -> Study {
    let data = draw("base,v1,v2,v3", 20_000, 1, |d| {
        let base = d.normal();
        let (mut row, mut value, mut recorded, mut present) = (vec![base], base, base, true);
        for _ in 0..3 {
            present &= d.happens(1.8 - recorded);
            value = 0.8 * value + 0.6 * d.normal();
            let is_seen = present && d.happens(2.75);
            recorded = if is_seen { value } else { recorded };
            row.push(kept(value, is_seen));
        }
        row
    });
    study(data, graph, "v3")
}

#[test]
fn dropout_with_gaps_is_answered_by_every_method() {
    for graph in ["mar: base,v1,v2,v3", "dropout: base,v1,v2,v3"] {
        let mut study = dropout_with_gaps(graph);
        study.options.methods = vec![
            Method::CompleteCase,
            Method::Regression,
            Method::Ipw,
            Method::Dr,
            Method::Em,
            Method::Mi,
        ];
        let analysis = study::estimates(&study, &Job::default()).unwrap();
        assert!(found(&analysis, Method::CompleteCase, "mean").estimate < -0.15);
        for &method in &study.options.methods[1..] {
            let own = found(&analysis, method, "mean");
            assert!(own.estimate.abs() < 3.0 * own.se, "{graph}: {own:?}");
        }
    }
}

/// x and y each hide the other by its true value, and the mean of y is 0.
fn block_parallel(graph: &str) -> Study {
    let data = draw("x,y", 20_000, 1, |d| {
        let x = d.normal();
        let y = 0.7 * x + 0.7 * d.normal();
        vec![d.seen(x, 0.6 - y), d.seen(y, 0.6 - x)]
    });
    study(data, graph, "y")
}

#[test]
fn each_reading_has_the_other_as_its_rival() {
    let [recorded, true_values] =
        ["mar: x,y", "block-parallel: x,y"].map(|it| analyse(&block_parallel(it)));
    for (own, other, reading) in [
        (&recorded, &true_values, Reading::TrueValues),
        (&true_values, &recorded, Reading::Recorded),
    ] {
        let rival = own.rival.as_ref().unwrap();
        assert_eq!(rival.reading, reading);
        assert_close(rival.estimate.estimate, other.best().unwrap().estimate, 1e-12);
        assert_eq!(own.adjusts_for(), ["x"]);
    }
    let [wrong, right] = [&recorded, &true_values].map(|it| it.best().unwrap());
    assert!(right.estimate.abs() < 3.0 * right.se && wrong.estimate < -5.0 * wrong.se);
}

#[test]
fn a_value_that_hides_itself_is_unidentified_as_recorded_and_no_tilt_gives_back_mar() {
    let mar = block_parallel("mar: x,y");
    let mut censored = mar.clone();
    censored.graph.toggle(mar.graph.parse_edge("y -> R_y").unwrap()).unwrap();
    assert_eq!(censored.identify().estimand.unwrap().verdict, Verdict::NotIdentified);
    censored.options.sensitivity.gamma = Some(vec![0.0, 0.5]);
    let points = &study::sensitivity(&censored, &Job::default()).unwrap().curves[0].points;
    assert_close(points[0].estimate, analyse(&mar).best().unwrap().estimate, 1e-9);
    assert!(points[1].estimate > points[0].high);
}
