//! Do the inverted intervals hold the truth, however weak the shadow or the instrument?
//!
//! The Connecticut children (Zahner and others, 1993) cannot be shipped. Outside the tests, the
//! teachers' share there is 0.158 with the parents' report as its shadow.

use lacuna::estimate::SelfCensoring;
use lacuna::fit::{mean, variance};
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::Study;
use rayon::prelude::*;

use crate::it::estimate::designs::{Draw, draw};
use crate::it::estimate::study;

const ROWS: usize = 1000;
pub const SHADOW: &str = "x -> {y z R_y}; y -> {z R_y}";
pub const INSTRUMENT: &str = "x -> {y z R_y}; z -> R_y; y -> R_y";

/// Its mean is 1 as a number, and a half as an event.
fn outcome(d: &mut Draw, x: f64, is_binary: bool) -> (f64, f64) {
    let y = if is_binary { d.binary(0.8 * x) } else { 1.0 + 0.8 * x + d.normal() };
    (y, if is_binary { 1.2 * (y - 0.5) } else { 0.5 * (y - 1.0) })
}

pub fn shadow(rows: usize, seed: u64, is_binary: bool, strength: f64, question: &str) -> Study {
    let data = draw("x,z,y", rows, seed, |d| {
        let x = d.normal();
        let (y, hiding) = outcome(d, x, is_binary);
        let z = if is_binary {
            d.binary(strength * (y - 0.5) + 0.3 * x)
        } else {
            strength * y + 0.3 * x + d.normal()
        };
        vec![x, z, d.seen(y, 0.8 - hiding + 0.3 * x)]
    });
    study(data, SHADOW, question)
}

pub fn instrument(rows: usize, seed: u64, is_binary: bool, strength: f64, question: &str) -> Study {
    let data = draw("x,z,y", rows, seed, |d| {
        let x = d.normal();
        let ((y, hiding), z) = (outcome(d, x, is_binary), d.binary(0.4 * x));
        vec![x, z, d.seen(y, 0.8 - hiding + 0.3 * x + strength * (z - 0.5))]
    });
    study(data, INSTRUMENT, question)
}

/// The groups differ by a half.
fn groups(seed: u64, strength: f64) -> Study {
    let data = draw("x,z,y", ROWS, seed, |d| {
        let x = d.binary(0.0);
        let y = 0.5 * x + d.normal();
        vec![x, strength * y + d.normal(), d.seen(y, 1.0 - 0.5 * y - 0.6 * x)]
    });
    study(data, SHADOW, "y by x")
}

/// Three shadows, of which the last is one only on paper.
fn several(seed: u64, strength: f64) -> Study {
    let data = draw("x,a,b,c,y", ROWS, seed, |d| {
        let x = d.normal();
        let (y, hiding) = outcome(d, x, false);
        let (a, b, c) = (strength * y + d.normal(), d.binary(strength * y - 1.0), d.normal());
        vec![x, a, b, c, d.seen(y, 0.8 - hiding + 0.3 * x)]
    });
    study(data, "x -> {y R_y}; y -> {a b c R_y}", "y")
}

/// The covariate has gaps, and its true value bears on the outcome's.
fn gaps(seed: u64, strength: f64, question: &str) -> Study {
    let data = draw("w,x,z,y", ROWS, seed, |d| {
        let (w, x) = (d.binary(0.0), d.normal());
        let (y, hiding) = outcome(d, x, false);
        vec![w, d.seen(x, 2.0 - w), strength * y + d.normal(), d.seen(y, 0.8 - hiding + 0.3 * x)]
    });
    study(data, "x -> {y R_y}; y -> {z R_y}; w -> R_x", question)
}

/// It bears on them only where it is recorded.
fn recorded_gaps(seed: u64, strength: f64) -> Study {
    let data = draw("x,z,y", ROWS, seed, |d| {
        let x = d.normal();
        let ((y, hiding), recorded) = (outcome(d, x, false), d.seen(x, 1.2));
        let cause = if recorded.is_nan() { -0.7 } else { 0.5 * recorded };
        vec![recorded, strength * y + 0.3 * x + d.normal(), d.seen(y, 0.9 - hiding + cause)]
    });
    let mut study = study(data, "x -> {y z R_y}; y -> {z R_y}; R_x", "y");
    study.graph.set_reading(lacuna::graph::Reading::Recorded).unwrap();
    study
}

/// Fifty clusters, which differ in the outcome, in the shadow and by chance.
fn clustered(seed: u64, strength: f64) -> Study {
    let (mut row, mut effects) = (0, [0.0; 2]);
    let data = draw("site,x,z,y", ROWS, seed, |d| {
        if row % 20 == 0 {
            effects = [0.5 * d.normal(), 0.3 * d.normal()];
        }
        row += 1;
        let x = d.normal();
        let y = 1.0 + 0.8 * x + effects[0] + d.normal();
        let z = strength * y + effects[1] + d.normal();
        vec![f64::from((row - 1) / 20), x, z, d.seen(y, 1.3 - 0.5 * y + 0.3 * x)]
    });
    let mut study = study(data, SHADOW, "y");
    study.population.cluster = Some("site".to_owned());
    study
}

struct Scenario {
    name: &'static str,
    truth: f64,
    /// The strongest first.
    strengths: &'static [f64],
    draw: fn(u64, f64) -> Study,
}

#[rustfmt::skip]
const SCENARIOS: [Scenario; 13] = [
    Scenario { name: "shadow, mean", truth: 1.0, strengths: &[0.8, 0.3, 0.1, 0.0], draw: |seed, by| shadow(ROWS, seed, false, by, "y") },
    Scenario { name: "shadow, share", truth: 0.5, strengths: &[2.0, 1.0, 0.5, 0.0], draw: |seed, by| shadow(ROWS, seed, true, by, "y") },
    Scenario { name: "instrument, mean", truth: 1.0, strengths: &[3.0, 2.0, 0.5, 0.0], draw: |seed, by| instrument(ROWS, seed, false, by, "y") },
    Scenario { name: "instrument, share", truth: 0.5, strengths: &[3.0, 2.0, 0.5, 0.0], draw: |seed, by| instrument(ROWS, seed, true, by, "y") },
    Scenario { name: "shadow, difference", truth: 0.5, strengths: &[0.8, 0.0], draw: groups },
    Scenario { name: "shadow, slope", truth: 0.8, strengths: &[0.8, 0.0], draw: |seed, by| shadow(ROWS, seed, false, by, "y ~ x") },
    Scenario { name: "shadow, logistic slope", truth: 0.8, strengths: &[2.0, 0.0], draw: |seed, by| shadow(ROWS, seed, true, by, "y ~ x") },
    Scenario { name: "instrument, slope", truth: 0.8, strengths: &[3.0, 0.0], draw: |seed, by| instrument(ROWS, seed, false, by, "y ~ x") },
    Scenario { name: "three shadows", truth: 1.0, strengths: &[0.8, 0.1, 0.0], draw: several },
    Scenario { name: "covariate with gaps, mean", truth: 1.0, strengths: &[0.8, 0.0], draw: |seed, by| gaps(seed, by, "y") },
    Scenario { name: "covariate with gaps, slope", truth: 0.8, strengths: &[0.8], draw: |seed, by| gaps(seed, by, "y ~ x") },
    Scenario { name: "covariate as recorded", truth: 1.0, strengths: &[0.8, 0.0], draw: recorded_gaps },
    Scenario { name: "fifty clusters", truth: 1.0, strengths: &[0.8, 0.0], draw: clustered },
];

const METHODS: [Method; 3] = [Method::Dr, Method::Ipw, Method::Regression];

#[derive(Debug)]
struct Tally {
    /// By each method. A sample with no interval counts against it.
    coverage: Vec<f64>,
    /// The rest is of `dr`.
    shown: f64,
    bias: f64,
    /// The mean standard error over the estimates' own deviation.
    calibration: f64,
}

fn tally(scenario: &Scenario, strength: f64, methods: &[Method], samples: u64) -> Tally {
    let one = |seed: u64| {
        let (prepared, job) = ((scenario.draw)(seed, strength).prepare().unwrap(), Job::default());
        let route = prepared.identification.estimand.as_ref().unwrap().with_assumption.as_ref();
        let score = prepared.require_score().unwrap();
        let term = &score.terms[score.headline];
        let terms = (std::slice::from_ref(term), term);
        let found =
            SelfCensoring::find(route.unwrap(), score, terms, methods, prepared.context(&job)).ok();
        let covers = |&method: &Method| {
            let own = found.iter().flat_map(|it| &it.intervals).find(|it| it.method == method);
            own.is_some_and(|it| it.low <= scenario.truth && scenario.truth <= it.high)
        };
        let point = found.as_ref().and_then(|it| it.estimates[0].as_ref().ok());
        (Vec::from_iter(methods.iter().map(covers)), point.map(|it| (it[0].estimate, it[0].se)))
    };
    let all: Vec<_> = (0..samples).into_par_iter().map(one).collect();
    let (points, errors): (Vec<f64>, Vec<f64>) = all.iter().filter_map(|it| it.1).unzip();
    let share = |count: usize| count as f64 / samples as f64;
    let covered = |place: usize| share(all.iter().filter(|it| it.0[place]).count());
    let deviation = if points.len() > 1 { variance(&points).sqrt() } else { f64::NAN };
    Tally {
        coverage: (0..methods.len()).map(covered).collect(),
        shown: share(points.len()),
        bias: mean(&points) - scenario.truth,
        calibration: mean(&errors) / deviation,
    }
}

#[test]
fn a_strong_shadow_gives_estimates_and_a_useless_one_gives_intervals_that_still_hold() {
    let (strong, useless) = (
        tally(&SCENARIOS[0], 0.8, &METHODS[..1], 60),
        tally(&SCENARIOS[0], 0.0, &METHODS[..1], 40),
    );
    // With so few samples, a true 95% falls under 85% once in a thousand.
    assert!(
        strong.coverage[0] >= 0.85 && strong.shown > 0.9 && strong.bias.abs() < 0.03,
        "{strong:?}"
    );
    assert!((0.7..1.4).contains(&strong.calibration), "{strong:?}");
    assert!(useless.coverage[0] >= 0.85 && useless.shown < 0.1, "{useless:?}");
}

#[test]
#[ignore = "1,000 samples at each strength"]
fn validation_of_shadows_and_instruments() {
    let only = std::env::var("SCENARIO").unwrap_or_default();
    let mut faults = Vec::new();
    for (index, scenario) in SCENARIOS.iter().enumerate().filter(|it| it.1.name.contains(&only)) {
        for (place, &strength) in scenario.strengths.iter().enumerate() {
            // The other methods differ from `dr` only in their equations, which the first four try.
            let is_whole = index < 4 && (place == 0 || strength == 0.0);
            let found =
                tally(scenario, strength, if is_whole { &METHODS } else { &METHODS[..1] }, 1000);
            println!("{}, strength {strength}: {found:.3?}", scenario.name);
            let most = if place == 0 { 0.97 } else { 1.0 };
            if !found.coverage.iter().all(|it| (0.93..=most).contains(it)) {
                faults.push((scenario.name, strength));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}
