//! Intervals and tests over samples of clusters, where the truth is known.

use lacuna::fit::expit;
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::{self, Data};
use rayon::prelude::*;

use super::on;
use crate::it::estimate::designs::{draw, kept};

/// A fifth of each variable's variance lies between schools, and so does some of the response.
/// `z` has gaps if `has_gaps`, and `y` always has. Sizes are 25, or else run from 5 to about 100.
pub fn schools(count: usize, is_uneven: bool, has_gaps: bool, seed: u64) -> Data {
    let mut sizes = Vec::new();
    draw("size", count, !seed, |d| {
        sizes.push(if is_uneven {
            5 + (2.75 + 0.7 * d.normal()).exp().min(95.0) as usize
        } else {
            25
        });
        vec![0.0]
    });
    let mut rows =
        sizes.iter().enumerate().flat_map(|(school, &size)| (0..size).map(move |it| (school, it)));
    let (mut effects, mut arm) = ([0.0; 5], 0.0);
    draw("school,region,pw,arm,x,z,y,high", sizes.iter().sum(), seed, |d| {
        let (school, pupil) = rows.next().unwrap();
        if pupil == 0 {
            (effects, arm) = (effects.map(|_| 0.5 * d.normal()), d.binary(0.0));
        }
        let region = (school % 5) as f64;
        let x = effects[0] + d.normal();
        let z = 0.5 * x + effects[1] + d.normal();
        let y = x + 0.5 * z + arm + effects[2] + d.normal();
        let is_seen = d.happens(1.2 + 0.7 * x + effects[3]);
        let z = if has_gaps { d.seen(z, 1.5 - 0.5 * x + effects[4]) } else { z };
        let weight = 1.0 + 2.0 * expit(d.normal());
        let high = kept(f64::from(y > 0.5), is_seen);
        vec![school as f64, region, weight, arm, x, z, kept(y, is_seen), high]
    })
}

/// Settings, whether a covariate has gaps, the term, and its truth.
const QUESTIONS: [(&str, bool, &str, f64); 6] = [
    ("mean=y columns=x,z", false, "mean", 0.5),
    ("mean=y columns=x,z", true, "mean", 0.5),
    ("mean=y columns=x,z weights=pw strata=region", true, "mean", 0.5),
    ("mean=high columns=x,z", true, "mean", 0.5),
    ("mean=y by=arm columns=x,z", true, "1 - 0", 1.0),
    ("regress=y~z+x columns=x,z", true, "z", 0.5),
];

/// The shares of intervals that hold the truth, by the headline and by `mi`.
fn coverage(question: usize, count: usize, is_uneven: bool, samples: u64) -> [f64; 2] {
    let (settings, has_gaps, term, truth) = QUESTIONS[question];
    let holds = |seed: u64| {
        let data = schools(count, is_uneven, has_gaps, seed);
        let study = on(data, &format!("{settings} cluster=school methods=dr,mi")).unwrap();
        let analysis = study::estimates(&study, &Job::default()).unwrap();
        [Method::Dr, Method::Mi].map(|method| {
            analysis.estimate(method, term).map(|it| (it.low..=it.high).contains(&truth))
        })
    };
    let all: Vec<_> = (0..samples).into_par_iter().map(holds).collect();
    [0, 1].map(|method| {
        let given: Vec<bool> = all.iter().filter_map(|both| both[method]).collect();
        assert!(given.len() as f64 >= 0.98 * samples as f64, "{settings}: {} given", given.len());
        given.iter().filter(|&&it| it).count() as f64 / given.len() as f64
    })
}

/// With 400 samples, 91.7% and 98.3% are each three standard errors from 95%.
#[test]
fn intervals_cover_over_twenty_clusters() {
    for question in [0, 2] {
        let found = coverage(question, 20, false, 400);
        assert!(found.iter().all(|it| (0.917..=0.983).contains(it)), "{question}: {found:?}");
    }
}

#[test]
#[ignore = "a long simulation"]
fn the_headline_covers_over_twenty_and_a_hundred_clusters() {
    let mut misses = Vec::new();
    for (count, is_uneven) in [(20, false), (20, true), (100, false), (100, true)] {
        for (question, asked) in QUESTIONS.iter().enumerate() {
            let [dr, mi] =
                coverage(question, count, is_uneven, if count == 20 { 2000 } else { 1000 });
            println!("{count} clusters, uneven {is_uneven}, {asked:?}: dr {dr:.3}, mi {mi:.3}");
            misses.extend((!(0.93..=0.97).contains(&dr)).then_some((count, is_uneven, question)));
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}

/// Whole schools respond more or less, which makes the arm of a school look like a cause.
#[test]
fn tests_and_odds_ratios_keep_their_level_over_clusters() {
    let alarms = |design: &str| {
        let alarm = |seed: u64| {
            let settings = format!("mean=y columns=arm,x methods=ipw {design}");
            let mut study = on(schools(30, false, false, seed), &settings).unwrap();
            let drawn = study::analyse(&study, &Job::default()).unwrap();
            let ratio = drawn.odds_ratios.iter().find(|it| it.variables == ["arm"]).unwrap();
            let [_, low, high] = ratio.logarithms.unwrap();
            study.graph.remove_edge(study.graph.parse_edge("arm -> R_y").unwrap());
            let tested = study::analyse(&study, &Job::default()).unwrap();
            [tested.edge_tests[0].p < 0.05, low * high > 0.0].map(f64::from)
        };
        let all: Vec<[f64; 2]> = (0..500).into_par_iter().map(alarm).collect();
        [0, 1].map(|place| all.iter().map(|both| both[place]).sum::<f64>() / 500.0)
    };
    // Three standard errors from 5% are 2.1% and 7.9%.
    let [ignored, honoured] = ["", "cluster=school"].map(alarms);
    assert!(ignored.iter().all(|&share| share > 0.1), "{ignored:?}");
    assert!(honoured.iter().all(|share| (0.021..=0.079).contains(share)), "{honoured:?}");
}
