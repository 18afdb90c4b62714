//! Seeded random files.

use lacuna::data::{Column, CsvWriter, MISSING_CODE};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

#[test]
fn numbers_are_read_exactly_as_the_standard_library_reads_them() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut spell = || {
        let number = random.random_range(-1.0..1.0) * 10_f64.powi(random.random_range(-12..14));
        let digits = random.random_range(0..20);
        if random.random_bool(0.2) {
            format!("{number:.digits$e}")
        } else {
            format!("{number:.digits$}")
        }
    };
    let written: Vec<String> = (0..50_000).map(|_| spell()).collect();
    let expected: Vec<f64> = written.iter().map(|text| text.parse().unwrap()).collect();
    let file = format!("a;b\n{};1\n", written.join(";1\n"));
    for file in [
        file.replace(';', ","),
        file.replace('.', ","),
        file.replace(";1", ",\"1\"").replace(';', ","),
    ] {
        let table = read(file);
        let Values::Numeric(values) = &table.column("a").unwrap().values else {
            panic!("not numeric")
        };
        assert!(**values == expected);
    }
}

/// The file spans many blocks, with quotes in only some of them.
#[test]
fn rows_and_lines_survive_the_cuts_between_blocks() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let plain = [("a", "a"), ("b", "b"), ("5\"", "5\"")];
    let quoted = [("\"c,\n\"\"d\"\"\"", "c, \"d\""), ("\"e\r\n\r\nf\"", "e f"), ("\"a\"", "a")];
    let (mut file, mut line, mut expected) = ("x,t\n".to_owned(), 2, Vec::new());
    for row in 0..400_000 {
        let choices = if row / 70_000 % 2 == 0 { &plain[..2] } else { [&plain, &quoted][row % 2] };
        let (written, meant) = choices.choose(&mut random).unwrap();
        let end = ["\n", "\r\n", "\n\n", "\r\n\r\n"].choose(&mut random).unwrap();
        let text = format!("{row},{written}{end}");
        expected.push((line, *meant));
        line += text.matches('\n').count();
        file += &text;
    }
    for threads in [1, 3] {
        let table = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| read(&file));
        assert_eq!(table.rows(), expected.len());
        let (Values::Numeric(x), t) = (&table.columns()[0].values, &table.columns()[1]) else {
            panic!("x is text")
        };
        for (row, &(line, text)) in expected.iter().enumerate() {
            assert_eq!((x[row], table.line(row), &*t.cell(row).unwrap()), (row as f64, line, text));
        }
    }
}

#[test]
fn written_data_reads_back_unchanged() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let levels = ["=1+1", "a,b", "say \"no\"", "-", "体重", "x;y"].map(str::to_owned);
    let numbers = (0..500)
        .map(|_| f64::from_bits(random.random()))
        .map(|x| if x.is_finite() { x } else { f64::NAN });
    let codes = (0..500).map(|row| if row % 7 == 6 { MISSING_CODE } else { row % 7 });
    let columns = vec![
        Column::numeric("a, b", numbers.collect()),
        Column::categorical("@g", codes.collect(), levels.into()),
    ];
    let table = Table::new(columns).unwrap();
    let mut bytes = Vec::new();
    let mut writer = CsvWriter::for_data(&mut bytes);
    writer.table(&table, true).unwrap();
    writer.finish().unwrap();
    assert_eq!(contents(&try_read(bytes, &options(&[("keep", "-")])).unwrap()), contents(&table));
}

#[test]
fn spreadsheets_get_no_formulas() {
    let mut bytes = Vec::new();
    let mut writer = CsvWriter::for_spreadsheet(&mut bytes);
    writer.number(-1.5).unwrap();
    writer.number(f64::NAN).unwrap();
    writer.row(["=1+1", "+a", "-a", "@a", "\ta", "\ra", " =a", "a=b"]).unwrap();
    writer.finish().unwrap();
    assert_eq!(
        String::from_utf8(bytes).unwrap(),
        "-1.5,,'=1+1,'+a,'-a,'@a,'\ta,\"'\ra\",' =a,a=b\n"
    );
}

/// Set `LACUNA_FUZZ` to a number of files for a longer run.
#[test]
fn no_text_makes_reading_panic() {
    const PIECES: [&[u8]; 34] = [
        b",",
        b",",
        b",",
        b"\n",
        b"\n",
        b"\n",
        b"\r",
        b";",
        b"\t",
        b" ",
        b"\"",
        b"\"\"",
        b"1",
        b"2",
        b"-99",
        b".",
        b"0",
        b"e",
        b"NA",
        b"x",
        b"id",
        b"Total",
        b"a b: c",
        b"#",
        b"%",
        b"(",
        b"\xFF\xFE",
        b"\xEF\xBB\xBF",
        b"\xC3",
        b"\xC2\xA0",
        b"sep=",
        b"\x1F",
        b"1,2\n3,4\n",
        b"x,y\n",
    ];
    let flags = [
        ("header-row", "0"),
        ("header-row", "2"),
        ("decimal", ","),
        ("missing", "1,x"),
        ("categorical", "x"),
        ("numeric", "x"),
        ("reference", "x=2"),
        ("empty-rows", "skip"),
    ];
    let files = std::env::var("LACUNA_FUZZ").map_or(5_000, |files| files.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let mut tables = 0;
    for _ in 0..files {
        let pieces = random.random_range(0..30);
        let bytes: Vec<u8> =
            (0..pieces).flat_map(|_| *PIECES.choose(&mut random).unwrap()).copied().collect();
        let flags: Vec<_> = flags.into_iter().filter(|_| random.random_bool(0.08)).collect();
        let attempt = || {
            let table = try_read(&bytes, &options(&flags)).ok()?;
            Some((described(&table, None), contents(&table.take(&[0]))))
        };
        let outcome = std::panic::catch_unwind(attempt);
        tables +=
            outcome.unwrap_or_else(|_| panic!("{} {flags:?}", bytes.escape_ascii())).iter().count();
    }
    assert!(tables > files / 20);
}
