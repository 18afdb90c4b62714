//! Formats other than text. `tests/fixtures/data/make.py` writes the fixtures that this file reads,
//! and `tests/fixtures/formats/README.md` accounts for those of its modules.

#[cfg(target_os = "linux")]
mod damage;
mod misread;
mod r;
mod spss_and_sas;

use std::io::Write;

use lacuna::notice::FormatNotice;

use super::*;

/// Each holds the table of `survey.csv`.
const SURVEY: [&str; 14] = [
    "survey.sav",
    "survey-plain.sav",
    "survey.zsav",
    "survey.sas7bdat",
    "survey-5.xpt",
    "survey-8.xpt",
    "survey.rds",
    "survey-plain.rds",
    "survey-haven.rds",
    "survey-readr.rds",
    "survey-bzip2.rda",
    "survey-xz.rda",
    "several.RData",
    "survey-brotli.parquet",
];

fn samples() -> PathBuf {
    fixture_path("../formats")
}

fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(samples().join(name)).unwrap()
}

#[track_caller]
fn sample_with(name: &str, flags: &[(&str, &str)]) -> Table {
    try_read(sample_bytes(name), &options(flags)).unwrap()
}

#[track_caller]
fn sample(name: &str) -> Table {
    sample_with(name, &[])
}

fn durations(column: &str, unit: &'static str) -> DataNotice {
    FormatNotice::Durations { column: column.into(), unit }.into()
}

fn declared(columns: &[(&str, &[&str])]) -> DataNotice {
    let owned = |(name, codes): &(&str, &[&str])| {
        (name.to_string(), codes.iter().map(|code| code.to_string()).collect())
    };
    FormatNotice::DeclaredMissing(columns.iter().map(owned).collect()).into()
}

/// The place just after the last copy of `mark`.
fn after_last(file: &[u8], mark: impl AsRef<[u8]>) -> usize {
    memchr::memmem::rfind(file, mark.as_ref()).unwrap() + mark.as_ref().len()
}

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

/// With bzip2, xz and zstd.
pub fn packed_each_way(bytes: &[u8]) -> [Vec<u8>; 3] {
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(bytes).unwrap();
    let (xz, zstd) = (liblzma::encode_all(bytes, 0), zstd::encode_all(bytes, 1));
    [bzip2.finish(), xz, zstd].map(Result::unwrap)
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
fn every_format_gives_the_estimates_of_the_clean_table() {
    let estimates = |name| {
        let arguments = ["estimate", name, "--regress", "score ~ age + smoke + town", "--json"];
        let mut result = crate::it::cli::run_in(&samples(), &arguments, "").json();
        // These tell how the file was read.
        result.as_object_mut().unwrap().remove("warnings").unwrap();
        result
    };
    let (clean, clean_estimates) = (contents(&sample("survey.csv")), estimates("survey.csv"));
    for name in SURVEY {
        assert_eq!(contents(&sample(name)), clean, "{name}");
        assert_eq!(estimates(name), clean_estimates, "{name}");
    }
}

#[test]
fn any_packing_may_be_around_text() {
    let text = &b"x,y\n1,2\n3,4\n"[..];
    for file in packed_each_way(text) {
        assert_eq!(cells(&read(&file), "y"), "2 4");
        assert_eq!(refusal(&file[..file.len() - 3]).to_string(), "test.csv");
    }
}

#[test]
fn text_that_looks_like_a_number_is_handed_over_as_written() {
    for name in ["codes.sav", "codes.xpt", "codes.rds", "computed.xlsx"] {
        let table = sample_with(name, &[("categorical", "zip")]);
        assert_eq!(levels(&table, "zip"), ["02134", "10001"], "{name}");
    }
}

#[test]
fn how_a_file_was_read_is_put_into_words() {
    let files = ["survey.zsav", "survey.sas7bdat", "survey-8.xpt", "several.RData", "time.parquet"];
    let sentences = files.map(sample).into_iter().flat_map(|table| {
        let source = table.source().clone();
        [source.format.to_string()]
            .into_iter()
            .chain(source.notes.into_iter().map(|it| it.to_string()))
    });
    let many = declared(&["a", "b", "c", "d", "e", "f"].map(|name| (name, &["9"][..])));
    let weight = FormatNotice::WeightSet("wt".into()).into();
    assert_snapshot!(lines(sentences.chain([many, weight].map(|it| it.to_string()))));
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
    assert_noticed!(notes, DataNotice::Format(FormatNotice::OtherTables { others, .. }) if others == &["Notes", "Sites"]);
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
        refusal(format!("{:40}ASCII SPSS PORT FILE", "")),
        refusal(b"**COMPRESSED** **COMPRESSED** **COMPRESSED**"),
        refusal(b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x63"),
        refusal(gzipped(b"A\n3\n262658\n197888\n5\nUTF-8\n")),
        refusal(gzipped(&gzipped(b"x\n1\n"))),
        refusal(sample_bytes("vector.rds")),
        refusal(sample_bytes("compiled.RData")),
        refusal(sample_bytes("lists.parquet")),
        refusal(fixture_bytes("uncomputed.xlsx")),
        try_read(sample_bytes("several.RData"), &options(&[("sheet", "note")])).unwrap_err(),
        try_read(fixture_bytes("by-hand.xlsx"), &options(&[("sheet", "Visits")])).unwrap_err(),
    ]));
}

#[test]
fn names_that_start_like_another_format_are_text() {
    assert_eq!(names(&read("PAR1,PAR2\n1,2\n")), ["PAR1", "PAR2"]);
    assert_eq!(names(&read("RDX,TNT\n1,2\n")), ["RDX", "TNT"]);
    assert_eq!(cells(&read("A\n2\n3\n"), "A"), "2 3");
}

#[test]
fn the_unit_of_a_duration_is_named() {
    for name in ["durations.parquet", "brotli.parquet"] {
        assert_eq!(fixture(name).source().warnings, [durations("stay", "seconds")]);
    }
}
