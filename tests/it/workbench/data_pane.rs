//! The data pane, and the choices made in it.

use super::bench::{AIRQUALITY, Bench, FULL, Folder, assert_screen};

#[test]
fn it_shows_rows_summaries_and_patterns() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY)]);
    let mut bench = folder.open(&["air.csv"]).sized(100, 14);
    assert_screen!("rows", bench.press("2 z"));
    bench.press("End").shows("153 20 223 11.5 68");
    assert_screen!("columns", bench.press("v"));
    assert_screen!("patterns", bench.press("v"));
    // The page names the file with its folder, which only the sample is without.
    assert_screen!("description", Bench::sample(FULL).sized(100, 16).command("describe"));
}

#[test]
fn keys_choose_the_target_the_groups_and_the_columns_in_the_graph() {
    let mut bench = Bench::sample(FULL);
    bench.press("2 Right").shows("(Solar.R)").press("t");
    bench
        .shows("Mean of Solar.R IDENTIFIED")
        .shows("assuming that it goes missing at random")
        .shows("*Solar.R");
    bench
        .press("Right Right Right c")
        .shows("Read it as categories")
        .press("1 g")
        .shows("Mean of Solar.R by Month");
    assert!(bench.has_edge("Month -> R_Solar.R"));
    bench.press("g").lacks("by Month").press("Space").shows("(Month)");
    assert!(bench.state.graph().find("Month").is_none());
}

#[test]
fn a_column_s_reference_level_and_missing_codes_can_be_changed_and_undone() {
    let mut bench = Bench::sample(FULL);
    bench.command("categorical Month").command("by Month").command("find Month").press("2 c");
    bench.shows("5 Choose the reference level").press("5 3");
    let reading = |bench: &Bench| {
        bench.state.study().require_data().unwrap().reading().columns["Month"].clone()
    };
    assert_eq!(reading(&bench).reference.as_deref(), Some("7"));

    bench
        .press("c 3")
        .write("9")
        .press("Enter")
        .shows("Month")
        .shows("do not match")
        .press("Enter");
    assert!(bench.state.graph().find("R_Month").is_some());
    assert!(reading(bench.press("u u")).missing.is_empty());
}

#[test]
fn a_doubtful_code_stops_the_estimate_until_the_user_decides() {
    let csv: String = (0..60)
        .map(|row| format!("{},{}\n", row % 9, if row % 6 == 0 { -99 } else { 20 + row % 11 }))
        .collect();
    let folder = Folder::with(&[("d.csv", &format!("x,income\n{csv}"))]);
    let mut bench = folder.open(&["d.csv"]);
    bench
        .lacks("Doubly robust")
        .shows("Say how to read income")
        .press("1")
        .shows("Take -99 as missing")
        .press("1");
    bench
        .press("Enter")
        .command("mean income")
        .shows("Mean of income IDENTIFIED")
        .shows("Doubly robust");
}

#[test]
fn a_thousand_columns_stay_navigable() {
    let line =
        |cell: &dyn Fn(usize) -> String| (0..1000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let cells = |row: usize| {
        line(&|column| {
            if column == 997 && row.is_multiple_of(5) {
                String::new()
            } else {
                ((row * 7 + column) % 11).to_string()
            }
        })
    };
    let csv = line(&|column| format!("c{column}")) + &(0..50).map(cells).collect::<String>();
    let folder = Folder::with(&[("wide.csv", &csv)]);
    let mut bench = folder.open(&["wide.csv"]).sized(80, 24);
    bench
        .shows("too many columns")
        .press("/")
        .write("c997")
        .press("Enter t")
        .shows("Mean of c997 IDENTIFIED");
    bench.press("Left Space").shows("Doubly robust").press("v End").shows("(c999)");
}

#[test]
fn wide_characters_line_up_and_control_characters_show_as_marks() {
    let folder = Folder::with(&[(
        "d.csv",
        "体重,note\u{1b}[2J,z\n1,あ,5\n22,b\u{7},66\n,あ,7\n4,b\u{7},8\n",
    )]);
    let mut bench = folder.open(&["d.csv"]);
    bench.press("2 z").shows("note^[[2J").shows("b^G");
    let screen = bench.screen();
    assert!(!screen.chars().any(|c| c.is_control() && c != '\n'));
    assert_eq!(bench.place_of(" 5 ").0, bench.place_of("66 ").0);
}

#[test]
fn the_patterns_keep_long_names_apart() {
    let csv = "x,measurement1,measurement2,measurement3\n1,2,3,4\n2,3,5,\n3,1,,\n4,,,\n5,7,1,2\n";
    let folder = Folder::with(&[("d.csv", csv)]);
    let mut bench = folder.open(&["d.csv"]).sized(36, 10);
    bench.press("2 v v").shows("measu…1 measu…2 measu…3");
    bench.resized(36, 20).shows("measure measure measure rows ment1 ment2 ment3");
}
