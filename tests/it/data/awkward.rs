//! Small files that each stand for a kind of fault.

use super::*;

#[test]
fn european_excel_export() {
    let table = fixture("excel_eu.csv");
    assert_eq!(contents(&table), ["x (numeric): 1.5 2.5 3", "y (numeric): 2.25 _ 4.5"]);
    let format =
        data::Format::Text { delimiter: Some(';'), has_decimal_commas: true, encoding: "UTF-8" };
    assert_eq!(table.source().format, format);
}

#[test]
fn title_and_empty_rows_are_skipped_and_reported() {
    let table = fixture("title_rows.csv");
    assert_eq!(cells(&table, "y"), "2.5 _ 3.1");
    assert_eq!(table.line(0), 4);
    let title = DataNotice::TitleSkipped { title: "Clinic export 2026".into(), header: Line(3) };
    let empty = DataNotice::EmptyRows { rows: 1, first: Line(7), are_kept: false, is_guess: true };
    assert_eq!(table.source().notes, [title, empty]);
}

#[test]
fn blank_lines_in_one_column_are_missing() {
    assert_eq!(cells(&fixture("one_column.csv"), "y"), "1.5 _ 2.5 _ 3.5");
}

#[test]
fn identifiers_are_left_out_of_presets() {
    for (file, name) in [("row_names.csv", "row_names"), ("id_column.csv", "id")] {
        let table = fixture(file);
        assert_eq!(preset_columns(&table), ["x", "y"]);
        assert_eq!(table.left_out_of_presets()[0].column, name);
        assert_is!(table.left_out_of_presets()[0].defect, Defect::Identifier { .. });
        assert!(table.column(name).is_err() && table.auxiliary(name).is_ok());
    }
}

#[test]
fn each_spelling_of_missing_is_counted() {
    let table = fixture("spellings.csv");
    let income = table.column("income").unwrap();
    assert_eq!((income.type_name(), income.missing()), ("numeric", 8));
    let counted: Vec<_> =
        income.missing_spellings().iter().map(|(s, n)| format!("{s}:{n}")).collect();
    assert_eq!(counted, ["NA:2", ":1", "#N/A:1", ".:1", "N/A:1", "NaN:1", "null:1"]);
}

#[test]
fn stata_codes_are_missing_but_a_bare_fraction_is_a_number() {
    assert_eq!(cells(&fixture("stata_codes.csv"), "packs"), "10 _ _ _ 0.5");
}

#[test]
fn a_sentinel_waits_for_the_user() {
    let table = fixture("numeric_sentinel.csv");
    assert_is!(why_unusable(&table, "income"), Defect::DoubtfulCodes { codes, first: Line(3), .. } if codes == &["-99"]);
    assert!(table.auxiliary("income").is_err());
    assert!(table.left_out_of_presets()[0].is_ambiguity());
    let with = |flags| mean(&fixture_with("numeric_sentinel.csv", &options(flags)), "income");
    assert_eq!(with(&[("missing", "income=-99")]), 31.0);
    assert_eq!(with(&[("missing", "-99.0,999")]), 31.0);
    assert!((with(&[("keep", "-99")]) + 74.0 / 6.0).abs() < 1e-12);
    assert!((with(&[("keep", "income=-99"), ("missing", "-99")]) + 74.0 / 6.0).abs() < 1e-12);
}

#[test]
fn stray_text_is_named_with_its_line() {
    let table = fixture("stray_text.csv");
    let strays = Defect::StrayText { texts: vec!["<0.1".into()], cells: 1, first: Line(3) };
    assert_eq!(why_unusable(&table, "dose"), strays);
    assert!(cells(&table, "dose").starts_with("2.5 <0.1 3.1 2.2 _"));
    for flag in [("missing", "dose=<0.1"), ("numeric", "dose")] {
        let table = fixture_with("stray_text.csv", &options(&[flag]));
        assert!((mean(&table, "dose") - 2.925).abs() < 1e-12);
    }
    let forced = fixture_with("stray_text.csv", &options(&[("numeric", "dose")]));
    assert_is!(forced.source().warnings[0], DataNotice::TextMadeMissing { column, example, first: Line(3), .. } if column == "dose" && example == "<0.1");
}

#[test]
fn na_beside_blanks_is_ambiguous_and_none_is_a_level() {
    let table = fixture("literal_na_none.csv");
    assert_eq!(levels(&table, "medication"), ["None", "statin"]);
    assert_is!(why_unusable(&table, "region"), Defect::DoubtfulCodes { codes, doubt: Doubt::BesideBlanks, .. } if codes == &["NA"]);
    let with = |flag| fixture_with("literal_na_none.csv", &options(&[(flag, "region=NA")]));
    assert_eq!(levels(&with("keep"), "region"), ["AS", "EU", "NA"]);
    assert_eq!(levels(&with("missing"), "region"), ["AS", "EU"]);
}

#[test]
fn names_are_kept_as_written() {
    assert_eq!(preset_columns(&fixture("names.csv")), ["body mass", "Größe (cm)", "2nd-visit"]);
}

#[test]
fn empty_and_constant_columns_spoil_no_others() {
    let (empty, constant) = (fixture("all_missing.csv"), fixture("constant.csv"));
    assert_eq!(why_unusable(&empty, "z"), Defect::AllMissing);
    assert_is!(why_unusable(&constant, "site"), Defect::Constant(_));
    assert!(empty.auxiliary("z").is_err() && constant.auxiliary("site").is_ok());
    for table in [empty, constant] {
        assert_eq!(preset_columns(&table), ["x", "y"]);
    }
}

#[test]
fn a_tiny_scale_is_not_constant() {
    assert!((mean(&fixture("tiny_scale.csv"), "conc") - 0.00085).abs() < 1e-18);
}
