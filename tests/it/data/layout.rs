//! Text files as people and programs really save them.

use super::*;

const CLEAN: &str = "arm,dose,y\nlow,1.5,10\nhigh,NA,12\nlow,3.25,NA\nhigh,4,9\n";

#[test]
fn every_layout_gives_the_clean_table() {
    let (header, body) = CLEAN.split_once('\n').unwrap();
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', " , "),
        CLEAN.replace("low", "\"low\"").replace("12", " \"12\""),
        CLEAN.replace("NA", ""),
        CLEAN.replace("10\n", "10\n,,\n  \n"),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect(),
        format!("sep=;\r\n{}", CLEAN.replace(',', ";")),
        format!("{header}\n{}", body.replace('\n', ",\n")),
        format!("{header},\n{body}"),
        format!("{header}\n,(mg),\n{body}"),
        format!("{header}\ngroup,mg,points\n{body}"),
        format!("{CLEAN}{header}\n"),
        format!("\n\nTrial export\n\n{CLEAN}"),
        format!("Trial export,,\nSite:,Bern,\nDate:,2026-01-05,\n,,\n{CLEAN}"),
        format!("# made in 2026, by hand, twice\n{CLEAN}"),
        format!("Doses, by arm\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        format!("{CLEAN}Total,8.75,31\n"),
        format!("{CLEAN},,\nSource: the registry,,\n* NA, where shown, is unknown, not zero\n\n"),
    ];
    for variant in variants {
        let table = try_read(&variant, &ReadOptions::default())
            .unwrap_or_else(|e| panic!("{variant:?}: {e}"));
        assert_eq!(contents(&table), contents(&read(CLEAN)), "{variant:?}");
    }
}

#[test]
fn every_encoding_gives_the_clean_table() {
    let text = std::fs::read_to_string(fixture_path("clinic.csv")).unwrap();
    let units = || "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(&text).0;
    let clean = contents(&read(&text));
    let marked = format!("\u{FEFF}{text}");
    for (bytes, name) in [
        (&little[..], "UTF-16LE"),
        (&big, "UTF-16BE"),
        (&windows, "windows-1252"),
        (marked.as_bytes(), "UTF-8"),
    ] {
        let table = read(bytes);
        assert_eq!(contents(&table), clean);
        assert_is!(table.source().format, data::Format::Text { encoding, .. } if *encoding == name);
    }
    // A mark wins over what the user says.
    for bytes in [&big, marked.as_bytes()] {
        assert_eq!(
            contents(&try_read(bytes, &options(&[("encoding", "utf-16le")])).unwrap()),
            clean
        );
    }
    assert_eq!(*cause(&refusal(&little[2..])), DataReason::ZeroByte(Line(1)).into());
    assert_eq!(
        contents(&try_read(&little[2..], &options(&[("encoding", "utf-16le")])).unwrap()),
        clean
    );
}

#[test]
fn wide_characters_survive_the_cuts_between_blocks() {
    let text = format!("\u{FEFF}x,town\n{}", "1,北京\n22,𠮷田市\n".repeat(60_000));
    let table = read(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(table.rows(), 120_000);
    assert_eq!(levels(&table, "town"), ["北京", "𠮷田市"]);
}

#[test]
fn an_accent_first_met_late_in_a_large_file_is_decoded() {
    let mut bytes = format!("x,town\n{}", "1,Bern\n".repeat(100_000)).into_bytes();
    bytes.extend(b"2,Z\xFCrich\n3,Gen\xE8ve\n");
    assert_eq!(levels(&read(bytes), "town"), ["Bern", "Genève", "Zürich"]);
}

#[test]
fn rows_of_subjects_are_never_taken_for_layout() {
    for (text, rows) in [
        ("id,x,y\nP1,1,2\nP2,,3\nP3,,\n", 3),
        ("name,x\nAnn Lee,1\nBo Chan,2\nCy Dunn,\n", 3),
        ("op,x\ntotal,1\npartial,2\ntotal,3\n", 3),
        ("x,y\n<0.1,<0.2\n1,2\n3,4\n", 3),
        ("x,y\nNA,NA\n1,2\n3,4\n", 3),
        (",g,h\np1,a,x\np2,b,y\np3,b,y\n", 3),
        ("drug,arm\n\nx,p\n\ny,q\n\ny,q\n", 3),
        ("colour\nred\n\nblue\nred\nred\n", 5),
    ] {
        assert_eq!(read(text).rows(), rows, "{text:?}");
    }
}

#[test]
fn empty_rows_are_subjects_when_they_are_one_more_pattern() {
    let poll = "a,b\nyes,\n,no\nno,yes\n,\n,\n";
    assert_eq!(read(poll).rows(), 5);
    assert_is!(
        read(poll).source().warnings[0],
        DataNotice::EmptyRows { rows: 2, are_kept: true, .. }
    );
    assert_eq!(try_read(poll, &options(&[("empty-rows", "skip")])).unwrap().rows(), 3);
    let spaced = "a,b\n1,2\n,\n3,4\n";
    assert_eq!((read(spaced).rows(), read(spaced).line(1)), (2, 4));
    assert_eq!(try_read(spaced, &options(&[("empty-rows", "keep")])).unwrap().rows(), 3);
}

#[test]
fn files_with_one_column() {
    assert_eq!(cells(&read("y\r\n\r\n1,5\r\n\r\n2,5\r\n\r\n\r\n"), "y"), "_ 1.5 _ 2.5");
    assert_eq!(cells(&read("\"y\"\n\"1\"\n\n2\n\"\"\n\n"), "y"), "1 _ 2 _");
    assert_eq!(cells(&read("body mass\n60\n70\n"), "body mass"), "60 70");
}

#[test]
fn names_are_made_distinct() {
    let table = read("x,x,,x_2,\" two\nlines \"\n1,2,3,4,5\n6,7,8,9,0\n");
    assert_eq!(names(&table), ["x", "x_3", "column_3", "x_2", "two lines"]);
    assert_is!(
        table.source().notes[..],
        [DataNotice::Renamed { place: 2, .. }, DataNotice::Renamed { place: 3, .. }]
    );
    assert_eq!(table.line(0), 3);
    assert_eq!(names(&read(",x\n0,1.5\n1,2.5\n")), ["row_names", "x"]);
    assert_eq!(names(&read("\"x\" \"y\"\n\"1\" 3 2.5\n\"2\" 5 NA\n")), ["row_names", "x", "y"]);
}

#[test]
fn a_file_without_names_is_not_robbed_of_its_first_row() {
    let text = "1,2.5\n3,NA\n";
    assert_eq!(*cause(&refusal(text)), DataReason::NumbersForNames(Line(1)).into());
    let with = |row| try_read(text, &options(&[("header-row", row)])).unwrap();
    assert_eq!(cells(&with("0"), "column_1"), "1 3");
    assert_eq!(names(&with("1")), ["1", "2.5"]);
}

#[test]
fn broken_files_are_refused_by_line() {
    let long = "1,2\n".repeat(200_000);
    let files = [
        "x,y\n1,2\n3\n4,5\n",
        "x,y\n1,2\n\n3,4,5\n",
        "x,y,z\n1,2,3\n1,5,2,\n4,5,6\n",
        "x,y\n1,2\n3,4\n5",
        "a,b\nyes,no\nno,no\nye",
        "x,y\n\"a\nb\",2\n3\n4,5\n",
        &format!("x,y\n{long}3\n{long}"),
        "x,y\n1,2\n3,\"4\n5,6\n",
        "x,y\n1,\"a\n2,\"b\"\n3,\"c\"\n",
        "\"x,y\n1,2\n",
        &format!("x,y\n{long}3,\"4\n{long}{long}{long}"),
        "x,y\n",
        " \n\n",
        "",
    ];
    let said =
        files.map(|text| format!("{:?}\n  {:#}", lacuna::text::excerpt(text), refusal(text)));
    assert_snapshot!(lines(said));
    assert_eq!(cells(&read("h,y\n5'10\",1\n6'1\",2\n"), "h"), "5'10\" 6'1\"");
}

#[test]
fn a_path_that_is_no_file_is_named() {
    let paths = ["tests/fixtures/data/absent.csv", "tests/fixtures/data"].map(Path::new);
    let read = |path| data::read(path, &ReadOptions::default(), &Job::default()).unwrap_err();
    assert_snapshot!(lines(paths.map(read)));
}

#[test]
fn the_fingerprint_follows_the_bytes_and_not_the_options() {
    let fingerprint =
        |text: &str, flags| try_read(text, &options(flags)).unwrap().source().fingerprint.clone();
    assert_eq!(fingerprint(CLEAN, &[]), fingerprint(CLEAN, &[("missing", "10")]));
    assert_ne!(fingerprint(CLEAN, &[]), fingerprint(&CLEAN.replace("10", "11"), &[]));
}

#[test]
fn reading_can_be_cancelled() {
    let job = Job::default();
    job.cancel();
    let error =
        data::read_bytes("test.csv", CLEAN.as_bytes(), &ReadOptions::default(), &job).unwrap_err();
    assert!(error.is::<lacuna::job::Cancelled>());
}
