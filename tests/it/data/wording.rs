//! The words for all that reading can find.

use lacuna::report::wording::{Voice, Worded};

use super::formats::gzipped;
use super::*;

/// The format, the notes with a `!` before each warning, and every flaw and redundancy.
fn findings(table: &Table) -> String {
    let source = table.source();
    let mark = |note| if source.warnings.contains(note) { '!' } else { ' ' };
    let notes = source.notes.iter().map(|note| format!("{} {note}", mark(note)));
    let flaws = table.left_out_of_presets().iter();
    let flaws = flaws.map(|flaw| format!("  [{}] {flaw}", flaw.label()));
    let usable: Vec<_> = table.columns().iter().filter(|it| it.flaw().is_none()).collect();
    let same = data::redundancies(&usable).into_iter().map(|same| format!("  {same}"));
    lines([source.format.to_string()].into_iter().chain(notes).chain(flaws).chain(same))
}

#[test]
fn fixtures() {
    let names = "all_missing.csv collinear.csv constant.csv excel_eu.csv id_column.csv \
                 literal_na_none.csv numeric_sentinel.csv one_column.csv stray_text.csv \
                 title_rows.csv by-hand.xlsx labels.dta types.parquet durations.parquet";
    let said = names.split(' ').map(|name| format!("{name}: {}", findings(&fixture(name))));
    assert_snapshot!(lines(said));
}

#[test]
fn typed_files() {
    let twice = |levels: usize| lines((0..2 * levels).map(|row| format!("t{}", row / 2)));
    let sums = lines((0..9).map(|a| format!("{a},{},{}", a * a % 5, a + a * a % 5)));
    let cases: [(&str, &[(&str, &str)]); 20] = [
        ("\nx,x,\n1,5,a\n\n2,3,b\nx,x,\n4,4,a\n", &[]),
        ("x|y\n(mg)|\n1|5\n2|3\n4|4\n", &[]),
        ("a,b\nyes,\n,no\nno,yes\n,\n,\n", &[]),
        ("a,b\n1,2\n,\n3,1\n", &[("empty-rows", "keep")]),
        ("a,b\n1,2\n,\n3,1\n", &[("empty-rows", "skip")]),
        ("v\na\nb\na\n", &[("missing", "w=-99"), ("numeric", "w"), ("keep", "w=NA,?")]),
        ("v\na\nb\na\n", &[("categorical", "w"), ("reference", "w=a"), ("reference", "v=c")]),
        ("v w\n1 5%\n2 7%\n<3 6%\n", &[("missing", "v=-98"), ("numeric", "v")]),
        ("v\nyes\nyes\nYES\nno\nno\nNo.\nunknown\n", &[]),
        ("v\tw\npresent\tyes\nnull\t?\npresent\tno\n", &[]),
        ("a;it's\n1;1.234\n2;987\n", &[]),
        ("a,it's\n1.5,\"1,2\"\n2.5,3\n", &[]),
        ("\"a=b\",v\n1,1\n\"x, y\",2\n3,3\n", &[]),
        ("v\n1\n2\n3\n4\n5\n6\na\nb\nc\nd\ne\nf\n", &[]),
        ("name,clinic_id\na,1\nb,1\nc,2\nd,2\ne,3\nf,3\n", &[]),
        (&format!("v\n{}", twice(31)), &[]),
        (&format!("v\n{}", twice(201)), &[]),
        (&format!("v\n{}", twice(10_001)), &[]),
        (&format!("id\n{}", twice(10_001)), &[]),
        (&format!("a,b,total\n{sums}"), &[]),
    ];
    let said = cases.map(|(text, settings)| try_read(text, &options(settings).remember()).unwrap());
    assert_snapshot!(lines(said.iter().chain([&read(gzipped(b"x\n1\n2\n"))]).map(findings)));
}

#[test]
fn errors_with_a_remedy() {
    let errors = [
        refusal("x,y\n1,\0\n"),
        refusal("1,2.5\n3,NA\n"),
        try_read("dose\n1\n", &options(&[("numeric", "dos")])).unwrap_err(),
        fixture("stray_text.csv").column("dose").unwrap_err(),
    ];
    let typed = Voice { prefix: ":", quote: str::to_owned };
    let said = errors.iter().flat_map(|error| [error.words(Voice::FLAGS), error.words(typed)]);
    assert_snapshot!(lines(said));
}
