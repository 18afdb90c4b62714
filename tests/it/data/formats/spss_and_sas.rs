//! SPSS and SAS files, and SPSS's codes as haven keeps them in R.

use lacuna::notice::{Likely, Suspicion};

use super::*;

#[test]
fn declared_codes_are_missing_and_named() {
    for name in ["survey.sav", "survey.zsav", "survey-haven.rds"] {
        let codes = declared(&[("smoke", &["9"]), ("score", &["-9", "-8", "999"])]);
        assert_eq!(sample(name).source().warnings, [codes], "{name}");
        for kept in ["smoke=9", "smoke=no answer"] {
            let table = sample_with(name, &[("keep", kept)]);
            assert_eq!(levels(&table, "smoke"), ["no", "yes", "no answer"], "{name}");
        }
    }
}

#[test]
fn codes_that_are_text_or_look_like_labels() {
    for name in ["codes.sav", "codes.rds"] {
        let table = sample(name);
        assert_eq!(cells(&table, "arm"), "placebo drug _ placebo drug placebo", "{name}");
        assert_eq!(cells(&table, "pain"), "_ 0 1 2 0 1", "{name}");
    }
}

#[test]
fn a_range_with_too_many_values_to_list() {
    let table = sample("range.sav");
    assert_eq!(mean(&table, "change"), 25.5);
    assert_eq!(table.source().warnings, [declared(&[("change", &["-31.25 to -0.125"])])]);
}

#[test]
fn times_and_moments() {
    for name in ["codes.sav", "codes.xpt", "codes.rds"] {
        let table = sample(name);
        assert_eq!(cells(&table, "woke"), "21600 25200 _ 28800 23400 25200", "{name}");
        assert!(cells(&table, "at").starts_with("2025-03-01 08:30:00 2025-03-02 08:30:00 _ "));
        assert_eq!(table.source().warnings[0], durations("woke", "seconds"), "{name}");
    }
}

#[test]
fn a_weight_that_spss_would_apply_is_asked_about() {
    let mut file = sample_bytes("survey.sav");
    // The header's place of the weight among the variables.
    file[76] = 1;
    let table = read(file);
    assert!(table.source().notes.contains(&FormatNotice::WeightSet("age".into()).into()));
    assert_is!(table.suspicions(), [Suspicion { column, likely: Likely::Weights }] if column == "age");
}

#[test]
fn special_missing_values() {
    for name in ["survey.sas7bdat", "survey-5.xpt", "survey-8.xpt"] {
        assert_eq!(sample(name).source().warnings, [declared(&[("score", &[".A", ".Z"])])]);
    }
}

#[test]
fn a_transport_number_without_digits_is_zero_or_missing() {
    let mut file = sample_bytes("survey-5.xpt");
    let first_age = after_last(&file, "HEADER RECORD*******OBS").next_multiple_of(80);
    for (first_byte, age) in [(0, "0 "), (0x80, "0 "), (0x40, "0 "), (b'.', "_ "), (b'_', "_ ")] {
        file[first_age..first_age + 8].copy_from_slice(&[first_byte, 0, 0, 0, 0, 0, 0, 0]);
        assert!(cells(&read(&file), "age").starts_with(age), "{first_byte}");
    }
}

#[test]
fn a_transport_file_with_two_data_sets() {
    // The first three cards head the whole file.
    let file = [&sample_bytes("codes.xpt")[..], &sample_bytes("survey-5.xpt")[240..]].concat();
    let table = read(&file);
    assert_eq!(contents(&table), contents(&sample("survey.csv")));
    assert_noticed!(&table.source().warnings, DataNotice::Format(FormatNotice::OtherTables { others, .. }) if others == &["CODES"]);
    let table = try_read(&file, &options(&[("sheet", "codes")])).unwrap();
    assert_eq!(contents(&table), contents(&sample("codes.xpt")));
}
