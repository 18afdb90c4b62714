//! Input at the limits is read, and input past them is refused.

use std::io::{Cursor, Write};

use lacuna::data::limits;

use super::formats::gzipped;
use super::*;

fn wide(columns: usize) -> String {
    let names: Vec<String> = (0..columns).map(|at| format!("v{at}")).collect();
    let row = |cell| vec![cell; columns].join(",");
    format!("{}\n{}\n{}\n", names.join(","), row("1"), row("2"))
}

#[test]
fn columns() {
    assert_eq!(read(wide(limits::COLUMNS)).columns().len(), limits::COLUMNS);
    assert_mentions(&refusal(wide(limits::COLUMNS + 1)), &["20,001 columns", "limit is 20,000"]);
}

#[test]
fn cells_and_rows() {
    for quote in ["", "\""] {
        let file = |size| format!("x,y\n1,a\n2,{quote}{}{quote}\n3,a\n", "b".repeat(size));
        assert_eq!(read(file(limits::CELL_BYTES)).rows(), 3);
        assert_mentions(&refusal(file(limits::CELL_BYTES + 1)), &["line 3", "limit of 1 MB"]);
    }
    let endless = "a".repeat(2 * limits::ROW_BYTES);
    assert_mentions(&refusal(&endless), &["line 1", "limit of 16 MB"]);
    assert_mentions(&refusal(format!("x,y\n1,2\n3,4\n{endless}")), &["line 4", "limit of 16 MB"]);
}

#[test]
fn gzip_that_unpacks_too_far() {
    let row = format!("1,{}\n", "a".repeat(1_000));
    let megabyte = gzipped(row.repeat(1_000).as_bytes());
    let file = [gzipped(b"x,y\n"), megabyte.repeat(2_000)].concat();
    assert_mentions(&refusal(file), &["unpacks to over 64 MB"]);
}

#[test]
fn a_workbook_that_unpacks_too_far() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..65).for_each(|_| archive.write_all(&vec![b' '; 1 << 20]).unwrap());
    assert_mentions(&refusal(archive.finish().unwrap().into_inner()), &["unpacks to over 64 MB"]);
}

#[test]
fn a_line_of_commas_is_too_many_columns() {
    assert_mentions(&refusal(",".repeat(2 << 20)), &["columns", "20,000"]);
}
