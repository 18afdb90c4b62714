//! Completed data.

use lacuna::data::Values;

use super::laws::*;
use super::*;

fn long_format(study: &Study) -> Vec<Vec<String>> {
    let mut bytes = Vec::new();
    study::impute(study, &Job::default())
        .unwrap()
        .unwrap()
        .write(&mut bytes, &Job::default())
        .unwrap();
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]);
    reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn values_that_no_observed_one_resembles_are_imputed_only_on_request() {
    let table = draw(["x", "y"], 1000, 1, |random| {
        let x = random.normal();
        [x, if x > 1.0 { f64::NAN } else { x + random.normal() }]
    });
    let mut study = study_of(&table, "mar", "y", &[Method::Mi]);
    let refusal = study::impute(&study, &Job::default()).unwrap().unwrap_err();
    assert_is!(refusal, Reason::Fit(FitReason::Unsupported(rows)) if narrows(rows, "x"));
    study.options.extrapolate = true;
    let imputed = study::impute(&study, &Job::default()).unwrap().unwrap();
    assert_noticed!(imputed.warnings, Notice::Fit(FitNotice::UnsupportedRows(_)));
}

#[test]
fn observed_cells_are_unchanged_and_the_graphs_variables_are_filled() {
    let mut study =
        study_of(&sample_table("airquality.csv"), "mar Ozone Wind Temp", "Ozone", &[Method::Mi]);
    study.options.imputations = 3;
    let lines = long_format(&study);
    assert_eq!(lines[0].join(","), ".imp,.id,Ozone,Solar.R,Wind,Temp,Month,Day");
    assert_eq!(lines.len(), 1 + 4 * 153);
    for (place, line) in lines[1..].iter().enumerate().skip(153) {
        let original = &lines[1 + place % 153];
        assert_eq!(
            [&line[0], &line[1]],
            [&(place / 153).to_string(), &(place % 153 + 1).to_string()]
        );
        assert_eq!(line[3..], original[3..]);
        assert!(line[2] != "NA" && (original[2] == "NA" || line[2] == original[2]));
    }
}

#[test]
fn counts_become_rows_and_a_filter_narrows_them() {
    let mut study = study_of(
        &sample_table("slovenia_counts.csv"),
        "mar secession attendance independence",
        "attendance",
        &[Method::Mi],
    );
    (study.population.counts, study.options.imputations) = (Some("count".to_owned()), 1);
    let lines = long_format(&study);
    assert_eq!((lines.len(), lines[0].len()), (1 + 2 * 2074, 5));
    assert!(
        lines[2075..].iter().all(|line| line[2..].iter().all(|cell| cell == "yes" || cell == "no"))
    );

    let mut study =
        study_of(&sample_table("airquality.csv"), "mar Ozone Wind Temp", "Ozone", &[Method::Mi]);
    (study.population.filter, study.options.imputations) = (Some("Month=9".parse().unwrap()), 1);
    assert_eq!(long_format(&study).len(), 1 + 2 * 30);
}

/// y goes missing with x, which is itself missing with y, so that ignoring the mechanism is biased.
#[test]
fn matching_copies_observed_values_and_respects_the_mechanism() {
    let table = draw(["x", "y"], 2500, 1, |random| {
        let x = random.normal();
        let y = 0.7 * x + 0.7 * random.normal();
        [random.hide(x, 1.5 * y), random.hide(y, 1.5 * x - 0.5)]
    });
    let mut study = study_of(&table, "block-parallel", "y", &[Method::Mi]);
    (study.options.matching, study.options.extrapolate) = (true, true);
    let analysis = run(&study);
    let matched = answer(&analysis, Method::Mi, "mean");
    assert_near_truth(matched, 0.0);
    let naive = run(&study_of(&table, "mar", "y", &[Method::Em]));
    assert!(answer(&naive, Method::Em, "mean").estimate < -4.0 * matched.se);

    let mut study = study_of(&sample_table("airquality.csv"), "mar", "Ozone", &[Method::Mi]);
    study.options.matching = true;
    let Values::Numeric(observed) =
        &study.require_data().unwrap().table().column("Ozone").unwrap().values
    else {
        unreachable!()
    };
    assert!(
        long_format(&study)[154..].iter().all(|line| observed.contains(&line[2].parse().unwrap()))
    );
}
