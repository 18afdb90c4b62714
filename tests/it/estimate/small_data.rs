//! Small and easy cases stay sane.

use lacuna::notice::{Aliased, FitNotice, Notice};
use lacuna::question::Method::{CompleteCase, Dr};
use rayon::prelude::*;

use super::designs::{draw, kept};
use super::{ADJUSTED, analyse, assert_close, found, study, with_basis};

#[test]
fn two_missing_values_among_many_covariates_move_little() {
    let names = (1..=18).map(|j| format!("x{j},")).collect::<String>() + "y";
    for (seed, basis) in (0..24).zip(["auto", "auto", "linear"].into_iter().cycle()) {
        let mut row = 0;
        let data = draw(&names, 300, seed, |d| {
            row += 1;
            let x: Vec<f64> = (0..18)
                .map(|j| if j % 3 == 0 { d.binary(-1.0) } else { d.normal().exp() })
                .collect();
            let y = 370.0 + 20.0 * x[1] + 60.0 * d.normal();
            [x, vec![kept(y, row > 2)]].concat()
        });
        let analysis = analyse(&with_basis(study(data, &format!("mar: {names}"), "y"), basis));
        let plain = found(&analysis, CompleteCase, "mean");
        for method in ADJUSTED {
            assert_close(found(&analysis, method, "mean").estimate, plain.estimate, 0.6 * plain.se);
            assert_close(found(&analysis, method, "mean").se / plain.se, 1.0, 0.15);
        }
    }
}

fn refused_of_200_rows(samples: u64) -> usize {
    let is_refused = |&seed: &u64| {
        let data = draw("a,b,c,g,y", 200, seed, |d| {
            let (a, b, c, g) = (d.normal(), d.normal(), d.normal().exp(), d.binary(-0.5));
            let y = a + b + g + d.normal();
            vec![a, b, c, g, d.seen(y, 0.7 + a - 0.6 * b + 0.5 * g)]
        });
        analyse(&study(data, "mar: a,b,c,g,y", "y")).estimate(Dr, "mean").is_none()
    };
    (0..samples).into_par_iter().filter(is_refused).count()
}

#[test]
fn sound_samples_of_200_rows_are_almost_never_refused() {
    assert!(refused_of_200_rows(300) <= 3);
}

/// Firth's estimate for a two-by-two table adds one half to each cell.
#[test]
fn few_missing_values_get_firths_odds_ratio() {
    let mut row = 0;
    let data = draw("g,y", 60, 1, |d| {
        row += 1;
        vec![f64::from(row > 25), kept(d.normal(), ![1, 30, 31, 32].contains(&row))]
    });
    let analysis = analyse(&study(data, "mar: g,y", "y"));
    assert_close(analysis.odds_ratios[0].odds_ratio.unwrap(), (3.5 / 32.5) / (1.5 / 24.5), 1e-5);
}

#[test]
fn a_share_of_one_has_an_interval_with_width() {
    let data = draw("x,y", 40, 1, |d| {
        vec![d.normal(), {
            let y = d.uniform(0.0, 1.0);
            d.seen(y, 1.0)
        }]
    });
    let analysis = analyse(&study(data, "mar: x,y", "y<2"));
    for estimate in &analysis.estimates {
        assert!(
            estimate.estimate == 1.0 && estimate.high == 1.0 && (0.8..0.95).contains(&estimate.low),
            "{estimate:?}"
        );
    }
}

#[test]
fn repeated_columns_are_named_and_change_nothing() {
    let data = draw("kg,lb,y", 200, 1, |d| {
        let kg = d.uniform(50.0, 100.0);
        let y = kg / 10.0 + d.normal();
        vec![kg, 2.2 * kg, d.seen(y, 3.0 - kg / 40.0)]
    });
    let [both, one] = ["mar: kg,lb,y", "mar: kg,y"]
        .map(|graph| analyse(&with_basis(study(data.clone(), graph, "y"), "linear")));
    let repeat = Aliased { column: "lb".into(), partners: vec!["kg".into()] };
    assert_noticed!(both.warnings, Notice::Fit(FitNotice::Aliased(found)) if *found == repeat);
    assert_close(found(&both, Dr, "mean").estimate, found(&one, Dr, "mean").estimate, 1e-9);
    assert_close(found(&both, Dr, "mean").se, found(&one, Dr, "mean").se, 1e-8);
    let regression = analyse(&study(data, "mar: kg,lb,y", "y ~ kg + lb"));
    assert_noticed!(regression.warnings, Notice::Fit(FitNotice::Aliased(found)) if *found == repeat);
    assert_eq!(regression.terms.len(), 2);
}

mod validation {
    #[test]
    #[ignore = "2,000 samples"]
    fn refusals_of_sound_samples() {
        let refused = super::refused_of_200_rows(2000);
        println!("{refused} of 2,000 sound samples of 200 rows were refused");
        assert!(refused <= 20);
    }
}
