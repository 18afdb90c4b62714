//! Excel, Stata, Parquet and gzip. `tests/fixtures/data/make.py` writes the fixtures.

use lacuna::notice::FormatNotice;
use std::io::Write;

use super::*;

const CLINIC: [&str; 6] = [
    "clinic.xlsx",
    "clinic.xls",
    "clinic-114.dta",
    "clinic-118.dta",
    "clinic-snappy.parquet",
    "clinic-zstd.parquet",
];

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_gives_the_clean_table_packed_or_not() {
    let clean = contents(&fixture("clinic.csv"));
    for name in CLINIC.into_iter().chain(["clinic.csv"]) {
        assert_eq!(contents(&fixture(name)), clean, "{name}");
        assert_eq!(contents(&read(gzipped(&fixture_bytes(name)))), clean, "{name}");
    }
}

#[test]
fn gzip_members_are_joined() {
    assert_eq!(cells(&read([gzipped(b"x,y\n1,2\n"), gzipped(b"3,4\n")].concat()), "y"), "2 4");
}

#[test]
fn a_file_cut_short_is_refused() {
    let files =
        CLINIC.map(fixture_bytes).into_iter().chain([gzipped(&fixture_bytes("clinic.csv"))]);
    for file in files {
        assert_eq!(refusal(&file[..file.len() / 2]).to_string(), "test.csv");
    }
}

#[test]
fn a_workbook_laid_out_by_hand() {
    let table = fixture("by-hand.xlsx");
    let expected = [
        "arm (categorical): placebo placebo drug drug",
        "dose (numeric): 1.5 2.5 3.5 _",
        "score (unusable): 10 _ #DIV/0! 14",
    ];
    assert_eq!(contents(&table), expected);
    assert_is!(why_unusable(&table, "score"), Defect::StrayText { first: Row(6), .. });
    let notes = &table.source().notes;
    assert_noticed!(notes, DataNotice::TitleSkipped { title, .. } if title == "Trial export");
    assert_noticed!(notes, DataNotice::FooterSkipped { example, .. } if example == "Total");
    assert_noticed!(notes, DataNotice::Format(FormatNotice::OtherSheets { others, .. }) if others == &["Notes", "Sites"]);
    for sheet in ["sites", "3"] {
        assert_eq!(
            cells(&fixture_with("by-hand.xlsx", &options(&[("sheet", sheet)])), "beds"),
            "10 20"
        );
    }
}

#[test]
fn stata_labels_and_missing_codes() {
    let table = fixture("labels.dta");
    assert_eq!(levels(&table, "health"), ["poor", "fair", "excellent"]);
    assert_eq!(mean(&table, "pain"), 3.0);
    assert_eq!(cells(&table, "packs"), "10 _ _ 20 0 6");
    assert_eq!(
        table.column("packs").unwrap().missing_spellings(),
        [(".a".into(), 1), (".z".into(), 1)]
    );
    assert_is!(why_unusable(&table, "age"), Defect::DoubtfulCodes { codes, first: Row(3), doubt: Doubt::FarFromOthers { label, .. } } if codes == &["98"] && label.as_deref() == Some("refused"));
    let table =
        fixture_with("labels.dta", &options(&[("missing", "refused"), ("numeric", "health")]));
    assert_eq!(
        contents(&table)[..2],
        ["health (numeric): 3 1 2 1 3 2", "age (numeric): 34 51 _ 29 62 47"]
    );
}

#[test]
fn a_false_length_in_a_stata_file_is_refused_by_its_place() {
    let after_last = |file: &[u8], tag: &str| {
        file.windows(tag.len()).rposition(|window| window == tag.as_bytes()).unwrap() + tag.len()
    };
    let refused_at = |mut file: Vec<u8>, at: usize| {
        file[at..at + 4].fill(0xf0);
        let damage = format!(
            "it is cut short or damaged: the length at byte {at} runs past the end of the file"
        );
        assert_eq!(refusal(file).root_cause().to_string(), damage);
    };
    let (old, new, labels) = (
        fixture_bytes("clinic-114.dta"),
        fixture_bytes("clinic-118.dta"),
        fixture_bytes("labels.dta"),
    );
    refused_at(labels.clone(), after_last(&labels, "<lbl>"));
    refused_at(new.clone(), after_last(&new, "GSO") + 13);
    refused_at([&old[..], &[0; 40]].concat(), old.len());

    let with_two = |file: &[u8], at: usize, open: &[u8], close: &[u8]| {
        let entry = [open, &300_u32.to_le_bytes(), &[0; 300], close].concat();
        let noted = [&file[..at], &entry, &entry, &file[at..]].concat();
        assert_eq!(contents(&read(&noted)), contents(&fixture("clinic.csv")));
        refused_at(noted, at + entry.len() + open.len());
    };
    with_two(&new, after_last(&new, "<characteristics>"), b"<ch>", b"</ch>");
    // Format 114 has 109 bytes of header, 199 for each variable and 2 to end the sort order.
    with_two(&old, 109 + 199 * usize::from(old[4]) + 2, &[1], b"");
}

#[test]
fn parquet_types() {
    let table = fixture("types.parquet");
    let expected = [
        "price (numeric): -12.34 _ 0.05",
        "single (unusable): 7.4 _ _",
        "unsigned (numeric): 4000000000 1 2",
        "smoker (categorical): TRUE _ FALSE",
        "born (unusable): 1948-02-29 2000-12-31 _",
        "record_id (unusable): 9007199254740993 9007199254740994 5",
    ];
    assert_eq!(contents(&table), expected);
    assert_eq!(table.source().notes, [FormatNotice::ListsSkipped(vec!["tags".into()]).into()]);
}

#[test]
fn what_cannot_be_read_gets_advice() {
    assert_snapshot!(lines([
        refusal(b"$FL2@(#) IBM SPSS"),
        refusal(gzipped(b"X\n\0\0\0\x03")),
        refusal(fixture_bytes("uncomputed.xlsx")),
        refusal(fixture_bytes("brotli.parquet")),
        try_read(fixture_bytes("by-hand.xlsx"), &options(&[("sheet", "Visits")])).unwrap_err(),
    ]));
}

#[test]
fn names_that_start_like_another_format_are_text() {
    assert_eq!(names(&read("PAR1,PAR2\n1,2\n")), ["PAR1", "PAR2"]);
    assert_eq!(names(&read("RDX,TNT\n1,2\n")), ["RDX", "TNT"]);
}

#[test]
fn the_unit_of_a_duration_is_named() {
    let stay =
        DataNotice::Format(FormatNotice::Durations { column: "stay".into(), unit: "seconds" });
    assert_eq!(fixture("durations.parquet").source().warnings, [stay]);
}
