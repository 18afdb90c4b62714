//! Files with one row for each visit.

use itertools::Itertools;
use lacuna::notice::{DesignReason, Location::Line, Notice, Reason, StudyNotice};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{analyse, open, refusal};
use crate::it::facts::cause;

const LONG: &str = "subject=id visit=visit";

/// One trial as a wide file and as a long one. A missed visit has no row or an empty cell, the arm is only
/// on each person's first row, and a person's rows are in any order.
fn trial(seed: u64) -> [String; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut wide, mut long) =
        ("id,arm,y.0,y.2,y.10\n".to_owned(), "id,visit,day,y,arm\n".to_owned());
    for person in 1..=120 {
        let (arm, level) = (["a", "b"][person % 2], random.random_range(0..50));
        let values = [0, 1, 2].map(|visit| {
            let value = (level + random.random_range(0..30)).to_string();
            if visit == 0 || random.random_bool(0.8) { value } else { String::new() }
        });
        wide += &format!("{person},{arm},{}\n", values.join(","));
        let mut rows = Vec::from_iter([0, 2, 10].into_iter().zip(values));
        rows.retain(|(_, value)| !value.is_empty() || random.random_bool(0.3));
        rows.shuffle(&mut random);
        for (place, (visit, value)) in rows.into_iter().enumerate() {
            let (day, arm) =
                (7 * visit + random.random_range(0..5), if place == 0 { arm } else { "" });
            long += &format!("{person},{visit},{day},{value},{arm}\n");
        }
    }
    [wide, long]
}

#[test]
fn a_long_file_gives_the_results_of_its_wide_form() {
    for (seed, settings) in
        (0..).zip(["mean=y.10 by=arm", "regress=y.10~arm+y.0 preset=dropout", "mean=y.10 monotone"])
    {
        let [wide, long] = trial(seed);
        let (wide, long) = (analyse(wide, settings), analyse(long, &format!("{LONG} {settings}")));
        assert!(wide.best().is_some() && long.rows == 120.0);
        assert_eq!(wide.estimates, long.estimates, "{settings}");
    }
}

#[test]
fn messages_give_the_lines_of_the_long_file() {
    let file =
        "id,visit,y\n1,1,5\n1,2,6\n1,3,7\n2,1,4\n2,2,3\n3,1,8\n\n3,3,9\n4,1,2\n4,2,4\n4,3,1\n";
    let analysis = analyse(file, &format!("{LONG} mean=y.2 monotone methods=complete-case"));
    assert_noticed!(analysis.warnings, Notice::Study(StudyNotice::Returns { rows, .. }) if rows == &[Line(9)]);
    let twice = refusal(format!("{file}2,2,0\n"), LONG);
    assert_is!(
        cause(&twice),
        Reason::Design(DesignReason::TwoRowsForOneVisit { rows: [Line(6), Line(13)], .. })
    );
    let faults = [
        twice,
        refusal(file.replace("2,2,3", "2,,3"), LONG),
        refusal(file.replace("2,2,3", "2,2,-99"), &format!("{LONG} mean=y.2")),
        refusal(file, &format!("{LONG} mean=y")),
        refusal(file, &format!("{LONG} mean=y.3 where=visit=3")),
        refusal(file, "subject=id"),
        refusal(file, "mean=y where=visit=3"),
        refusal("id,visit,y,y.1\n1,1,1,0\n1,2,2,0\n", LONG),
        refusal("id,visit,y\n1,ant,1\n1,bee,2\n2,bee,3\n2,ant,4\n", LONG),
    ];
    insta::assert_snapshot!(faults.iter().map(|error| format!("{error:#}")).join("\n"));
}

#[test]
fn visits_are_in_time_order_whatever_they_are_called() {
    for (in_file, in_time) in [
        ("10 9 4.0", "4 9 10"),
        ("post pre screening", "screening pre post"),
        ("Month1 Baseline Week2 Week12", "Baseline Week2 Month1 Week12"),
        ("V10 V2 V1", "V1 V2 V10"),
        ("intake discharge home", "intake discharge home"),
    ] {
        let rows = (0..2).cartesian_product(in_file.split(' ').enumerate());
        let rows = rows.map(|(id, (place, visit))| format!("{id},{visit},{}\n", id + place));
        let study = open(format!("id,visit,y\n{}", String::from_iter(rows)), LONG);
        let names =
            study.table().unwrap().columns().iter().filter_map(|it| it.name.strip_prefix("y."));
        assert_eq!(Vec::from_iter(names).join(" "), in_time);
    }
}

#[test]
fn settings_name_the_columns_of_the_long_file() {
    let [_, long] = trial(1);
    let variables =
        |settings: &str| open(&long, &format!("{LONG} {settings}")).graph.variable_names();
    assert_eq!(variables(""), ["arm", "y.0", "y.2", "y.10"]);
    assert_eq!(variables("columns=y"), ["y.0", "y.2", "y.10"]);
    assert_eq!(variables("derive=half=y/2 ignore=y"), ["arm", "half.0", "half.2", "half.10"]);
    assert_eq!(variables("derive=gain=y.10-y.0 ignore=y.2,y.10"), ["arm", "y.0", "gain"]);
}
