//! What the coverage studies of every kind of question share.

use std::ops::RangeInclusive;

use lacuna::job::Job;
use lacuna::question::Estimate;
use lacuna::study::{self, Study};
use rayon::prelude::*;

/// A design, and the true value of some of its terms.
pub struct Cell {
    pub name: &'static str,
    pub draw: fn(seed: u64) -> Study,
    pub truths: &'static [(&'static str, f64)],
}

impl Cell {
    /// Prints a table's row for each term, by the headline's method. A sample with no estimate is a miss.
    fn covers(&self, samples: u64, within: &RangeInclusive<f64>) -> bool {
        let one = |seed: u64| {
            let mut study = (self.draw)(seed);
            study.options.methods.retain(|it| ["ipw", "dr"].contains(&it.name()));
            let analysis = study::estimates(&study, &Job::default()).unwrap();
            let of =
                |(term, _): &(&str, f64)| analysis.estimate(analysis.best()?.method, term).cloned();
            Vec::from_iter(self.truths.iter().map(of))
        };
        let found: Vec<Vec<Option<Estimate>>> = (0..samples).into_par_iter().map(one).collect();
        let holds = |&(place, &(term, truth)): &(usize, &(&str, f64))| {
            let own = Vec::from_iter(found.iter().filter_map(|all| all[place].as_ref()));
            let held = own.iter().filter(|it| (it.low..=it.high).contains(&truth)).count();
            let mean = |of: &dyn Fn(&Estimate) -> f64| {
                own.iter().map(|it| of(it)).sum::<f64>() / own.len() as f64
            };
            let bias = mean(&|it| it.estimate - truth);
            let spread = mean(&|it| (it.estimate - truth - bias).powi(2)).sqrt();
            let (coverage, withheld) = (held as f64 / samples as f64, found.len() - own.len());
            let (name, percent, error) = (self.name, 100.0 * coverage, mean(&|it| it.se));
            println!(
                "| {name} | {term} | {percent:.1}% | {bias:.4} | {spread:.4} | {error:.4} | {withheld} |"
            );
            within.contains(&coverage)
        };
        self.truths.iter().enumerate().filter(holds).count() == self.truths.len()
    }
}

/// 93 to 97% of 1,000 samples. `CELL` in the environment runs only the cells whose names hold it.
pub fn validate(cells: &[Cell]) {
    let wanted = std::env::var("CELL").unwrap_or_default();
    check(cells.iter().filter(|cell| cell.name.contains(&wanted)), 1000, 0.93..=0.97);
}

/// With 20 samples, fewer than 15 intervals hold the truth once in 3,000 runs.
pub fn glance(cells: &[Cell]) {
    check(cells.iter(), 20, 0.75..=1.0);
}

fn check<'a>(cells: impl Iterator<Item = &'a Cell>, samples: u64, within: RangeInclusive<f64>) {
    println!("| design | term | coverage | bias | deviation | mean error | withheld |");
    let missed = Vec::from_iter(cells.filter(|it| !it.covers(samples, &within)).map(|it| it.name));
    assert!(missed.is_empty(), "{missed:?}");
}
