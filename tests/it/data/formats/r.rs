//! R's files.

use super::*;

#[test]
fn columns_by_their_class() {
    let table = sample("classes.rds");
    let expected = [
        "dose (categorical): high none low",
        "grade (categorical): 30 1 20",
        "visit (numeric): 1 2 3",
        "rank (numeric): 3 2 1",
        "site (numeric): 11 12 13",
        "done (categorical): TRUE _ FALSE",
        "count (numeric): 5000000000 _ -7",
        "stay (numeric): 1 2.5 _",
        "town (categorical): Köln Bonn Köln",
        "twice (numeric): 1.5 2.5 3.5",
        "twice_2 (numeric): 4.5 5.5 6.5",
        "scaled (numeric): -1 0 1",
    ];
    assert_eq!(contents(&table), expected);
    assert_eq!(table.source().warnings, [durations("stay", "days")]);
    assert_noticed!(&table.source().notes, DataNotice::Format(FormatNotice::ListsSkipped(names)) if names == &["both", "tags"]);
    let expected = ["level (numeric): 0.5 1.5 2.5", "group (categorical): 7 5 7"];
    assert_eq!(contents(&sample("wrapped.rds")), expected);
}

#[test]
fn a_factor_keeps_its_order_and_hides_its_codes() {
    let table = sample("classes.rds");
    assert_eq!(levels(&table, "dose"), ["none", "low", "high"]);
    assert_eq!(levels(&table, "grade"), ["30", "20", "1"]);
    let table = sample_with("classes.rds", &[("missing", "1")]);
    assert_eq!([cells(&table, "dose"), cells(&table, "grade")], ["high none low", "30 _ 20"]);
    assert_eq!(mean(&sample_with("classes.rds", &[("numeric", "grade")]), "grade"), 17.0);
    let table = sample_with("classes.rds", &[("reference", "dose=low")]);
    assert_eq!(levels(&table, "dose"), ["low", "none", "high"]);
}

#[test]
fn a_workspace_is_like_a_workbook() {
    let (read, others) = ("survey".into(), vec!["sites".into()]);
    let others = FormatNotice::OtherTables { noun: "data frame", read, others };
    assert_eq!(sample("several.RData").source().warnings, [others.into()]);
    for sheet in ["Sites", "1"] {
        let table = sample_with("several.RData", &[("sheet", sheet)]);
        assert_eq!(cells(&table, "beds"), "10 20");
        assert_eq!(table.source().warnings, []);
    }
}
