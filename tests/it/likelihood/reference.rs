//! Against results from other software. tests/reference/likelihood.R prints those from R.

use lacuna::impute::Pooled;

use super::*;

const AIR: &str = "mar Ozone Solar.R Wind Temp";

/// lavaan 0.6-14, with missing = "ml" and observed information.
#[test]
fn the_normal_fit_of_airquality_matches_lavaan() {
    let study = study_of(&sample_table("airquality.csv"), AIR, "Ozone", &[Method::Em]);
    let columns = ["Ozone", "Solar.R", "Wind", "Temp"];
    let means = [41.871172812165, 184.846806804154, 9.95751635418856, 77.8823528979478];
    let errors = [2.7824979277404, 7.42837245100892, 0.283885476126388, 0.76271688060239];
    let covariance: [&[f64]; 4] = [
        &[1044.01864723963],
        &[942.529841412311, 8090.7016504016],
        &[-64.6359282440758, -17.3353807101735, 12.3304174103485],
        &[209.563503484517, 238.073312709064, -15.1723184135529, 89.0057668705497],
    ];
    for (place, column) in columns.into_iter().enumerate() {
        // Each covariance shows in the slope on a later column.
        for (other, expected) in columns.iter().zip(&covariance[place][..place]) {
            let estimand = Estimand::Regression(format!("{other} ~ {column}").parse().unwrap());
            let analysis = run(&Study { estimand: Some(estimand), ..study.clone() });
            let slope = answer(&analysis, Method::Em, column).estimate;
            assert_close(slope * covariance[place][place], *expected, 1e-6);
        }
        let analysis = run(&Study { estimand: Some(Estimand::mean_of(column)), ..study.clone() });
        assert_close(answer(&analysis, Method::Em, "mean").estimate, means[place], 1e-6);
        assert_close(answer(&analysis, Method::Em, "mean").se, errors[place], 1e-4);
        let trace = &analysis.likelihood.methods.em.unwrap().log_likelihood_trace;
        assert!(trace.len() > 3 && trace.windows(2).all(|pair| pair[1] >= pair[0] - 1e-9));
    }
}

#[test]
fn a_regression_by_em_matches_lavaan() {
    let analysis = run(&study_of(
        &sample_table("airquality.csv"),
        AIR,
        "Ozone ~ Solar.R + Wind + Temp",
        &[Method::Em],
    ));
    let lavaan = [
        ("(Intercept)", -67.7532777, 22.608951),
        ("Solar.R", 0.06095458, 0.02290992),
        ("Wind", -3.1126452, 0.6358455),
        ("Temp", 1.6608564, 0.2486791),
    ];
    for (term, estimate, se) in lavaan {
        assert_close(answer(&analysis, Method::Em, term).estimate, estimate, 1e-5);
        assert_close(answer(&analysis, Method::Em, term).se, se, 1e-4);
    }
}

/// mice 3.15.0 with method = "norm" and 200 imputations: estimate, standard error, and the estimate's
/// Monte Carlo error.
#[test]
fn the_posterior_of_a_regression_agrees_with_normal_imputation_in_mice() {
    let question = "Ozone ~ Solar.R + Wind + Temp";
    let analysis = run(&study_of(&sample_table("airquality.csv"), AIR, question, &[Method::Bayes]));
    for (term, estimate, se, error) in [
        ("(Intercept)", -68.8313793640066, 23.2727582452576, 0.914747936501588),
        ("Solar.R", 0.0609950764208916, 0.0237322956056461, 0.00089569809106195),
        ("Wind", -3.08720801966174, 0.654869182790233, 0.0245373872681256),
        ("Temp", 1.6742702354672, 0.253972013727093, 0.00954448254625167),
    ] {
        assert!((answer(&analysis, Method::Bayes, term).estimate - estimate).abs() < 4.0 * error);
        assert_close(answer(&analysis, Method::Bayes, term).se, se, 0.06);
    }
}

/// mice 3.15.0 with its default matching and 500 imputations. The two choose donors differently, and
/// mice's own two methods differ by up to 0.28 standard errors here.
#[test]
fn a_pooled_regression_agrees_with_mice() {
    let question = "Ozone ~ Solar.R + Wind + Temp";
    let mut study = study_of(&sample_table("airquality.csv"), AIR, question, &[Method::Mi]);
    study.options.imputations = 500;
    let analysis = run(&study);
    for (term, estimate, se) in [
        ("(Intercept)", -64.883349, 23.5625468),
        ("Solar.R", 0.061435, 0.0226388),
        ("Wind", -2.995591, 0.6532370),
        ("Temp", 1.603716, 0.2564295),
    ] {
        assert!(
            (answer(&analysis, Method::Mi, term).estimate - estimate).abs() < 0.28 * se,
            "{term}"
        );
        assert_close(answer(&analysis, Method::Mi, term).se, se, 0.06);
    }
}

/// mice's pool.scalar, with n = 30 and k = 2, and with n = Inf.
#[test]
fn rubins_rules_match_mice() {
    let (estimates, variances) = ([10.2, 11.1, 9.8, 10.7, 10.4], [0.81, 0.92, 0.77, 0.88, 0.85]);
    let cases = [
        (28.0, 14.7574266649735, 0.34008797156786, 8.16337245488804),
        (f64::INFINITY, 60.8785246151503, 0.279613023205185, 8.30714874661603),
    ];
    for (complete, freedom, information, low) in cases {
        let pooled = Pooled::new(&estimates, &variances, complete);
        assert_close(pooled.total, 1.1376, 1e-12);
        assert_close(pooled.degrees_of_freedom, freedom, 1e-10);
        assert_close(pooled.missing_information, information, 1e-10);
        assert_close(pooled.estimate - pooled.multiplier() * pooled.total.sqrt(), low, 1e-8);
    }
}

/// The statistic from lavaan's fit. naniar prints 35.1, 14 and 0.00142.
#[test]
fn littles_test_matches_naniar() {
    let little = run(&study_of(&sample_table("airquality.csv"), "mar", "Ozone", &[Method::Dr]))
        .likelihood
        .little
        .unwrap();
    assert_eq!(little.df, 14);
    assert_close(little.statistic, 35.1061750773537, 1e-6);
    assert_close(little.p, 0.00141775878876695, 1e-5);
}

/// Under icin the model is saturated, so EM must reach the closed form.
#[test]
fn the_slovenian_poll_has_its_known_answers() {
    let question = "attendance=yes & independence=yes";
    for (preset, share) in [("mar", 0.8826278351992808), ("icin", 0.8543366284734162)] {
        let graph = format!("{preset} secession attendance independence");
        let analysis = run(&study_of(&sample_table("slovenia.csv"), &graph, question, &ALL_THREE));
        let em = answer(&analysis, Method::Em, "mean");
        assert_close(em.estimate, share, 1e-6);
        for method in [Method::Bayes, Method::Mi] {
            assert!((answer(&analysis, method, "mean").estimate - share).abs() < 0.6 * em.se);
            assert_close(answer(&analysis, method, "mean").se, em.se, 0.25);
        }
        let mut counted =
            study_of(&sample_table("slovenia_counts.csv"), &graph, question, &[Method::Em]);
        counted.population.counts = Some("count".to_owned());
        assert_close(answer(&run(&counted), Method::Em, "mean").se, em.se, 1e-6);
        if preset == "icin" {
            assert_close(em.se, 0.010684323561007283, 1e-4);
        }
    }
}
