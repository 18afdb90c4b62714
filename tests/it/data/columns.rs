//! What cells mean: numbers, levels, codes and identifiers.

use lacuna::notice::ColumnSetting;

use super::*;

/// A file with these cells in a column `v`, beside a plain one.
fn file(delimiter: char, cells: &[&str]) -> String {
    let rows = cells.iter().enumerate().map(|(row, cell)| format!("{row}{delimiter}{cell}\n"));
    format!("x{delimiter}v\n{}", rows.collect::<String>())
}

fn column(cells: &str) -> Table {
    read(file(',', &cells.split(' ').collect::<Vec<_>>()))
}

#[test]
fn numbers_as_people_write_them() {
    for (delimiter, written, meant) in [
        (',', ["\"1,234.5\"", "\"12,000\"", "987"], "1234.5 12000 987"),
        (',', ["\"1,234\"", "\"12,34,567\"", "987"], "1234 1234567 987"),
        (',', ["\"1,5\"", "\"1.234\"", "2"], "1.5 1234 2"),
        (';', ["1.234,5", "12.000", "-,5"], "1234.5 12000 -0.5"),
        (';', ["1\u{A0}234,5", "12\u{202F}000", "1,5E3"], "1234.5 12000 1500"),
        (';', ["1'234.5", "12’000", "1.500"], "1234.5 12000 1.5"),
        ('\t', ["1.234", "2.500", "3.125"], "1.234 2.5 3.125"),
        (',', ["+3", "−2.5", "１２"], "3 -2.5 12"),
        (',', ["007", "1e-3", "5."], "7 0.001 5"),
        (',', ["$5", "-$2.50", "($3)"], "5 -2.5 -3"),
        (',', ["12%", "7.5 %", "0%"], "12 7.5 0"),
    ] {
        assert_eq!(contents(&read(file(delimiter, &written)))[1], format!("v (numeric): {meant}"));
    }
}

#[test]
fn an_unclear_decimal_mark_is_never_guessed() {
    for (delimiter, written) in
        [(';', ["1.234", "987"]), (';', ["1,234", "2,500"]), ('\t', ["1.234", "987"])]
    {
        let doubt = Defect::DoubtfulMark { example: written[0].into() };
        assert_eq!(why_unusable(&read(file(delimiter, &written)), "v"), doubt);
    }
    let with =
        |mark| try_read(file(';', &["1.234", "987"]), &options(&[("decimal", mark)])).unwrap();
    assert_eq!([cells(&with(","), "v"), cells(&with("."), "v")], ["1234 987", "1.234 987"]);
    // Another column can settle it.
    assert_eq!(cells(&read("a;v\n1,5;1.234\n2;987\n"), "v"), "1234 987");
    let two_answers = read("a,v\n1.5,\"1,2\"\n2.5,3\n");
    assert_eq!(
        why_unusable(&two_answers, "v"),
        Defect::CommaBesidePoints { example: "1,2".into() }
    );
}

#[test]
fn a_decimal_comma_far_down_the_file_is_understood() {
    let mut written = vec!["2"; 500];
    written.push("503,0");
    assert_eq!(mean(&read(file(';', &written)), "v"), 3.0);
}

#[test]
fn what_is_not_quite_a_number_is_not_read_as_one() {
    for stray in [
        "Inf", "1e999", "5%", "(5)", "1.2.3", "12kg", "10²", "-", "?", "None", "#DIV/0!", "\"1,5\"",
    ] {
        let texts = vec![stray.trim_matches('"').to_owned()];
        let defect = why_unusable(&column(&format!("1.5 2.5 {stray} 4")), "v");
        assert_eq!(defect, Defect::StrayText { texts, cells: 1, first: Line(4) });
    }
    let strays = Defect::StrayText { texts: vec!["<0.1".into()], cells: 3, first: Line(2) };
    assert_eq!(why_unusable(&column("<0.1 <0.1 <0.1 2.5"), "v"), strays);
}

#[test]
fn codes_that_stand_out_are_questioned() {
    for (cells, doubtful) in [
        ("31 28 -999 35", "-999"),
        ("31 -9 28 -9 35", "-9"),
        ("31 999 28 998 999 998 35", "998,999"),
        ("-1.5 0.3 -99 2.2 -99", "-99"),
        ("1 2 3 99 2 1", "99"),
        ("yes no -99 yes no", "-99"),
        ("yes no Missing yes no", "Missing"),
        ("present null present", "null"),
    ] {
        let defect = why_unusable(&column(cells), "v");
        assert_is!(defect, Defect::DoubtfulCodes { codes, .. } if codes.join(",") == doubtful);
    }
    let coded =
        try_read(file(',', &["1", "2", "-99", "1"]), &options(&[("categorical", "v")])).unwrap();
    assert_is!(why_unusable(&coded, "v"), Defect::DoubtfulCodes { codes, .. } if codes == &["-99"]);
}

#[test]
fn ordinary_values_are_not_questioned() {
    for cells in
        ["-1 0 1 -1 1 0", "65 80 99 72 99 91", "1 2 3 4 5 6 7 8 9 9", "-9 4 -3 12 -9 0", "5 -1 3 8"]
    {
        assert!(column(cells).column("v").is_ok(), "{cells}");
    }
    assert!(column("1 2 3 999 2").counts("v").is_ok());
}

#[test]
fn spellings_of_one_level_are_merged() {
    let table = read(file(
        ',',
        &["yes", " yes ", "YES", "no", "no", "No.", "ｎｏ", "côté", "co\u{302}te\u{301}"],
    ));
    assert_eq!(cells(&table, "v"), "yes yes yes no no no no côté côté");
    let merged = ("yes".to_owned(), vec!["YES".to_owned()]);
    assert_is!(table.source().warnings[0], DataNotice::SpellingsMerged { levels, .. } if levels.contains(&merged));
    let kept = try_read(file(',', &["m", "M", "m"]), &options(&[("keep", "v=M")])).unwrap();
    assert_eq!(levels(&kept, "v"), ["m", "M"]);
}

#[test]
fn genotypes_and_sodium_are_levels() {
    assert_eq!(levels(&column("AA Aa aa Aa"), "v"), ["aa", "Aa", "AA"]);
    assert_eq!(cells(&column("Na K NA Na"), "v"), "Na K _ Na");
}

/// `tests/reference/data.R` prints the order.
#[test]
fn levels_are_in_the_order_of_r() {
    let table = column("b Zoo >6m A 20-39 <6m École eel 100+ b");
    assert_eq!(
        levels(&table, "v"),
        ["<6m", ">6m", "100+", "20-39", "A", "b", "École", "eel", "Zoo"]
    );
    let with = |flag| try_read(file(',', &["10", "2", "1", "2"]), &options(&[flag]));
    assert_eq!(levels(&with(("categorical", "v")).unwrap(), "v"), ["1", "2", "10"]);
    let moved = with(("reference", "v=10")).unwrap();
    assert_eq!(levels(&moved, "v"), ["10", "1", "2"]);
    assert_eq!(cells(&moved, "v"), "10 2 1 2");
}

#[test]
fn what_a_column_cannot_be_is_refused() {
    let typed = options(&[("reference", "v=placbo")]);
    let table = column("1 -2 3");
    assert_snapshot!(lines([
        try_read("v\nplacebo\ndrug\n", &typed).unwrap_err(),
        table.counts("v").unwrap_err(),
        column("a b a").counts("v").unwrap_err(),
        table.column("vv").unwrap_err(),
    ]));
}

#[test]
fn identifiers_go_by_name_or_by_distinct_text() {
    let table = read(
        "x,PatientID,covid,clinic_id,name,code_id\n1,11,1,1,a,001\n2,12,2,1,b,002\n3,13,3,2,c,003\n\
         4,14,4,2,d,004\n5,15,5,3,e,005\n6,16,6,3,f,006\n",
    );
    assert_eq!(preset_columns(&table), ["x", "covid"]);
    assert!(table.column("clinic_id").is_ok() && table.column("PatientID").is_err());
    assert!(cells(&table, "code_id").starts_with("001 002"));
}

#[test]
fn dates_and_many_levels_are_unusable() {
    for dates in ["2025-01-03 2025-02-14", "3/1/2025 14/2/2025", "03jan2025 14feb2025"] {
        assert_is!(why_unusable(&column(dates), "v"), Defect::Dates { .. });
    }
    for (different, counted) in [(201, Some(201)), (30_000, None)] {
        let written: Vec<String> = (0..2 * different).map(|row| format!("t{}", row / 2)).collect();
        let table = column(&written.join(" "));
        assert_eq!(why_unusable(&table, "v"), Defect::TooManyLevels(counted));
        assert_eq!(cells(&table, "v"), written.join(" "));
    }
}

#[test]
fn taken_rows_keep_their_lines_and_lose_unused_levels() {
    let table = read("g,y,d\na,1,1\n\nb,NA,<2\nc,3,NA\nc,4,4\n").take(&[3, 1]);
    assert_eq!(
        contents(&table),
        ["g (categorical): c b", "y (unusable): 4 _", "d (unusable): 4 <2"]
    );
    assert_eq!(levels(&table, "g"), ["b", "c"]);
    assert_eq!([table.line(0), table.line(1)], [6, 4]);
}

#[test]
fn options_survive_a_study_file_and_later_ones_override_them() {
    let mut saved =
        options(&[("missing", "-99,\"a,b\""), ("keep", "`x=y`=NA"), ("reference", "arm=placebo")]);
    saved.set_delimiter("tab").unwrap();
    assert_eq!(saved.missing, ["-99", "a,b"]);
    assert_eq!(saved.columns["x=y"].keep, ["NA"]);
    assert_eq!(toml::from_str::<ReadOptions>(&toml::to_string(&saved).unwrap()).unwrap(), saved);
    saved.add_keep("-99").unwrap();
    assert_eq!((saved.missing, saved.keep), (vec!["a,b".to_owned()], vec!["-99".to_owned()]));
}

#[test]
fn remembered_settings_that_no_longer_apply_are_warnings() {
    let (text, typed) = ("v\na\nb\na\n", options(&[("missing", "w=-99"), ("reference", "v=c")]));
    let (column, settings) = ("w".to_owned(), vec![ColumnSetting::Missing(vec!["-99".into()])]);
    let refused = DataReason::NoColumnToSet {
        column: column.clone(),
        settings: settings.clone(),
        nearest: None,
    };
    assert_eq!(*cause(&try_read(text, &typed).unwrap_err()), refused.into());
    let mut saved = typed.remember();
    let (level, instead) = ("c".into(), Some("a".into()));
    assert_eq!(
        try_read(text, &saved).unwrap().source().warnings,
        [
            DataNotice::ColumnGone { column, settings },
            DataNotice::ReferenceGone { column: "v".into(), level, instead }
        ]
    );
    saved.set_reference("v=d").unwrap();
    assert_snapshot!(lines(try_read(text, &saved).err()));
}

#[test]
fn a_code_that_matches_no_cell_is_a_warning() {
    let codes = options(&[("missing", "v=-99.0,-98,gone"), ("missing", "777")]);
    let table = try_read("v,w\n1,1\n-99,2\nGone,3\n2,4\n", &codes).unwrap();
    let unmatched = DataNotice::UnmatchedCodes { column: "v".into(), codes: vec!["-98".into()] };
    assert_eq!(table.source().warnings, [unmatched]);
}
