//! Invariances, and the sandwich against a numerical derivative of the whole analysis.

use std::sync::Arc;

use lacuna::data::{Column, Table, Values};
use lacuna::fit::{Design, DesignColumn, Feature, Masses, Rows, Seed, Side, Tape};
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::{self, Data, Study};

use super::designs::{
    curved, dropout, missing_covariate, scenario_2, self_censoring, skewed_covariate,
};
use super::{ADJUSTED, analyse, assert_close, found, narrowed, with_basis};

fn table(study: &Study) -> &Table {
    study.data.as_ref().unwrap().table()
}

fn with_columns(study: &Study, columns: Vec<Column>) -> Study {
    Study { data: Some(Data::from_table(Table::new(columns).unwrap())), ..study.clone() }
}

fn counted(study: &Study, counts: Vec<f64>) -> Study {
    let mut study =
        with_columns(study, [table(study).columns(), &[Column::numeric("n", counts)]].concat());
    study.population.counts = Some("n".into());
    study
}

fn numbers<'a>(study: &'a Study, name: &str) -> &'a [f64] {
    let Values::Numeric(values) = &table(study).column(name).unwrap().values else { panic!() };
    values
}

/// The sandwich is Σ count · (∂ estimate / ∂ count)². Each row counts about ten times, so that
/// few rows reach the weighted fits, and unevenly, so that no nudge moves a quartile.
pub fn check_sandwich(study: &Study, results: impl Fn(&Study) -> Vec<(f64, f64)>) {
    let rows = table(study).rows();
    let count = |row: usize| 10.0 + (row as f64).sqrt() / 10.0;
    let mut study = study.clone();
    study.options.extrapolate = true;
    let study = &study;
    let nudged = |row: usize, by: f64| {
        results(&counted(study, (0..rows).map(|i| count(i) + by * f64::from(i == row)).collect()))
    };
    let base = nudged(0, 0.0);
    assert!(!base.is_empty());
    let mut variances = vec![0.0; base.len()];
    for row in 0..rows {
        for ((variance, up), down) in
            variances.iter_mut().zip(nudged(row, 1e-3)).zip(nudged(row, -1e-3))
        {
            *variance += count(row) * ((up.0 - down.0) / 2e-3).powi(2);
        }
    }
    for ((_, se), variance) in base.into_iter().zip(variances) {
        assert_close(se / f64::sqrt(variance), 1.0, 1e-5);
    }
}

#[test]
fn standard_errors_count_every_fitted_piece() {
    let mnar = with_basis(scenario_2(150, 1), "linear");
    let asking = |question: &str| Study {
        estimand: Some(lacuna::question::Estimand::Regression(question.parse().unwrap())),
        ..mnar.clone()
    };
    let event = Study {
        estimand: Some(
            lacuna::question::Estimand::parse_mean("x3>1 & x1<1", None, |_| false).unwrap(),
        ),
        ..mnar.clone()
    };
    for study in [
        asking("x3 ~ x1"),
        narrowed(mnar.clone(), "x1>-0.5"),
        event,
        mnar.clone(),
        dropout(90, 1, false, false),
        missing_covariate(60, 1),
    ] {
        check_sandwich(&study, |study| {
            let analysis = analyse(study);
            assert_eq!(analysis.withheld, []);
            analysis.estimates.iter().map(|estimate| (estimate.estimate, estimate.se)).collect()
        });
    }
}

#[test]
fn standard_errors_are_right_when_the_outcome_itself_is_predicted() {
    let mut row = 0;
    let data = super::designs::draw("g,a,b,c,d,e,f,y", 50, 1, |d| {
        row += 1;
        let x = [(); 6].map(|()| d.normal());
        let y = x[0] + d.normal();
        [&[f64::from(row <= 2)][..], &x, &[d.seen(y, if row <= 2 { 30.0 } else { 0.5 * x[0] })]]
            .concat()
    });
    let study = with_basis(
        super::study(data, "dag { { g a b c d e f } -> y; a -> R_y }", "y ~ g + a"),
        "linear",
    );
    check_sandwich(&study, |study| {
        analyse(study).estimates.iter().map(|estimate| (estimate.estimate, estimate.se)).collect()
    });
}

#[test]
fn standard_errors_under_a_shift_or_tilt_do_too() {
    for study in [
        self_censoring(60, 1),
        scenario_2(120, 2),
        dropout(80, 2, false, false),
        missing_covariate(60, 2),
    ] {
        let mut study = with_basis(study, "linear");
        study.options.sensitivity.delta = Some(vec![0.7]);
        study.options.sensitivity.gamma = Some(vec![-0.4]);
        if study.estimand.as_ref().unwrap().columns().len() > 1 {
            study.options.sensitivity.term = Some("(Intercept)".into());
        }
        check_sandwich(&study, |study| {
            let curves = study::sensitivity(study, &Job::default()).unwrap().curves;
            curves.iter().map(|curve| (curve.points[0].estimate, curve.points[0].se)).collect()
        });
    }
}

/// An augmented total with known odds is linear in one least-squares fit, so nothing is approximate.
#[test]
fn left_out_influence_equals_refitting_without_the_person() {
    let study = curved(40, 1, false, true);
    let [x, z, y] = ["x", "z", "y"].map(|name| numbers(&study, name));
    let column = |values: &[f64]| {
        DesignColumn::of("", Feature::raw(Arc::new(values.to_vec())), String::new())
    };
    let curve = column(x).times(&column(x));
    // The last column repeats an earlier one.
    let design = Arc::new(Design::Columns(vec![
        DesignColumn::intercept(),
        column(x),
        column(z),
        curve,
        column(z),
    ]));
    let [seen, unseen] =
        [false, true].map(|is_missing| Rows::all(40).filter(|row| y[row].is_nan() == is_missing));
    let counts: Vec<f64> = (0..40).map(|row| f64::from(1 + row % 2)).collect();
    for is_weighted in [false, true] {
        let run = |counts: Vec<f64>| {
            let mut tape = Tape::new(40, &Masses::counted(counts), &Job::default());
            let values = tape.data(&seen, seen.indices().map(|row| y[row]).collect());
            let odds = tape.data(&seen, seen.indices().map(|row| (-0.5 * x[row]).exp()).collect());
            let weight = is_weighted.then_some(odds);
            let projection = tape.projection(design.clone(), Side { rows: seen.clone(), weight });
            let response = tape.weigh(weight, values);
            let fit = tape.project(&projection, response);
            let fitted = tape.predict(fit, &seen);
            let residual = tape.difference(values, fitted);
            let totals = [values, tape.predict(fit, &unseen), tape.product(odds, residual)];
            let left_out = tape
                .influences(&[Seed::totals(&totals)], true)
                .unwrap()
                .remove(0)
                .left_out
                .unwrap();
            (totals.iter().map(|&var| tape.total(var)).sum::<f64>(), left_out)
        };
        let (whole, left_out) = run(counts.clone());
        for row in 0..40 {
            let mut fewer = counts.clone();
            fewer[row] -= 1.0;
            assert_close(left_out[row], whole - run(fewer).0, 1e-9);
        }
    }
}

/// The jackknife refits the response model too, so the two agree only roughly.
#[test]
fn a_slope_that_rests_on_few_rows_has_the_jackknifes_error() {
    let mut ratios: Vec<f64> = (0..9)
        .map(|seed| {
            let mut study = with_basis(skewed_covariate(120, seed), "linear");
            study.options.methods = vec![Method::Dr];
            study.options.extrapolate = true;
            let slope = |study: &Study| found(&analyse(study), Method::Dr, "x").clone();
            let without = |row: usize| {
                slope(&counted(&study, (0..120).map(|i| f64::from(i != row)).collect()))
            };
            let values: Vec<f64> = (0..120).map(|row| without(row).estimate).collect();
            let mean = values.iter().sum::<f64>() / 120.0;
            let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            slope(&study).spread.corrected.sqrt() / (squares * 119.0 / 120.0).sqrt()
        })
        .collect();
    ratios.sort_by(f64::total_cmp);
    assert_close(ratios[4], 1.0, 0.1);
}

#[track_caller]
fn assert_same(a: &Study, b: &Study, tolerance: f64) {
    let (a, b) = (analyse(a), analyse(b));
    assert_eq!((a.estimates.len(), b.estimates.len()), (5, 5));
    for (a, b) in a.estimates.iter().zip(&b.estimates) {
        assert_close(a.estimate, b.estimate, tolerance);
        assert_close(a.se, b.se, tolerance);
    }
}

#[test]
fn counts_equal_repeated_rows_in_any_order() {
    for seed in 0..4 {
        let study = scenario_2(700, seed);
        let copies = |row: usize| (row * 7 + seed as usize) % 4;
        let repeated: Vec<usize> = (0..700).rev().flat_map(|row| vec![row; copies(row)]).collect();
        let expanded = with_columns(&study, table(&study).take(&repeated).columns().to_vec());
        assert_same(
            &counted(&study, (0..700).map(|row| copies(row) as f64).collect()),
            &expanded,
            1e-8,
        );
    }
}

#[test]
fn a_covariates_unit_and_origin_change_nothing() {
    for (seed, scale, origin) in [(1, 1e-6, 0.0), (2, 86400.0, 1.7e9), (3, -3.0, 2020.0)] {
        let study = curved(1200, seed, true, true);
        let mut columns = table(&study).columns().to_vec();
        columns[0] =
            Column::numeric("x", numbers(&study, "x").iter().map(|x| x * scale + origin).collect());
        // Reversing a variable moves each knot to the neighbouring value.
        assert_same(&study, &with_columns(&study, columns), if scale > 0.0 { 1e-8 } else { 1e-3 });
    }
}

#[test]
fn results_are_identical_at_any_thread_count() {
    let run = |threads: usize| {
        let mut study = scenario_2(30_000, 1);
        study.options.methods = vec![Method::Dr];
        let analysis = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| analyse(&study));
        (analysis.estimates, analysis.odds_ratios, analysis.edge_tests)
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn remembered_terms_give_the_same_numbers_as_fresh_ones() {
    let (mut edited, mut fresh) = (scenario_2(800, 1), scenario_2(800, 1));
    let before = analyse(&edited);
    for study in [&mut edited, &mut fresh] {
        study.graph.toggle(study.graph.parse_edge("x2 -> R_x3").unwrap()).unwrap();
    }
    assert_eq!(analyse(&edited).estimates, analyse(&fresh).estimates);
    assert_eq!(analyse(&edited).odds_ratios, analyse(&fresh).odds_ratios);
    assert_ne!(analyse(&edited).estimates, before.estimates);
}

#[test]
fn each_rows_weight_reproduces_the_estimate() {
    let study = scenario_2(600, 1);
    let analysis = analyse(&study);
    for method in ADJUSTED {
        let weights = study::row_weights(&study, method, &Job::default()).unwrap();
        let used = weights.iter().zip(numbers(&study, "x3")).filter(|(weight, _)| **weight != 0.0);
        let mean = used.map(|(weight, x)| weight * x).sum::<f64>() / weights.iter().sum::<f64>();
        assert_close(mean, found(&analysis, method, "mean").estimate, 1e-10);
    }
}

#[test]
fn the_bootstrap_agrees_with_the_sandwich_and_repeats_with_its_seed() {
    let mut study = curved(400, 1, false, false);
    study.options.bootstrap = 300;
    let analysis = analyse(&study);
    let bootstrap = analysis.bootstrap.as_ref().unwrap();
    for (interval, estimate) in bootstrap.intervals.iter().zip(&analysis.estimates) {
        // The standard error of a standard error from 300 samples is 4%.
        assert_close(interval.se.unwrap() / estimate.se, 1.0, 0.15);
        assert!(
            interval.low.unwrap() < estimate.estimate && estimate.estimate < interval.high.unwrap()
        );
    }
    assert_eq!(analyse(&study).bootstrap, analysis.bootstrap);
    study.options.seed += 1;
    assert_ne!(analyse(&study).bootstrap, analysis.bootstrap);
}

#[test]
fn weighting_balances_the_covariates_in_the_pictures() {
    let study = curved(3000, 1, false, false);
    let pictures = study::pictures(&study, &Job::default()).unwrap().unwrap();
    let x = &pictures.balance[0];
    assert!(x.covariate == "x" && x.before > 0.1 && x.after.abs() < 0.02, "{x:?}");
    let complete = numbers(&study, "y").iter().filter(|y| !y.is_nan()).count() as f64;
    let rows = |bins: &[lacuna::estimate::Bin]| bins.iter().map(|bin| bin.rows).sum::<f64>();
    let overlap = &pictures.overlap[0];
    assert_eq!(
        [rows(&pictures.weights), rows(&overlap.observed), rows(&overlap.missing)],
        [complete, complete, 3000.0 - complete]
    );
    for [x, chance, low, high] in &pictures.curves[0].points {
        assert_close(*chance, lacuna::fit::expit(-1.0 - 0.5 * x), 0.06);
        assert!(low < chance && chance < high);
    }
}
