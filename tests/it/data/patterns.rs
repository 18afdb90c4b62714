//! Patterns, dropout, summaries and redundant columns.

use std::collections::BTreeMap;

use lacuna::data::Column;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn all(table: &Table) -> Vec<&Column> {
    table.columns().iter().collect()
}

#[test]
fn patterns_of_many_columns_match_a_plain_tally() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let rows = 20_000;
    let mut values =
        || (0..rows).map(|_| if random.random_bool(0.004) { f64::NAN } else { 1.0 }).collect();
    let columns: Vec<Column> =
        (0..70).map(|at| Column::numeric(&format!("v{at}"), values())).collect();
    let counts = Column::numeric("n", (0..rows).map(|row| (row % 3) as f64 / 2.0).collect());
    let mut expected: BTreeMap<Vec<usize>, f64> = BTreeMap::new();
    for row in (0..rows).filter(|row| row % 3 > 0) {
        let missing = (0..70).filter(|&at| columns[at].is_missing(row)).collect();
        *expected.entry(missing).or_default() += (row % 3) as f64 / 2.0;
    }
    let found = data::patterns(&columns.iter().collect::<Vec<_>>(), Some(&counts));
    assert!(found.is_sorted_by(|a, b| a.rows >= b.rows));
    assert_eq!(
        found.into_iter().map(|p| (p.missing, p.rows)).collect::<BTreeMap<_, _>>(),
        expected
    );
}

#[test]
fn dropout_is_found_in_any_order_of_columns() {
    let rows =
        "1,1,1,1\n2,NA,2,2\n2,NA,1,3\n".to_owned() + &"3,NA,3,NA\n".repeat(9) + "4,NA,NA,NA\n";
    let table = read(format!("x,v3,v1,v2\n{rows}"));
    let in_time = |table: &Table| {
        let visits = data::visits_among(&all(table)).into_iter();
        data::monotone(&Vec::from_iter(visits.map(|place| &table.columns()[place])), None)
    };
    let found = in_time(&table);
    assert!(found.is_dropout());
    assert_eq!(found.order, ["v1", "v2", "v3"]);
    assert!(!data::monotone(&all(&table), None).is_dropout());

    let table = read(format!("x,v3,v1,v2\n{rows}\n5,5,5,NA\n"));
    let found = in_time(&table);
    assert!(found.is_nearly_dropout() && !found.is_dropout());
    assert_eq!(found.breaking_rows.iter().map(|&row| table.line(row)).collect::<Vec<_>>(), [16]);
}

#[test]
fn one_often_missing_column_is_not_nearly_dropout() {
    let table = read(format!("a,b\n{}NA,1\nNA,2\nNA,NA\n", "1,NA\n2,3\n".repeat(50)));
    let found = data::monotone(&all(&table), None);
    assert!(!found.is_nearly_dropout() && !found.is_dropout());
}

#[test]
fn counts_stand_for_repeated_rows() {
    let counted = read("y,g,n\n1,a,2\n4,b,1\n7,a,3\nNA,b,2\n50,a,0\n");
    let repeated = read("y,g\n1,a\n1,a\n4,b\n7,a\n7,a\n7,a\nNA,b\nNA,b\n");
    let counts = counted.counts("n").ok();
    for name in ["y", "g"] {
        assert_eq!(
            counted.column(name).unwrap().summary(counts),
            repeated.column(name).unwrap().summary(None)
        );
    }
    let sd = 8.7_f64.sqrt();
    assert_eq!(
        repeated.columns()[0].summary(None),
        Summary::Numeric { mean: 4.5, sd, min: 1.0, median: 5.5, max: 7.0 }
    );
    assert_eq!(data::patterns(&all(&counted)[..2], counts), data::patterns(&all(&repeated), None));
}

#[test]
fn rescaled_recoded_and_summed_columns_are_found_and_no_others() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut text = "kg,sex,height,lb,male,near,a,b,total\n".to_owned();
    for _ in 0..300 {
        let [kg, height, noise, a, b] = [(); 5].map(|()| random.random_range(50.0..100.0_f64));
        let (sex, male) = if random.random_bool(0.5) { ("m", 1) } else { ("f", 0) };
        let (lb, near, total) = ((kg * 2.20462).round(), kg + noise / 10.0, a + 2.0 * b);
        text += &format!("{kg},{sex},{height},{lb},{male},{near},{a},{b},{total}\n");
    }
    let found = data::redundancies(&all(&read(text)));
    let found: Vec<String> = found.iter().map(|same| same.columns.join(" ")).collect();
    assert_eq!(found, ["kg lb", "sex male", "a b total"]);
    assert_eq!(data::redundancies(&all(&fixture("no_complete_cases.csv"))), []);

    let rare =
        |name, row| Column::numeric(name, (0..9_000).map(|at| f64::from(at == row)).collect());
    let found = data::redundancies(&[&rare("a", 4_001), &rare("b", 77), &rare("c", 4_001)]);
    assert_eq!(found.iter().map(|same| same.columns.join(" ")).collect::<Vec<_>>(), ["a c"]);
}
