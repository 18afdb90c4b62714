//! The methods paragraph claims what was done, and nothing else.

use std::fs;

use tempfile::TempDir;

use super::{printed, read, run, samples, unversioned};

/// Each command line with its paragraph, a sentence to a line. No paragraph may hold its line's `silences`.
fn paragraphs(folder: &TempDir, cases: &[(&str, &[&str])]) -> String {
    let one = |(arguments, silences): &(&str, &[&str])| {
        let output = run(folder, &format!("report {arguments} --gamma=0 --delta=0 -o r.md"));
        assert_ne!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stderr));
        let report = unversioned(&read(folder, "r.md"));
        let paragraph = report.split_once("## Methods\n\n").unwrap().1.lines().next().unwrap();
        silences
            .iter()
            .for_each(|claim| assert!(!paragraph.contains(claim), "{claim}: {paragraph}"));
        format!("$ {arguments}\n{}\n", paragraph.replace(". ", ".\n"))
    };
    cases.iter().map(one).collect::<Vec<_>>().join("\n")
}

#[test]
fn it_names_the_methods_and_bases_that_were_used() {
    let cases: [(&str, &[&str]); 3] = [
        (
            "airquality.csv airquality.dag",
            &["imputation", "bootstrap", "seed", "Wilson", "Extrapolation", "Firth"],
        ),
        (
            "airquality.csv airquality.dag --methods ipw --basis spline --extrapolate --bootstrap 20 --seed 4",
            &["doubly robust", "Outcome models", "complete-case"],
        ),
        (
            "airquality.csv airquality.dag --methods mi -m 7 --matching",
            &["weights", "sandwich", "Response models"],
        ),
    ];
    insta::assert_snapshot!("by_method", paragraphs(&samples(), &cases));
}

#[test]
fn it_follows_the_route() {
    let folder = samples();
    fs::write(folder.path().join("m.dag"), "x -> a -> b  x -> R_a  a -> R_b  R_a -> R_b [dropout]")
        .unwrap();
    printed(&folder, "simulate m.dag -n 300 -o visits.csv");
    // With 18 rows the rarer group cannot have five for each of two coefficients.
    printed(&folder, "simulate m.dag -n 18 -o few.csv");
    let staged = "Wind -> {Solar.R Ozone R_Solar.R R_Ozone}  Solar.R -> Ozone";
    fs::write(folder.path().join("staged.dag"), staged).unwrap();
    let logistic =
        "bronchitis.csv bronchitis-2.dag --regress bronchitis~tar --reference bronchitis=yes";
    let cases: [(&str, &[&str]); 8] = [
        ("bronchitis.csv bronchitis-2.dag", &["Dropout"]),
        ("bronchitis.csv bronchitis-4.dag", &["It was estimated", "trimmed"]),
        (logistic, &["Wilson", "products"]),
        ("airquality.csv --mean Ozone", &["factorisation"]),
        ("visits.csv m.dag --mean b", &["factorisation"]),
        ("airquality.csv staged.dag --mean Ozone --where Solar.R>100", &["Dropout", "visit"]),
        ("airquality.csv --regress Ozone~Wind --methods em", &["leverage"]),
        ("few.csv m.dag --mean a", &["splines"]),
    ];
    insta::assert_snapshot!("by_route", paragraphs(&folder, &cases));
}

#[test]
fn imputation_beside_weighting_lists_their_models_once_and_names_no_other_method() {
    let folder = samples();
    run(&folder, "report airquality.csv --methods dr,mi --gamma=0 --delta=0 -o r.md");
    let report = read(&folder, "r.md");
    assert_eq!(report.matches("The imputation models:").count(), 1, "{report}");
    assert!(report.contains("Outside multiple imputation, standard errors"), "{report}");
}
