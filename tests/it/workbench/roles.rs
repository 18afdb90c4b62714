//! Questions about a column's role, and changing one in the data pane.

use super::bench::{Folder, assert_screen};

const SURVEY: &str = include_str!("../../fixtures/designs/survey.csv");
const LONG: &str = include_str!("../../fixtures/misread/long_record_id.csv");

#[test]
fn one_key_answers_each_question_and_the_study_keeps_the_answers() {
    let folder = Folder::with(&[("survey.csv", SURVEY)]);
    let mut bench = folder.open_with_picker(&["survey.csv"]).sized(80, 24);
    assert_screen!("question", bench.shows("What is psu?"));
    bench.press("c").shows("What is pw?").press("w").lacks("What is").press("Esc");
    bench.command("strata region").command("ignore y,home").command("mean gappy");
    bench.shows("27 clusters of psu").shows("6 strata of region");
    assert_screen!("columns", bench.press("2 z v"));
    bench.command(&format!("save {}", folder.path("survey.toml").display()));
    let again = folder.open(&["survey.toml"]);
    let [kept, given] =
        [&again, &bench].map(|it| (&it.state.study().population, &it.state.study().roles));
    assert_eq!(kept, given);
}

#[test]
fn one_key_makes_a_row_of_each_person_and_another_undoes_it() {
    let folder = Folder::with(&[("long.csv", LONG)]);
    let mut bench = folder.open_with_picker(&["long.csv"]);
    bench.shows("People, with a row for each visit").press("p").lacks("What is").press("Esc");
    assert_eq!(
        bench.state.graph().variable_names(),
        ["arm", "score.1", "score.2", "score.3", "score.4", "score.5"]
    );
    bench.command("mean score.4").shows("25 rows");
    bench.press("u u").shows("125 rows").shows("record_id repeats").press("r i");
    bench.lacks("record_id repeats").shows("95%");
}

#[test]
fn a_role_is_changed_in_the_data_pane() {
    let folder = Folder::with(&[("long.csv", LONG)]);
    let mut bench = folder.open_with_picker(&["long.csv"]);
    bench.press("c Esc 2 z").shows("record_id: cluster");
    bench.command("find arm").press("2 c r").shows("Role of arm").press("x").shows("arm: ignored");
    assert!(bench.state.graph().find("arm").is_none());
    bench.press("c r s").shows("arm: strata").press("c r v").lacks("arm: strata");
    let study = bench.state.study();
    assert!(study.graph.find("arm").is_some() && study.roles.ignored.is_empty());
}

#[test]
fn the_repair_menu_can_drop_the_column_that_costs_every_estimate() {
    let row = |it: u32| {
        format!(
            "{},{},{}\n",
            it % 7,
            it % 10,
            if it % 10 > 6 { String::new() } else { (it % 13).to_string() }
        )
    };
    let folder =
        Folder::with(&[("d.csv", &format!("x,batch,y\n{}", String::from_iter((0..300).map(row))))]);
    let mut bench = folder.open(&["d.csv"]);
    bench
        .shows("Withheld")
        .press("r")
        .shows("3 Leave a column out")
        .press("3")
        .shows("1 batch")
        .press("1");
    bench.shows("Left batch out").lacks("Withheld");
}
