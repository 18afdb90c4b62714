//! Files in which one cell or one column used to decide the answer.

use lacuna::data::{Column, Table};
use lacuna::job::Job;
use lacuna::notice::{Notice, StudyNotice};
use lacuna::question::Method;
use lacuna::study::{self, Data};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::by_default;
use super::designs::Population;
use crate::it::estimate::designs::draw;
use crate::it::estimate::{analyse, read};

fn fixture(name: &str) -> Data {
    read(&format!("tests/fixtures/cohorts/{name}.csv"))
}

/// The right answers come from the models that made the files, and the wrong ones from leaving out or
/// misreading one column.
#[test]
fn no_blank_or_code_takes_a_column_out_of_the_adjustment() {
    for (file, outcome, right, wrong) in [
        ("one_blank_age", "y", 150.3, 147.25),
        ("dropout_one_gap", "week12", 0.08, -0.264),
        ("sites40", "y", -0.27, -0.482),
        ("region_codes", "y", 0.125, 0.039),
    ] {
        let analysis = analyse(&by_default(fixture(file), outcome));
        let best = analysis.best().unwrap();
        assert!(
            best.method == Method::Dr && (best.estimate - right).abs() < 0.5 * best.se,
            "{file}: {best:?}"
        );
        assert!(!(best.low..best.high).contains(&wrong), "{file}: {best:?}");
    }
}

#[test]
fn imputed_costs_and_counts_are_possible_ones() {
    let mut study = by_default(fixture("skew"), "cost");
    study.estimand = None;
    let mut bytes = Vec::new();
    let imputed = study::impute(&study, &Job::default()).unwrap().unwrap();
    imputed.write(&mut bytes, &Job::default()).unwrap();
    let rows: Vec<_> = csv::Reader::from_reader(&bytes[..]).records().map(Result::unwrap).collect();
    let (given, copies) = rows.split_at(imputed.rows());
    assert_eq!(copies.len(), 20 * given.len());
    for column in 2..given[0].len() {
        let seen: std::collections::HashSet<&str> = given.iter().map(|row| &row[column]).collect();
        assert!(copies.iter().all(|row| &row[column] != "NA" && seen.contains(&row[column])));
    }
}

/// Large enough that a sample of 3,000 hardly repeats a row, which no real file does.
fn mixed_population() -> Population {
    let data = draw("y,age,cost,sex,grade,score,smoker", 60_000, 1, |d| {
        let (age, sex) = (d.uniform(25.0, 75.0).round(), d.binary(0.0));
        let z = (age - 50.0) / 15.0;
        let (cost, smoker) = ((0.3 * z + 0.6 * d.normal()).exp(), d.binary(0.5 * sex - 1.0));
        let (grade, score) = ((2.0 + 0.4 * z + d.normal()).round().clamp(0.0, 4.0), d.normal());
        let y = 120.0
            + 8.0 * z
            + 2.0 * z * z
            + 3.0 * cost
            + 4.0 * sex * (1.0 + z)
            + 2.0 * score
            + 12.0 * d.normal();
        vec![y, age, cost, sex, grade, score, smoker]
    });
    Population::of(data.table(), "y ~ age + cost + sex").unwrap()
}

/// Over files with no gap, with gaps in the outcome or a predictor alone, and with gaps everywhere.
#[test]
fn blanking_any_one_cell_moves_no_estimate_by_a_quarter_of_its_error() {
    let population = mixed_population();
    let table = |columns: &[Vec<f64>]| {
        let named = population.names.iter().zip(columns);
        Data::from_table(
            Table::new(named.map(|(name, it)| Column::numeric(name, it.clone())).collect())
                .unwrap(),
        )
    };
    let check = |seed: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let letter = ['a', 'b', 'd', 'e', 'a'][seed as usize % 5];
        let mut columns = population.design(letter).sample(3000, seed);
        let questions = match seed % 10 {
            4 => ["age", "cost ~ y + age + sex"],
            _ => ["y", &population.formula],
        };
        if seed % 10 == 9 {
            let complete: Vec<bool> = columns[0].iter().map(|value| !value.is_nan()).collect();
            for column in &mut columns {
                let mut keep = complete.iter();
                column.retain(|_| *keep.next().unwrap());
            }
        }
        let estimates = |columns: &[Vec<f64>]| {
            questions.map(|it| {
                study::estimates(&by_default(table(columns), it), &Job::default()).unwrap()
            })
        };
        let before = estimates(&columns);
        for column in [0, 1, random.random_range(2..columns.len())] {
            let mut blanked = columns.clone();
            let row = random.random_range(0..columns[0].len());
            blanked[column][row] = f64::NAN;
            for (before, after) in before.iter().zip(estimates(&blanked)) {
                assert_eq!(before.best().unwrap().method, after.best().unwrap().method);
                for old in &before.estimates {
                    let Some(new) = after.estimate(old.method, &old.term) else { continue };
                    let moved = (new.estimate - old.estimate).abs() / old.se;
                    assert!(
                        moved < 0.25,
                        "seed {seed}, column {column}, row {row}: {old:?} became {new:?}"
                    );
                }
            }
        }
    };
    (0..10).into_par_iter().for_each(check);
}

/// Height and weight are measured together or not at all, and the index is computed from them.
#[test]
fn a_column_computed_from_others_does_not_make_the_imputations_wander() {
    let data = draw("said,height,weight,index", 2000, 1, |d| {
        let height = 1.74 + 0.1 * d.normal();
        let weight = (25.0 + 4.0 * d.normal()) * height * height;
        let said = weight + 3.0 * d.normal();
        let weight = d.seen(weight, 0.4);
        vec![said, height + 0.0 * weight, weight, weight / (height * height)]
    });
    let mut study = by_default(data, "weight");
    study.options.methods = vec![Method::Dr, Method::Mi];
    let analysis = analyse(&study);
    let [dr, mi] =
        [Method::Dr, Method::Mi].map(|method| analysis.estimate(method, "mean").unwrap());
    assert!(
        (mi.se / dr.se - 1.0).abs() < 0.05 && (mi.estimate - dr.estimate).abs() < 0.2 * dr.se,
        "{mi:?} {dr:?}"
    );
}

/// The second form is only filled in after the first, which makes it no later visit of the same thing.
#[test]
fn gamma_tilts_the_outcome_alone_unless_the_graph_links_visits() {
    let data = draw("x,first,y", 1500, 1, |d| {
        let (x, first, y) = (d.normal(), d.normal(), d.normal());
        let first = d.seen(first, 1.0);
        vec![d.seen(x, 3.0), first, d.seen(y + 0.0 * first, 2.0)]
    });
    let mut study = by_default(data, "y");
    study.options.sensitivity.gamma = Some(vec![0.0, 0.5]);
    let points = &study::sensitivity(&study, &Job::default()).unwrap().curves[0].points;
    // A tilt by γ moves the missing values of a standard normal by γ, and 35.6% are missing.
    assert!((points[1].estimate - points[0].estimate - 0.178).abs() < 0.03, "{points:?}");
}

/// Nobody young has a stage, and nobody at the third site has y.
#[test]
fn what_no_observed_value_guides_is_neither_written_nor_wild() {
    let data = draw("age,third,y,stage", 1000, 1, |d| {
        let (age, third) = (d.uniform(0.0, 20.0), d.binary(-4.0));
        let (y, stage) = (d.normal(), age + d.normal());
        vec![age, third, d.seen(y, 2.0 - 50.0 * third), d.seen(stage, 10.0 * (age - 8.0))]
    });
    let imputed = study::impute(&by_default(data, "y"), &Job::default()).unwrap().unwrap();
    assert_noticed!(imputed.warnings, Notice::Study(StudyNotice::Unguided { variable, .. }) if variable == "stage");
    let mut bytes = Vec::new();
    imputed.write(&mut bytes, &Job::default()).unwrap();
    let rows: Vec<_> = csv::Reader::from_reader(&bytes[..]).records().map(Result::unwrap).collect();
    assert!(
        rows[1000..]
            .iter()
            .zip(rows[..1000].iter().cycle())
            .all(|(copy, given)| copy[5] == given[5])
    );
    let squares: Vec<f64> = rows[1000..]
        .iter()
        .filter(|row| &row[3] == "1")
        .map(|row| row[4].parse::<f64>().unwrap().powi(2))
        .collect();
    assert!((squares.iter().sum::<f64>() / squares.len() as f64 - 1.0).abs() < 0.3);
}
