//! The three methods against exact laws, closed forms and simulations with a known truth.

use lacuna::fit::Basis;

use super::laws::*;
use super::*;

#[test]
fn em_recovers_an_exact_law() {
    for graph in [SCENARIO_2, "icin x1 x2 x3"] {
        for (question, truth) in [("x1", 0.5), ("x3", 0.5), ("x1=1 & x2=1", 0.5 * expit(1.2))] {
            let mut study = study_of(&exact_scenario_2(1.0), graph, question, &ALL_THREE);
            study.population.counts = Some("n".to_owned());
            (study.options.response_basis, study.options.outcome_basis) =
                (Basis::Saturated, Basis::Saturated);
            let analysis = run(&study);
            assert_close(answer(&analysis, Method::Em, "mean").estimate, truth, 1e-8);
            assert_is!(
                why_withheld(&analysis, Method::Mi),
                Reason::Fit(FitReason::FractionsOfPeople)
            );
            assert_is!(reason(&analysis, Method::Bayes), ModelReason::PosteriorWithFractions);
        }
    }
}

/// Three routes to one posterior: quadrature with Louis's information, and two uses of the chains.
#[test]
fn the_methods_agree_and_remove_the_bias_of_mar() {
    for kind in [Kind::Binary, Kind::Continuous] {
        let table = kind.sample(1500, 1);
        let analysis = run(&study_of(&table, SCENARIO_2, "x3", &ALL_THREE));
        let em = answer(&analysis, Method::Em, "mean");
        assert_near_truth(em, kind.true_mean());
        for (method, slack) in [(Method::Bayes, 0.12), (Method::Mi, 0.3)] {
            let own = answer(&analysis, method, "mean");
            assert!((own.estimate - em.estimate).abs() < 2.0 * slack * em.se, "{own:?} {em:?}");
            assert_close(own.se, em.se, slack);
        }
        let report = analysis.likelihood.methods.em.as_ref().unwrap();
        assert_eq!(report.exact, kind == Kind::Binary);

        // This is the error of the coarser rule. At a twentieth, it adds 0.1% to the total error.
        assert!(report.terms[0].integration_error < 0.05 * em.se);
        let naive = run(&study_of(&table, "mar", "x3", &[Method::Em]));
        assert!(answer(&naive, Method::Em, "mean").estimate < em.estimate - 0.5 * em.se);
    }
}

#[test]
fn on_monotone_data_em_is_sequential_regression() {
    let table = draw(["base", "v1", "v2", "v3"], 300, 2, |random| {
        let mut row = [random.normal(); 4];
        for visit in 1..4 {
            let next = 0.5 + 0.7 * row[visit - 1] + random.normal();
            row[visit] = random.hide(next, -1.8 + 0.6 * row[visit - 1]);
        }
        row
    });
    let mut study =
        study_of(&table, "dropout", "v3", &[Method::Regression, Method::Em, Method::Mi]);
    study.options.outcome_basis = Basis::Linear;
    let analysis = run(&study);
    assert_close(
        answer(&analysis, Method::Em, "mean").estimate,
        answer(&analysis, Method::Regression, "mean").estimate,
        1e-8,
    );
    assert_near_truth(answer(&analysis, Method::Mi, "mean"), 0.5 * (1.0 + 0.7 + 0.49));
}

/// A second, categorical, incomplete column that is missing in one row forces the general path.
#[test]
fn the_general_path_agrees_with_the_normal_one() {
    let mut rows = draw_rows(400, 3, |random| {
        let (x, shared) = (random.normal(), random.normal());
        let (a, b) = (x + shared + random.normal(), shared - x + random.normal());
        [x, random.coin(0.0), random.hide(a, x - 1.0), random.hide(b, -x - 1.0)]
    });
    let fit = |rows: &[[f64; 4]]| {
        run(&study_of(&table_of(["x", "g", "a", "b"], rows), "mar", "b ~ a", &[Method::Em]))
    };
    let normal = fit(&rows);
    rows.push([0.0, f64::NAN, f64::NAN, f64::NAN]);
    let general = fit(&rows);
    assert_eq!(
        (normal.likelihood.methods.model.len(), general.likelihood.methods.model.len()),
        (1, 3)
    );
    assert_close(
        answer(&general, Method::Em, "a").estimate,
        answer(&normal, Method::Em, "a").estimate,
        0.02,
    );
    assert_close(answer(&general, Method::Em, "a").se, answer(&normal, Method::Em, "a").se, 0.003);
}

/// The graph draws no edge between variables, and the covariate goes missing with the outcome.
#[test]
fn imputations_hold_the_analysis_whatever_the_graph_leaves_out() {
    let table = draw(["x", "g", "y"], 1200, 4, |random| {
        let (x, g) = (random.normal(), random.coin(0.0));
        let y = 0.3 * x + 0.5 * g + 1.5 * x * g + random.normal();
        [random.hide(x, 0.6 * y - 0.8), g, y]
    });
    let analysis = run(&study_of(&table, "dag { g; x; y -> R_x }", "y ~ x + g + x:g", &ALL_THREE));
    ALL_THREE.iter().for_each(|&method| assert_near_truth(answer(&analysis, method, "x:g"), 1.5));
}

#[test]
fn a_product_of_two_missing_numbers_is_kept() {
    let table = draw(["a", "b", "y"], 600, 5, |random| {
        let (a, b) = (random.normal(), random.normal());
        let y = 0.5 * a + 0.5 * b + 0.8 * a * b + random.normal();
        [random.hide(a, 0.3 * y - 1.2), random.hide(b, -1.2), y]
    });
    let analysis = run(&study_of(&table, "mar", "y ~ a + b + a:b", &[Method::Em, Method::Mi]));
    for method in [Method::Em, Method::Mi] {
        assert_near_truth(answer(&analysis, method, "a:b"), 0.8);
    }
}

#[test]
fn a_logistic_outcome_with_mixed_missing_predictors() {
    let table = draw(["x", "g", "y"], 900, 6, |random| {
        let g = random.coin(0.0);
        let x = g + random.normal();
        let y = random.coin(x - 1.2 * g);
        [random.hide(x, 1.5 * y - 1.5), random.hide(g, -1.0 - y), y]
    });
    let analysis = run(&study_of(&table, "mar", "y ~ x + g", &ALL_THREE));
    for method in ALL_THREE {
        assert_near_truth(answer(&analysis, method, "x"), 1.0);
        assert_near_truth(answer(&analysis, method, "g"), -1.2);
        assert_close(
            answer(&analysis, method, "x").se,
            answer(&analysis, Method::Em, "x").se,
            0.25,
        );
    }
}

#[test]
fn groups_subgroups_and_thresholds() {
    let table = draw(["z", "dose", "y"], 1000, 7, |random| {
        let (z, dose) = (random.normal(), random.coin(0.0) + random.coin(0.0));
        let y = 2.0 * f64::from(dose == 1.0) + 0.6 * z + 0.8 * random.normal();
        [z, random.hide(dose, z - 1.5), random.hide(y, z - 1.0)]
    });
    let grouped = run(&study_of(&table, "mar", "y by dose", &ALL_THREE));
    let mut study = study_of(&table, "mar", "y>2", &ALL_THREE);
    study.population.filter = Some("dose=1".parse().unwrap());
    let narrowed = run(&study);
    for method in ALL_THREE {
        assert_near_truth(answer(&grouped, method, "1 - 0"), 2.0);
        assert_near_truth(answer(&grouped, method, "2 - 0"), 0.0);
        assert_near_truth(answer(&narrowed, method, "mean"), 0.5);
    }
    assert_noticed!(narrowed.warnings, Notice::Model(ModelNotice::NormalThreshold(name)) if name == "y");
}

#[test]
fn each_group_has_its_own_slopes() {
    let table = draw(["z", "arm", "y"], 1000, 12, |random| {
        let (z, arm) = (random.normal(), random.coin(0.0));
        let y = (4.0 * arm - 2.0) * z + random.normal();
        [z, arm, random.hide(y, 1.2 * z)]
    });
    let analysis = run(&study_of(&table, "mar", "y by arm", &ALL_THREE));
    ALL_THREE.iter().for_each(|&method| assert_near_truth(answer(&analysis, method, "1 - 0"), 0.0));
}

#[test]
fn counts_stand_for_repeated_rows() {
    let rows = draw_rows(80, 8, |random| {
        let x = random.normal();
        let y = x + random.normal();
        [x, random.hide(y, x - 0.5), 1.0 + 3.0 * random.coin(x)]
    });
    let repeated: Vec<_> = rows.iter().flat_map(|row| vec![*row; row[2] as usize]).collect();
    let mut counted = study_of(&table_of(["x", "y", "n"], &rows), "mar x y", "y", &ALL_THREE);
    counted.population.counts = Some("n".to_owned());
    let (counted, repeated) = (
        run(&counted),
        run(&study_of(&table_of(["x", "y", "n"], &repeated), "mar x y", "y", &ALL_THREE)),
    );
    for (method, slack) in [(Method::Em, 1e-7), (Method::Bayes, 0.1), (Method::Mi, 0.4)] {
        let (own, other) = (answer(&counted, method, "mean"), answer(&repeated, method, "mean"));
        assert!((own.estimate - other.estimate).abs() < 2.0 * slack * other.se);
        assert_close(own.se, other.se, slack);
    }
}

/// With one incomplete column, the weighted pseudo-likelihood is weighted regression imputation.
#[test]
fn sampling_weights_give_the_weighted_regression_and_its_sandwich() {
    let table = draw(["x", "y", "w"], 400, 9, |random| {
        let (x, w) = (random.normal(), 1.0 + 4.0 * random.coin(0.0));
        let y = x + 0.5 * w + random.normal();
        [x, random.hide(y, x - 1.0), w]
    });
    let mut study =
        study_of(&table, "mar x y", "y", &[Method::Regression, Method::Em, Method::Bayes]);
    study.population.weights = Some("w".to_owned());
    study.options.outcome_basis = Basis::Linear;
    let analysis = run(&study);
    let (em, regression) =
        (answer(&analysis, Method::Em, "mean"), answer(&analysis, Method::Regression, "mean"));
    assert_close(em.estimate, regression.estimate, 1e-7);
    assert_close(em.se, regression.se, 1e-6);
    assert_is!(reason(&analysis, Method::Bayes), ModelReason::PosteriorWithDesign);
}

#[test]
fn with_nothing_missing_all_give_the_ordinary_answer() {
    let table = draw(["x", "y"], 60, 10, |random| [random.normal(), random.normal()]);
    let analysis = run(&study_of(
        &table,
        "mar",
        "y",
        &[Method::CompleteCase, Method::Em, Method::Mi, Method::Bayes],
    ));
    let plain = answer(&analysis, Method::CompleteCase, "mean");
    assert_close(answer(&analysis, Method::Em, "mean").se, plain.se, 1e-10);
    assert_close(
        answer(&analysis, Method::Mi, "mean").se,
        plain.se * (60.0_f64 / 59.0).sqrt(),
        1e-10,
    );
    assert_close(answer(&analysis, Method::Bayes, "mean").se, plain.se, 0.05);
}

#[test]
fn units_do_not_matter() {
    let answers = [(0.0, 1.0), (1e9, 1e3), (0.0, 1e-9)].map(|(origin, unit)| {
        let table = draw(["x", "y"], 200, 11, |random| {
            let x = random.normal();
            let y = x + random.normal();
            [
                random.hide(origin + unit * x, 0.5 * y - 1.5),
                random.hide(origin + unit * y, 0.5 * x - 1.5),
            ]
        });
        let analysis = run(&study_of(&table, "block-parallel", "y", &[Method::Em]));
        let em = answer(&analysis, Method::Em, "mean");
        [(em.estimate - origin) / unit, em.se / unit]
    });
    for [estimate, se] in answers {
        assert!((estimate - answers[0][0]).abs() < 1e-5 && (se - answers[0][1]).abs() < 1e-5);
    }
}
