//! Files that were once read wrongly without a word, each with the kind of fault that it stands for.

use lacuna::question::Method;
use lacuna::report::export::Weights;

use super::*;
use crate::it::designs::{analyse, open};
use crate::it::estimate::assert_close;

fn bytes(name: &str) -> Vec<u8> {
    fixture_bytes(&format!("../misread/{name}"))
}

fn questioned(table: &Table, name: &str) -> String {
    let flaw = table.find(name).unwrap().flaw();
    flaw.map(|flaw| flaw.suspects().join(",")).unwrap_or_default()
}

fn column_of(cells: impl IntoIterator<Item = impl Display>) -> Table {
    read(format!("y\n{}", lines(cells)))
}

#[test]
fn codes_for_no_answer_are_questioned_and_the_rest_give_the_right_mean() {
    for (file, name, codes, level, right) in [
        ("minus1_minus3.csv", "sleep", "-3,-1", None, Some(7.119)),
        ("minus333.csv", "acres", "-444,-333", None, Some(10.07)),
        ("likert5_9.csv", "y", "9", None, Some(3.02)),
        (
            "ess.dta",
            "agree",
            "Refusal,Don't know,No answer",
            Some("Agree strongly"),
            Some(25.0 / 120.0),
        ),
        ("redcap_codes_words.csv", "smoke", "NASK,UNK", Some("Yes"), Some(43.0 / 94.0)),
        ("refused.csv", "y", "Refused", None, None),
        ("dash.csv", "y", "-", None, None),
    ] {
        assert_eq!(questioned(&read(bytes(file)), name), codes);
        let table = try_read(bytes(file), &options(&[("missing", codes)])).unwrap();
        let column = table.column(name).unwrap();
        let found = match (column.summary(None), level) {
            (Summary::Numeric { mean, .. }, _) => mean,
            (Summary::Categorical(levels), Some(level)) => {
                levels.iter().find(|it| it.0 == level).unwrap().1
                    / (column.rows() - column.missing()) as f64
            }
            _ => continue,
        };
        assert_close(found, right.unwrap(), 0.005);
    }
    let table = try_read(bytes("minus1_minus3.csv"), &options(&[("missing", "-3")])).unwrap();
    assert_eq!(questioned(&table, "sleep"), "-1");
}

#[test]
fn real_values_like_those_codes_are_not() {
    for cells in [
        "-2 -1 0 1 2 3 4",
        "-2 -1 1 2",
        "-3 -2 -1 1 2 3",
        "-1 1",
        "1 2 3 4 5 6 7 8 9",
        "5 6 7 8 9",
        "0 7 9",
        "+ ++ -",
        "DK SE NO FI",
    ] {
        assert_eq!(questioned(&column_of(cells.split(' ').cycle().take(90)), "y"), "", "{cells}");
    }
    for (cells, codes) in [
        ("1 2 3 4 5 6 7 9", "9"),
        ("0 1 2 3 4 8 9", "8,9"),
        ("-1 1 2 3", "-1"),
        ("0 1 0 -3", "-3"),
        ("1 2 -1", "-1"),
        ("-5 0 1.5 2 3", "-5"),
    ] {
        assert_eq!(
            questioned(&column_of(cells.split(' ').cycle().take(90)), "y"),
            codes,
            "{cells}"
        );
    }
}

#[test]
fn a_pile_of_negative_codes_is_questioned_beside_a_sparse_tail() {
    let marks =
        (0..200).map(|row| if row % 10 == 0 { -1.0 } else { 0.6 + 3.0 * f64::from(row).sqrt() });
    assert_eq!(questioned(&column_of(marks), "y"), "-1");
}

#[test]
fn codes_are_kept_as_written() {
    let table = try_read(bytes("icd.csv"), &options(&[("categorical", "icd")])).unwrap();
    assert_eq!(levels(&table, "icd"), ["042", "250.0", "250.00", "250.1", "250.10"]);
    assert_eq!(levels(&read(bytes("ids.csv")), "zip"), ["00501", "02134", "10001"]);
    assert_eq!(mean(&column_of((0..90).map(|row| format!("{:03}", 5 + row % 30))), "y"), 19.5);
    let floats = try_read("g\n1.0\n2.0\n1\n", &options(&[("categorical", "g")])).unwrap();
    assert_eq!(levels(&floats, "g"), ["1", "2"]);
    let doses = try_read("g\n0.50\n1.25\n", &options(&[("reference", "g=1.250")])).unwrap();
    assert_eq!(levels(&doses, "g"), ["1.25", "0.50"]);

    let (file, job) = (String::from_utf8(bytes("ids.csv")).unwrap(), Job::default());
    let study = open(&file, "columns=age,score m=2");
    let cells = |text: &str, place: usize| {
        Vec::from_iter(
            text.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().to_owned()),
        )
    };
    let (mut weights, mut copies) = (Vec::new(), Vec::new());
    Weights::new(&study, Some("subject"), &job).unwrap().write(&mut weights).unwrap();
    assert_eq!(cells(str::from_utf8(&weights).unwrap(), 0), cells(&file, 6));
    lacuna::study::impute(&study, &job).unwrap().unwrap().write(&mut copies, &job).unwrap();
    for place in 2..9 {
        assert_eq!(cells(str::from_utf8(&copies).unwrap(), place + 2)[400..], cells(&file, place));
    }
}

#[test]
fn ticked_boxes_are_not_decimals() {
    let file = String::from_utf8(bytes("multiselect_ints.csv")).unwrap();
    let with_semicolons = "a;race\n1;1\n2;2\n3;3\n4;1,3\n5;2,3\n".to_owned();
    for file in [file, with_semicolons] {
        assert_is!(why_unusable(&read(&file), "race"), Defect::TickedBoxes { .. });
        let table = try_read(&file, &options(&[("categorical", "race")])).unwrap();
        assert!(levels(&table, "race").contains(&"1,3".to_owned()));
    }
    assert_eq!(mean(&read("a;y\n1;1\n2;5\n3;1,5\n4;2\n5;2,5\n"), "y"), 2.4);
}

#[test]
fn rows_that_describe_the_questions_are_skipped() {
    let file = String::from_utf8(bytes("qualtrics_labels.csv")).unwrap();
    let without_tags = lines(file.lines().filter(|line| !line.contains("ImportId")));
    for file in [file, without_tags] {
        let analysis = analyse(&file, "mean=Q2=Yes");
        assert_eq!(analysis.rows, 120.0);
        assert_close(
            analysis.estimate(Method::CompleteCase, "mean").unwrap().estimate,
            45.0 / 85.0,
            1e-12,
        );
    }
}

#[test]
fn a_misread_zero_is_questioned() {
    assert_is!(
        why_unusable(&read(bytes("xpt_zero.csv")), "sick"),
        Defect::SasZeros { first: Line(9), .. }
    );
    let analysis = analyse(bytes("xpt_zero.csv"), "mean=sick=0 sas-zeros=yes");
    assert_close(
        analysis.estimate(Method::CompleteCase, "mean").unwrap().estimate,
        40.0 / 85.0,
        1e-12,
    );
}

#[test]
fn rows_of_sums_and_averages_are_no_subjects() {
    for file in ["footer_nolabel.csv", "avgrow.xlsx"] {
        let analysis = analyse(bytes(file), "mean=y");
        assert_eq!(analysis.rows, 300.0);
        assert_close(analysis.best().unwrap().estimate, 149.1, 0.05);
    }
    // The mean and deviation of 1 to 20 are 10.5 and 5.916, and those of their squares 143.5 and 127.9.
    let body = lines((1..=20).map(|x| format!("g{},{x},{}", x % 2, x * x)));
    for footer in [
        ",10.5,143.5\n,5.916,127.9\n,1,1\n,20,400",
        "n,20,20\nSumma,210,2870\nSource: a note at the end",
    ] {
        let table = read(format!("g,x,y\n{body}{footer}\n"));
        assert_eq!(table.rows(), 20, "{footer}");
        assert_noticed!(table.source().warnings, DataNotice::TotalsSkipped { from: Line(22) });
    }
    for subject in ["g1,10.5,143.5", ",20,400", ",10.5,144.5", ",210,7"] {
        assert_eq!(read(format!("g,x,y\n{body}{subject}\n")).rows(), 21, "{subject}");
    }
}

#[test]
fn no_subject_is_taken_for_a_summary() {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..3000 {
        let (rows, columns) = (random.random_range(6..40), random.random_range(1..4));
        let (most, scale) =
            ([2, 5, 100][random.random_range(0..3)], [1.0, 10.0][random.random_range(0..2)]);
        let mut row =
            || lines((0..columns).map(|_| f64::from(random.random_range(0..most)) / scale));
        let body = lines((0..rows).map(|_| row().trim_end().replace('\n', ",")));
        assert_eq!(read(format!("{}\n{body}", &"a,b,c"[..2 * columns - 1])).rows(), rows, "{body}");
    }
}
