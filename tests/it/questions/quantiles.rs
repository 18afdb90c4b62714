//! Quantiles, against R, order statistics and an exact law.

use lacuna::fit::Distribution;
use lacuna::question::Method;
use proptest::prelude::*;

use super::asking;
use super::formulas::cohort;
use crate::it::designs::open;
use crate::it::estimate::{analyse, assert_close, found};

/// From tests/reference/formulas.R.
#[test]
fn with_nothing_missing_they_are_those_of_r() {
    let all =
        analyse(&asking(cohort(), None, &[("quantile", "y=0.1,0.5,0.75"), ("independent", "on")]));
    let groups = analyse(&asking(
        cohort(),
        None,
        &[("quantile", "age=0.35"), ("by", "sex"), ("independent", "on")],
    ));
    assert_eq!(all.best().unwrap().term, "median");
    for method in [Method::CompleteCase, Method::Dr] {
        for (term, in_r) in
            [("quantile 0.1", 1.3954), ("median", 2.861), ("quantile 0.75", 4.13325)]
        {
            assert_close(found(&all, method, term).estimate, in_r, 1e-9);
        }
        for (term, in_r) in [("f", 41.0), ("m", 45.0), ("m - f", 4.0)] {
            assert_close(found(&groups, method, term).estimate, in_r, 1e-9);
        }
    }
}

/// The binomial law puts a median of 100 between the 40th value and the 61st, or with a little less than 95% the next inside those.
#[test]
fn an_interval_is_that_of_the_order_statistics_and_open_where_they_run_out() {
    let file =
        format!("y\n{}", String::from_iter((1..=100).map(|it| format!("{}.5\n", it * 37 % 101))));
    let analysis = analyse(&open(file, "quantile=y=0.5,0.99"));
    let [median, top] = ["median", "quantile 0.99"].map(|term| found(&analysis, Method::Dr, term));
    assert!(
        [40.5, 41.5].contains(&median.low) && [60.5, 61.5].contains(&median.high),
        "{median:?}"
    );
    assert!(top.low < top.estimate && top.high == f64::INFINITY, "{top:?}");
}

/// The gaps are in other columns, so every copy has the interval of the whole file.
#[test]
fn pooled_copies_keep_the_long_side_of_an_interval() {
    let row = |it: i32| {
        let seen =
            |value: i32, gap: i32| if it % gap == 0 { "NA".into() } else { value.to_string() };
        let y = 1.0 / (1.0 - f64::from(it * 37 % 201) / 201.0);
        format!("{y:.4},{},{}\n", seen(it * 7 % 23, 5), seen(it * 11 % 19, 7))
    };
    let file = format!("y,u,v\n{}", String::from_iter((1..=200).map(row)));
    let analysis = analyse(&open(file, "quantile=y=0.9 methods=complete-case,mi"));
    let [whole, pooled] =
        [Method::CompleteCase, Method::Mi].map(|method| found(&analysis, method, "quantile 0.9"));
    assert!(whole.high - whole.estimate > 2.0 * (whole.estimate - whole.low), "{whole:?}");
    assert_close(pooled.low, whole.low, 0.05);
    assert_close(pooled.high, whole.high, 0.05);
}

/// Half have x, and their y is 3, 4 or 5 where the others' is 1, 2 or 3. Only a fifth of them answer.
#[test]
fn they_are_exact_on_a_law_whose_complete_cases_mislead() {
    let mut file = String::from("x,y,n\n0,NA,0.05\n1,NA,0.4\n");
    for (step, share) in [0.3, 0.3, 0.4].into_iter().enumerate() {
        file += &format!("0,{},{}\n1,{},{}\n", step + 1, 0.45 * share, step + 3, 0.1 * share);
    }
    let analysis = analyse(&open(file, "quantile=y=0.2,0.5,0.7,0.9 counts=n basis=saturated"));
    let by = |method| {
        Vec::from_iter(
            analysis.estimates.iter().filter(|it| it.method == method).map(|it| it.estimate),
        )
    };
    assert_eq!([Method::Regression, Method::Ipw, Method::Dr].map(by), [[2.0, 3.0, 4.0, 5.0]; 3]);
    assert_eq!(by(Method::CompleteCase), [1.0, 3.0, 3.0, 4.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn counted_values_give_the_interpolated_order_statistic(counted in prop::collection::vec((0..12_u8, 1..4_u8), 1..12), share in 0.0..1.0_f64) {
        let mut all = Vec::from_iter(counted.iter().flat_map(|&(value, count)| vec![f64::from(value); count.into()]));
        all.sort_by(f64::total_cmp);
        let place = share * (all.len() - 1) as f64;
        let (below, above) = (all[place.floor() as usize], all[place.ceil() as usize]);
        let own = Distribution::of_counts(counted.iter().map(|&(value, count)| (value.into(), count.into())).collect());
        prop_assert!((own.quantile(share) - below - place.fract() * (above - below)).abs() < 1e-9);
    }
}
