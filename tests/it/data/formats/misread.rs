//! Stata, workbook and Parquet files as other programs write them, which are easy to misread.

use super::*;

fn missing(table: &Table, name: &str) -> usize {
    cells(table, name).split(' ').filter(|&cell| cell == "_").count()
}

#[test]
fn an_integer_outside_statas_range_is_missing() {
    let table = sample("int_min.dta");
    assert_eq!(levels(&table, "party"), ["Left", "Centre", "Right"]);
    assert_eq!(missing(&table, "party"), 20);
    assert_eq!(table.source().warnings, [declared(&[("party", &["-2147483648"])])]);
}

#[test]
fn stata_text_in_an_older_encoding() {
    for flags in [&[][..], &[("encoding", "windows-1252")]] {
        let table = sample_with("latin1_118.dta", flags);
        assert_eq!(table.rows(), 12);
        assert_eq!(levels(&table, "city"), ["Kölna", "Kölnb"]);
    }
    assert_eq!(sample("latin1_varlabel_118.dta").rows(), 12);
    let cities = |encoding| sample_with("cp1251.dta", &[("encoding", encoding)]);
    assert_eq!(levels(&cities("windows-1251"), "city"), ["Омскa", "Омскb"]);
    assert_eq!(levels(&cities("windows-1252"), "city"), ["Îìñêa", "Îìñêb"]);
}

#[test]
fn a_byte_of_a_letter_is_not_taken_for_a_space() {
    let mut file = sample_bytes("latin1_118.dta");
    while let Some(at) = memchr::memmem::find(&file, b"K\xF6ln") {
        file[at..at + 4].copy_from_slice("Làn".as_bytes());
    }
    assert_eq!(levels(&read(file), "city"), ["Làna", "Lànb"]);
}

#[test]
fn merged_cells_in_opendocument() {
    assert_eq!(cells(&sample("merged.ods"), "arm"), "a a a a a a b b b b b b");
}

#[test]
fn durations_and_times_in_a_workbook_are_hours() {
    let table = sample("dur.xlsx");
    assert!(cells(&table, "sleep").starts_with("6 _ _ _ _ _ _ 9 6 _ 8 "));
    assert_eq!(table.source().warnings, [durations("sleep", "hours")]);
    assert_eq!(cells(&sample("computed.xlsx"), "woke"), "6.5 7.5 8.5");
}

/// One sheet of these rows.
fn opendocument(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet>\
         <table:table table:name=\"a &amp; b\">{rows}</table:table>\
         </office:spreadsheet></office:body></office:document-content>"
    );
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>"),
        ("content.xml", &content),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn opendocument_with_repeats_durations_and_formulas() {
    let row = |repeats, cells: &[&str]| {
        let cells: String = cells.iter().map(|it| format!("<table:table-cell {it}/>")).collect();
        format!("<table:table-row table:number-rows-repeated='{repeats}'>{cells}</table:table-row>")
    };
    let names = ["a", "b", "slept"]
        .map(|it| format!("office:value-type='string' office:string-value='{it}'"));
    let header = row(1, &names.each_ref().map(String::as_str));
    let two_ones = "office:value-type='float' office:value='1' table:number-columns-repeated='2'";
    let short = "office:value-type='time' office:time-value='PT06H30M00S'";
    let long =
        "office:value-type='time' office:time-value='PT30H00M00S' table:number-rows-spanned='2'";
    let body = [row(2, &[two_ones, short]), row(1, &[two_ones, long]), row(2, &[two_ones])];
    assert_eq!(
        cells(&read(opendocument(&(header.clone() + &body.concat()))), "slept"),
        "6.5 6.5 30 30 _"
    );

    let uncomputed = opendocument(&(header + &row(1, &[two_ones, "table:formula='of:=[.A2]'"])));
    assert!(format!("{:#}", refusal(uncomputed)).contains("C2 of the sheet a & b has a formula"));
}

#[test]
fn a_scripts_stand_in_for_a_result_is_refused() {
    for name in ["xw_zero.xlsx", "xlwt_formula.xls"] {
        let message = format!("{:#}", refusal(sample_bytes(name)));
        assert!(message.contains("cell C2") && message.contains("no stored result"), "{message}");
    }
    assert_eq!(cells(&sample("computed.xlsx"), "change"), "0 2 5");
}

#[test]
fn parquet_times_name_their_unit() {
    let wake = FormatNotice::TimesOfDay { column: "wake".into(), unit: "microseconds" };
    let expected = [wake.into(), durations("dur", "microseconds")];
    assert_eq!(sample("time.parquet").source().warnings, expected);
}

#[test]
fn parquet_categories_keep_their_order() {
    let table = sample("cat.parquet");
    assert_eq!(levels(&table, "dose"), ["placebo", "low", "high"]);
    assert!(cells(&table, "dose").starts_with("low placebo low "));
}
