//! Input at the limits is read, and input past them is refused.

use std::io::{Cursor, Write};

use lacuna::data::limits;

use super::formats::{gzipped, packed_each_way};
use super::*;

fn wide(columns: usize) -> String {
    let names: Vec<String> = (0..columns).map(|at| format!("v{at}")).collect();
    let row = |cell| vec![cell; columns].join(",");
    format!("{}\n{}\n{}\n", names.join(","), row("1"), row("2"))
}

#[test]
fn columns() {
    assert_eq!(read(wide(limits::COLUMNS)).columns().len(), limits::COLUMNS);
    let commas = ",".repeat(2 << 20);
    assert_snapshot!(lines([wide(limits::COLUMNS + 1), commas].map(refusal)));
}

#[test]
fn cells_and_rows() {
    let mut files = Vec::new();
    for quote in ["", "\""] {
        let file = |size| format!("x,y\n1,a\n2,{quote}{}{quote}\n3,a\n", "b".repeat(size));
        assert_eq!(read(file(limits::CELL_BYTES)).rows(), 3);
        files.push(file(limits::CELL_BYTES + 1));
    }
    let endless = "a".repeat(2 * limits::ROW_BYTES);
    files.extend([format!("x,y\n1,2\n3,4\n{endless}"), endless]);
    assert_snapshot!(lines(files.iter().map(refusal)));
}

#[test]
fn gzip_and_workbooks_that_unpack_too_far() {
    let row = format!("1,{}\n", "a".repeat(1_000));
    let megabyte = gzipped(row.repeat(1_000).as_bytes());
    let gzip = [gzipped(b"x,y\n"), megabyte.repeat(2_000)].concat();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..65).for_each(|_| archive.write_all(&vec![b' '; 1 << 20]).unwrap());
    assert_snapshot!(lines([gzip, archive.finish().unwrap().into_inner()].map(refusal)));
}

#[test]
fn other_packings_that_unpack_too_far() {
    let megabyte = [&b"X\n\0\0\0"[..], &vec![0; 1 << 20]].concat();
    for packed in packed_each_way(&megabyte) {
        assert!(format!("{:#}", refusal(packed.repeat(2_000))).contains("unpacks to over 64 MB"));
    }
}

#[test]
fn a_cell_of_a_data_frame() {
    let file = |size: usize| {
        let mut file = fixture_bytes("../formats/survey-plain.rds");
        let at = memchr::memmem::find(&file, b"\0\0\0\x04Bern").unwrap();
        file.splice(at..at + 8, [&(size as u32).to_be_bytes()[..], &vec![b'b'; size]].concat());
        file
    };
    assert_eq!(read(file(limits::CELL_BYTES)).rows(), 60);
    let refused = refusal(file(limits::CELL_BYTES + 1));
    assert_eq!(refused.root_cause().to_string(), "a cell is over the limit of 1 MB");
}
