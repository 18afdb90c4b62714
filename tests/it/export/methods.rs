//! The methods paragraph claims what was done, and nothing else.

use std::fs;

use tempfile::TempDir;

use super::{printed, read, run, samples};

#[track_caller]
fn assert_says(folder: &TempDir, arguments: &str, claims: &[&str], silences: &[&str]) {
    let output = run(folder, &format!("report {arguments} --gamma=0 --delta=0 -o r.md"));
    assert_ne!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stderr));
    let report = read(folder, "r.md");
    let paragraph = report.split_once("## Methods\n\n").unwrap().1.lines().next().unwrap();
    claims.iter().for_each(|claim| assert!(paragraph.contains(claim), "{claim}: {paragraph}"));
    silences.iter().for_each(|claim| assert!(!paragraph.contains(claim), "{claim}: {paragraph}"));
}

#[test]
fn it_names_the_methods_and_bases_that_were_used() {
    let folder = samples();
    assert_says(
        &folder,
        "airquality.csv airquality.dag",
        &[
            "116 (75.8%)",
            "missing at random",
            "linear terms (R_Ozone)",
            "either the response",
            "complete-case analysis are shown for comparison",
        ],
        &["imputation", "bootstrap", "seed", "Wilson", "Extrapolation", "Firth"],
    );
    assert_says(
        &folder,
        "airquality.csv airquality.dag --methods ipw --basis spline --extrapolate --bootstrap 20 --seed 4",
        &["splines (R_Ozone)", "Extrapolation", "20 bootstrap samples", "seed 4"],
        &["doubly robust", "Outcome models", "complete-case"],
    );
    assert_says(
        &folder,
        "airquality.csv airquality.dag --methods mi -m 7 --matching",
        &["7 data sets", "by predictive mean matching"],
        &["weights", "sandwich", "Response models"],
    );
}

#[test]
fn it_follows_the_route() {
    let folder = samples();
    let factorised =
        ["odds-ratio factorisation", "not at random", "each combination of levels", "Wilson"];
    assert_says(&folder, "bronchitis.csv bronchitis-2.dag", &factorised, &["Dropout"]);
    assert_says(
        &folder,
        "bronchitis.csv bronchitis-4.dag",
        &["No estimate is given by"],
        &["It was estimated", "trimmed"],
    );
    let logistic =
        "bronchitis.csv bronchitis-2.dag --regress bronchitis~tar --reference bronchitis=yes";
    assert_says(&folder, logistic, &["log odds of bronchitis=no"], &["Wilson", "products"]);
    fs::write(folder.path().join("m.dag"), "x -> a -> b  x -> R_a  a -> R_b  R_a -> R_b [dropout]")
        .unwrap();
    printed(&folder, "simulate m.dag -n 300 -o visits.csv");
    let staged = "Wind -> {Solar.R Ozone R_Solar.R R_Ozone}  Solar.R -> Ozone";
    fs::write(folder.path().join("staged.dag"), staged).unwrap();
    let imputed = ["what is recorded in each row", "chained equations", "Rubin's rules"];
    assert_says(&folder, "airquality.csv --mean Ozone", &imputed, &["factorisation"]);
    assert_says(
        &folder,
        "visits.csv m.dag --mean b",
        &["Dropout was monotone"],
        &["factorisation"],
    );
    assert_says(
        &folder,
        "airquality.csv staged.dag --mean Ozone --where Solar.R>100",
        &[
            "in stages (Solar.R, then Ozone)",
            "111 (72.5%) had Ozone and Solar.R observed",
            "also held Wind.",
        ],
        &["Dropout", "visit"],
    );
    assert_says(
        &folder,
        "airquality.csv --regress Ozone~Wind --methods em",
        &["116 (75.8%) had Ozone and Wind observed", "curves come from the doubly robust method"],
        &["leverage"],
    );
    // With 18 rows the rarer group cannot have five for each of two coefficients.
    printed(&folder, "simulate m.dag -n 18 -o few.csv");
    assert_says(&folder, "few.csv m.dag --mean a", &["Firth"], &["splines"]);
}
