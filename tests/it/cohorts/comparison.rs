//! Comparing graphs on files whose patterns no drawn graph would give.

use lacuna::graph::Preset;
use lacuna::job::Job;
use lacuna::study::{self, Comparison, Pinned, SearchOptions, Study};

use super::{by_default, nhefs};
use crate::it::estimate::designs::{draw, kept};

fn compare_presets(study: &Study, presets: &[Preset]) -> Comparison {
    let pin = |&preset: &Preset| Pinned {
        name: preset.to_string(),
        graph: study::preset(study, preset, None).unwrap().graph,
    };
    study::compare(study, &Vec::from_iter(presets.iter().map(pin)), &Job::default()).unwrap()
}

fn above_best(comparison: &Comparison, name: &str) -> f64 {
    let model = comparison.models.iter().find(|model| model.name == name).unwrap();
    model.delta_bic.unwrap_or_else(|| panic!("{name}: {:?}", model.fit))
}

const RIVALS: [Preset; 4] = [Preset::Mcar, Preset::Mar, Preset::BlockParallel, Preset::Icin];

/// Three variables with gaps, of which every row has at least one.
fn without_empty_rows(is_by_true_values: bool) -> Study {
    let data = draw("a,b,c", 4000, 1, |d| {
        loop {
            let a = d.normal();
            let b = 0.6 * a + d.normal();
            let c = 0.5 * b + d.normal();
            let seen = if is_by_true_values {
                [d.happens(0.3 - b), d.happens(0.3 - c), d.happens(0.3 - a)]
            } else {
                let offered = d.uniform(0.0, 4.0) as usize;
                let by = [b, c, a, c][offered];
                let patterns = [
                    [false, true, true],
                    [true, false, true],
                    [true, true, false],
                    [false, false, true],
                ];
                if d.happens(0.5 + by) { patterns[offered] } else { [true; 3] }
            };
            if seen.contains(&true) {
                break vec![kept(a, seen[0]), kept(b, seen[1]), kept(c, seen[2])];
            }
        }
    });
    by_default(data, "c")
}

#[test]
fn mar_is_not_punished_for_the_rows_that_a_file_never_holds() {
    let comparison = compare_presets(&without_empty_rows(false), &RIVALS);
    assert!(above_best(&comparison, "mar") < 10.0 && above_best(&comparison, "mcar") > 100.0);
}

#[test]
fn a_drawn_graph_is_scored_given_that_a_row_is_in_the_file() {
    let comparison = compare_presets(&without_empty_rows(true), &RIVALS);
    assert!(comparison.is_truncated);
    assert!(
        above_best(&comparison, "block-parallel") < 10.0 && above_best(&comparison, "mar") > 10.0
    );
}

#[test]
fn wide_mixed_data_are_compared_and_searched() {
    let population = nhefs();
    let [study, _] = population.studies(population.design('b').sample(1500, 1), None);
    let comparison = compare_presets(&study, &RIVALS[..3]);
    for model in &comparison.models {
        assert!(
            model.fit.is_ok() && model.answers.best.is_some(),
            "{}: {:?} {:?}",
            model.name,
            model.fit.as_ref().err(),
            model.answers.withheld
        );
    }
    let found = study::search(&study, &SearchOptions::default(), &Job::default()).unwrap();
    let best = &found.comparison.models[0].graph;
    let mut causes: Vec<String> = best
        .edges()
        .filter(|edge| best.indicators().contains(edge.to))
        .map(|edge| best.edge_label(edge))
        .collect();
    causes.sort();
    assert_eq!(causes, ["age -> R_sbp", "wt71 -> R_sbp"]);
}
