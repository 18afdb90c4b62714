//! Each estimate against its own truth, in trials whose dropouts do follow its assumption.

use lacuna::fit::expit;
use lacuna::fit::random::{Purpose, Stream};
use lacuna::job::Job;
use lacuna::study::{self, AfterDropout};
use rayon::prelude::*;

use super::open;

/// The drug's effect at each visit.
const EFFECTS: [f64; 4] = [-0.5, -1.0, -1.5, -2.0];
/// Each visit's residual keeps this share of the last one's.
const CARRIED: f64 = 0.7;

/// An age, each visit's true value, and which were missed. People leave by their last value, if it was
/// recorded, and miss 8% of the visits before the last by chance.
fn person(
    random: &mut Stream,
    is_treated: bool,
    fate: Option<AfterDropout>,
) -> (f64, [f64; 4], [bool; 4]) {
    let (base, mut values, mut missed, mut stayed, mut residual) =
        (random.normal(), [0.0; 4], [false; 4], 4, 0.0);
    let effect = |visit: usize| if is_treated { EFFECTS[visit] } else { 0.0 };
    for visit in 0..4 {
        let [leaving, skipping] = [random.uniform(), random.uniform()];
        if visit > 0
            && !missed[visit - 1]
            && leaving < expit(-2.0 + 0.4 * values[visit - 1] + 0.3 * base)
        {
            stayed = visit;
        }
        missed[visit] = visit >= stayed || visit < 3 && skipping < 0.08;
        residual = CARRIED * residual + (1.5 + 0.2 * visit as f64) * random.normal();
        let difference = match fate.filter(|_| visit >= stayed) {
            None => effect(visit),
            Some(AfterDropout::Jump) => 0.0,
            Some(AfterDropout::Copy) => {
                effect(stayed - 1) * CARRIED.powi((visit + 1 - stayed) as i32)
            }
            Some(AfterDropout::Increments) => effect(stayed - 1),
        };
        values[visit] = 0.5 * base + difference + residual;
    }
    (base, values, missed)
}

/// The difference in the arms' true means at the last visit, from the same draws in both.
fn truth(fate: Option<AfterDropout>) -> f64 {
    let mean = |is_treated| {
        let mut random = Stream::new(0, Purpose::Chain, 0);
        (0..400_000).map(|_| person(&mut random, is_treated, fate).1[3]).sum::<f64>() / 4e5
    };
    mean(true) - mean(false)
}

fn file(seed: u64, people: usize, fate: Option<AfterDropout>) -> String {
    let mut random = Stream::new(seed, Purpose::Chain, 1);
    let mut file = "arm,age,y1,y2,y3,y4\n".to_owned();
    for place in 0..people {
        let (base, values, missed) = person(&mut random, place % 2 == 1, fate);
        file += &format!("{},{base}", ["placebo", "drug"][place % 2]);
        for (value, is_missed) in values.into_iter().zip(missed) {
            file += &if is_missed { ",".to_owned() } else { format!(",{value}") };
        }
        file.push('\n');
    }
    file
}

/// Prints a table's row. A sample with no estimate is a miss.
fn coverage(fate: Option<AfterDropout>, people: usize, samples: u64) -> f64 {
    let setting = fate.map_or(("methods", "em"), |it| ("after-dropout", it.name()));
    let settings = [("regress", "y4 ~ arm + age"), ("reference", "arm=placebo"), setting];
    let one = |seed| {
        let study = open(&file(seed, people, fate), &settings);
        study::estimates(&study, &Job::default()).unwrap().best().cloned()
    };
    let (found, truth) =
        (Vec::from_par_iter((1..=samples).into_par_iter().filter_map(one)), truth(fate));
    let held = found.iter().filter(|it| (it.low..=it.high).contains(&truth)).count();
    let values = Vec::from_iter(found.iter().map(|it| it.estimate));
    let (bias, spread) =
        (lacuna::fit::mean(&values) - truth, lacuna::fit::variance(&values).sqrt());
    let error = lacuna::fit::mean(&Vec::from_iter(found.iter().map(|it| it.se)));
    let (share, withheld) = (held as f64 / samples as f64, samples as usize - found.len());
    let (name, percent) = (setting.1, 100.0 * share);
    println!(
        "| {name} | {people} | {truth:.3} | {percent:.1}% | {bias:.3} | {spread:.3} | {error:.3} | {withheld} |"
    );
    share
}

#[test]
#[ignore = "8,000 analyses"]
fn each_estimate_of_a_trial_covers_its_own_truth() {
    println!("| estimate | people | truth | coverage | bias | deviation | mean error | withheld |");
    let fates = [None].into_iter().chain(AfterDropout::ALL.map(Some));
    let all =
        itertools::iproduct!([60, 200], fates).map(|(people, fate)| coverage(fate, people, 1000));
    assert!(Vec::from_iter(all).iter().all(|share| (0.93..=0.97).contains(share)));
}
