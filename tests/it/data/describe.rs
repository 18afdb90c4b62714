//! The report on a data file.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::*;

#[test]
fn json_has_the_fields_that_scripts_rely_on() {
    let table = fixture("stray_text.csv");
    let report = described(&table, None).1;
    assert_eq!(report["rows"], json!(10));
    let [x, dose] = [&report["columns"][0], &report["columns"][1]];
    assert_eq!(
        json!([x["name"], x["type"], x["missing"], x["mean"]]),
        json!(["x", "numeric", 0, 5.5])
    );
    assert_eq!(json!([dose["type"], dose["missing"], dose["mean"]]), json!(["unusable", 1, null]));
    assert_eq!(dose["reason"], json!(table.find("dose").unwrap().flaw().unwrap().to_string()));
    assert_eq!(
        report["patterns"],
        json!([{"missing": [], "rows": 9}, {"missing": ["dose"], "rows": 1}])
    );
}

#[test]
fn counts_are_applied_and_not_described() {
    let table = read("vote,n\nyes,10\nno,2.5\nNA,4\n");
    let report = described(&table, Some("n")).1;
    assert_eq!(
        json!([report["rows"], report["columns"][0]["missing"], report["columns"][1]]),
        json!([16.5, 4, null])
    );
}

#[test]
fn text_says_what_was_found() {
    let files =
        ["collinear.csv", "spellings.csv", "title_rows.csv", "id_column.csv"].map(fixture_bytes);
    let dropout = b"t1,t2\n1,2\n2,NA\nNA,NA\n3,1\n".to_vec();
    assert_snapshot!(lines(files.iter().chain([&dropout]).map(|it| described(&read(it), None).0)));
}

#[test]
fn text_is_safe_and_lines_up() {
    let report = described(&read("体重,a\x1b[2J\n1,x\x07\n2,\u{202E}y\n"), None).0;
    assert!(!report.contains(['\x1b', '\x07', '\u{202E}']));
    assert_snapshot!(report);
    let indent = |word| report.lines().find_map(|line| line.split_once(word)).unwrap().0.width();
    assert_eq!(indent("numeric"), indent("categorical"));
}
