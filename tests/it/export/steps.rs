//! Odds ratios for a stated step. Wind is put into other units, so that the ratio for its step must be
//! the one that R gives for one mile an hour (tests/reference/estimate.R).

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{printed, read, records, samples};

const OF_MISSING: [f64; 3] = [1.041_853_586_5, 0.926_141_249_5, 1.172_023_054];

/// With `d.csv`, in which Wind and Temp are so many times as large, and `late` is after June.
fn rescaled(wind: f64, temp: f64) -> TempDir {
    let folder = samples();
    let line = |row: &Vec<String>| {
        let [w, t, month] = [2, 3, 4].map(|at| row[at].parse::<f64>().unwrap());
        format!("{},{:e},{},{}\n", row[0], w * wind, t * temp, u8::from(month > 6.0))
    };
    let rows: String = records(&read(&folder, "airquality.csv"))[1..].iter().map(line).collect();
    fs::write(folder.path().join("d.csv"), format!("Ozone,Wind,Temp,late\n{rows}")).unwrap();
    folder
}

fn json(folder: &TempDir, study: &str) -> Value {
    serde_json::from_str(&printed(folder, &format!("estimate {study} --json"))).unwrap()
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 1e-7, "{found} is not {expected}");
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn an_odds_ratio_of_being_missing_is_for_a_round_step() {
    let study = "d.csv airquality.dag --basis linear";
    // At the smallest step, the ratio for one unit is too large for a number to hold.
    for (step, label) in [(1e3, "1,000"), (1e6, "1,000,000"), (1e-6, "1e-5")] {
        let folder = rescaled(step, 1.0);
        // A small number's step is the power of ten above its deviation, not the one below.
        let times = if step < 1.0 { 10 } else { 1 };
        let expected = OF_MISSING.map(|ratio| ratio.powi(times));
        let wind = &json(&folder, study)["odds_ratios"][0];
        assert_eq!(wind["term"], "Wind");
        assert_close(&wind["per_step"]["step"], step * f64::from(times));
        for (field, value) in ["odds_ratio", "low", "high"].into_iter().zip(expected) {
            assert_close(&wind["per_step"][field], value);
        }
        let text = words(&printed(&folder, &format!("estimate {study}")));
        assert!(text.contains(&format!("Wind per {label} {:.3}", expected[0])), "{text}");
    }
}

#[test]
fn reports_give_the_step_while_json_and_csv_keep_to_one_unit() {
    let (folder, study) = (rescaled(1e3, 1.0), "d.csv airquality.dag --basis linear");
    let per_unit = OF_MISSING[0].powf(1e-3);
    assert_close(&json(&folder, study)["odds_ratios"][0]["odds_ratio"], per_unit);
    let table = records(&printed(&folder, &format!("export odds-ratios {study}")));
    assert_eq!(table[1][1], "Wind");
    assert_close(&table[1][2].parse().unwrap(), per_unit);
    printed(&folder, &format!("report {study} -o r.md"));
    assert!(words(&read(&folder, "r.md")).contains("Wind per 1,000 | 1.042 | 0.9261 | 1.172"));
}

#[test]
fn a_logistic_regression_states_its_steps() {
    let folder = rescaled(1e3, 1e2);
    let study = "d.csv --columns Wind,Temp,late --methods complete-case --regress late~Wind*Temp";
    let found = json(&folder, study);
    let expected = [(1e3, 1.806_344_159), (1e2, 1.239_378_786), (1e5, 0.992_124_051_3)];
    for (term, (step, ratio)) in found["estimates"].as_array().unwrap()[1..].iter().zip(expected) {
        assert_close(&term["per_step"]["step"], step);
        assert_close(&term["per_step"]["odds_ratio"], ratio);
        assert_close(&term["per_step"]["low"], (step * term["low"].as_f64().unwrap()).exp());
        assert_close(&term["odds_ratio"], f64::powf(ratio, 1.0 / step));
    }
    let text = words(&printed(&folder, &format!("estimate {study}")));
    for phrase in ["an odds ratio of 1.81 (", ") per 1,000, by", "1,000 of Wind and 100 of Temp"] {
        assert!(text.contains(phrase), "no {phrase:?} in {text}");
    }
    printed(&folder, &format!("report {study} -o r.html"));
    assert!(read(&folder, "r.html").contains("Wind (odds ratio per 1,000)"));
    let table = records(&printed(&folder, &format!("export estimates {study}")));
    assert_eq!(table[0][6..], ["or", "or_low", "or_high", "justified"]);
    assert_close(&table[2][6].parse().unwrap(), 1.806_344_159_f64.powf(1e-3));
}

/// The site settles who is missing, so the likelihood is flat in the odds ratio for age.
#[test]
fn a_cause_that_the_rows_say_nothing_about_gets_no_odds_ratio() {
    let folder = samples();
    let line = |row: usize| match row % 2 {
        0 => format!("a,{},{}\n", 20 + row * 7 % 50, 10 + row * 3 % 17),
        _ => format!("b,{},\n", 20 + row * 7 % 50),
    };
    let rows: String = (0..200).map(line).collect();
    fs::write(folder.path().join("d.csv"), format!("site,age,y\n{rows}")).unwrap();
    let age = &json(&folder, "d.csv --mean y --extrapolate")["odds_ratios"][1];
    assert_eq!([&age["term"], &age["note"]], ["age", "no information in these rows"]);
    assert!(age["odds_ratio"].is_null() && age["per_step"]["odds_ratio"].is_null(), "{age}");
}
