//! Numbers from independent software. tests/reference/estimate.R prints those that are from R.

use lacuna::question::Method::{Aipw, CompleteCase, Dr, Ipw, Regression};

use super::{ADJUSTED, analyse, assert_close, found, read, study, trial, with_basis};

const INDEPENDENCE: &str = "attendance=yes & independence=yes";

#[test]
fn airquality_matches_delicatessen() {
    let analysis =
        analyse(&study(read("sample-data/airquality.csv"), "mar: Wind,Temp,Ozone", "Ozone"));
    for (method, estimate, se) in [
        (CompleteCase, 42.1293103448276, 3.049617677749459),
        (Regression, 41.85913428321157, 2.7660083730489027),
        (Ipw, 41.830337520434504, 2.761790865421302),
        (Aipw, 41.87656063680261, 2.7730901166524133),
        (Dr, 41.87551977, 2.772417),
    ] {
        let found = found(&analysis, method, "mean");
        assert_close(found.estimate, estimate, 1e-7);
        assert_close(found.se, se, 1e-6);
        assert_eq!(found.justified, method != CompleteCase);
    }
}

/// R models being observed, so its signs are reversed.
#[test]
fn odds_ratios_match_glm() {
    let analysis =
        analyse(&study(read("sample-data/airquality.csv"), "mar: Wind,Temp,Ozone", "Ozone"));
    let expected = [
        ("Wind", -0.0410014215015355, 0.0600673997890747),
        ("Temp", -0.00756202412207753, 0.022568341761632),
    ];
    assert_eq!(analysis.odds_ratios.len(), 2);
    for (ratio, (term, coefficient, se)) in analysis.odds_ratios.iter().zip(expected) {
        assert_eq!(ratio.term, term);
        assert_close(-ratio.odds_ratio.unwrap().ln(), coefficient, 1e-9);
        assert_close(
            (ratio.high.unwrap() / ratio.low.unwrap()).ln() / 2.0 / lacuna::fit::Z_95,
            se,
            1e-7,
        );
    }
    assert_close(
        -analysis.diagnostics.unwrap().models[0].intercept.unwrap(),
        2.14410473358498,
        1e-8,
    );
}

#[test]
fn slovenia_matches_the_closed_form_of_icin_with_rows_or_counts() {
    let graph = "icin: secession,attendance,independence";
    let mut counted = study(read("sample-data/slovenia_counts.csv"), graph, INDEPENDENCE);
    counted.population.counts = Some("count".into());
    for study in [study(read("sample-data/slovenia.csv"), graph, INDEPENDENCE), counted] {
        let analysis = analyse(&study);
        assert_eq!(analysis.rows, 2074.0);
        assert_close(found(&analysis, CompleteCase, "mean").estimate, 0.9289864428663654, 1e-12);
        for method in ADJUSTED {
            assert_close(found(&analysis, method, "mean").estimate, 0.8543366284734162, 1e-10);
            assert_close(found(&analysis, method, "mean").se, 0.010684323561007283, 1e-8);
        }
    }
}

/// With full tables each ratio is a cross-product of counts, and has Woolf's standard error.
#[test]
fn an_odds_ratio_between_indicators_is_a_cross_product_ratio() {
    let graph = "dag { attendance -> independence; R_attendance -> R_independence }";
    let analysis = analyse(&study(read("sample-data/slovenia.csv"), graph, INDEPENDENCE));
    let pair = analysis.odds_ratios.iter().find(|ratio| ratio.indicators.len() == 2).unwrap();
    let [both, first, second, neither] = [136.0, 198.0, 191.0, 1549.0_f64];
    assert_close(pair.odds_ratio.unwrap(), both * neither / (first * second), 1e-9);
    let se = (1.0 / both + 1.0 / first + 1.0 / second + 1.0 / neither).sqrt();
    assert_close(
        (pair.high.unwrap() / pair.odds_ratio.unwrap()).ln(),
        lacuna::fit::Z_95 * se,
        1e-9,
    );
}

#[test]
fn regressions_on_complete_data_match_lm_and_glm_with_hc0_errors() {
    let interactions = [
        ("(Intercept)", 0.98034106786, 0.58491068320),
        ("age", 0.04884480538, 0.01170196562),
        ("arm=b", 1.66137188784, 0.82939391048),
        ("arm=c", 0.65262129701, 1.07233119619),
        ("sex=m", -0.03656206157, 0.15413634114),
        ("age:arm=b", -0.01061512664, 0.01698000582),
        ("age:arm=c", -0.01428750860, 0.02189002775),
    ];
    let nested = [
        ("(Intercept)", 2.06846133448, 0.60043122536),
        ("sex=m", -0.01645295227, 0.96477632406),
        ("sex=f:age", 0.03502270196, 0.01222150381),
        ("sex=m:age", 0.03407166443, 0.01482075162),
    ];
    let logistic = [
        ("(Intercept)", -2.62952473316, 1.00939744168),
        ("age", 0.05020117888, 0.01912898057),
        ("sex=m", 1.16827368183, 0.35108400874),
    ];
    for (formula, expected) in [
        ("y ~ age * arm + sex", &interactions[..]),
        ("y ~ sex + sex:age", &nested),
        ("cured ~ age + sex", &logistic),
    ] {
        let analysis = analyse(&study(trial(), "mar: arm,sex,age,y,cured", formula));
        assert_eq!(analysis.estimates.len(), 5 * expected.len());
        for (index, found) in analysis.estimates.iter().enumerate() {
            let (term, estimate, se) = expected[index % expected.len()];
            assert!(found.term == term && found.justified);
            assert_close(found.estimate, estimate, 1e-9);
            assert_close(found.se, se, 1e-7);
            assert_eq!(found.ratio().is_some(), formula.starts_with("cured"));
        }
    }
}

#[test]
fn weighted_means_match_survey() {
    for (question, term, estimate, se) in [
        ("y", "mean", 3.8374234097122, 0.0996136286271),
        ("v1", "mean", 2.730943217569, 0.110389565583),
        ("y by sex", "f", 3.88427443293, 0.142758767423),
        ("y by sex", "m", 3.78996369000, 0.138598993801),
    ] {
        let mut study = study(trial(), "mcar: sex", question);
        study.population.weights = Some("w".into());
        let analysis = analyse(&study);
        for method in [CompleteCase, Ipw] {
            assert_close(found(&analysis, method, term).estimate, estimate, 1e-10);
            assert_close(found(&analysis, method, term).se, se, 1e-10);
        }
    }
}

#[test]
fn dropout_matches_sequential_glm_and_lm() {
    let analysis = analyse(&with_basis(study(trial(), "dropout: y,v1,v2,v3", "v3"), "linear"));
    for (method, expected) in
        ADJUSTED.into_iter().zip([2.31678342762, 2.20932644341, 2.29494012526, 2.28588186353])
    {
        assert_close(found(&analysis, method, "mean").estimate, expected, 1e-9);
    }
    let hazards = analysis.diagnostics.unwrap().hazards;
    let counts: Vec<_> = hazards.iter().map(|hazard| (hazard.at_risk, hazard.left)).collect();
    assert_eq!(counts, [(160.0, 14.0), (146.0, 31.0), (115.0, 36.0)]);
}
