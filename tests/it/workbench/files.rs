//! Opening, saving, reloading and recovering.

use lacuna::tui::Event;

use super::bench::{AIRQUALITY, Bench, Folder};

const GRAPH: &str = "Wind -> Ozone; Temp -> Ozone; Wind -> R_Ozone";

fn folder() -> Folder {
    Folder::with(&[
        ("air.csv", AIRQUALITY),
        ("air.dag", GRAPH),
        ("other.dag", "Temp -> Ozone; Temp -> R_Ozone"),
    ])
}

fn on<'a>(bench: &'a mut Bench, command: &str, folder: &Folder, name: &str) -> &'a mut Bench {
    bench.command(&format!("{command} {}", folder.path(name).display()))
}

#[test]
fn a_study_reopens_to_the_same_screen() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv"]);
    bench
        .command("categorical Month")
        .command("by Month")
        .command("Day -> R_Ozone")
        .press("2 v Down");
    bench.press("s").shows("air.toml").press("Enter").shows("Saved the study").press("q");
    assert!(bench.has_quit);

    let mut again = folder.open(&["air.toml"]);
    assert!(again.state.study().graph == bench.state.study().graph);
    // Only the change since the last edit is not kept.
    let left = |bench: &mut Bench| {
        bench
            .press("Esc")
            .screen()
            .lines()
            .map(|line| line.chars().take(59).collect())
            .collect::<Vec<String>>()
    };
    assert_eq!(left(&mut again), left(&mut bench));
    again.shows("Mean of Ozone by Month").shows("2 Columns");

    folder.write("air.csv", &AIRQUALITY.replacen("41,", "42,", 1));
    folder.open(&["air.toml"]).shows("The data have changed");
}

#[test]
fn no_save_replaces_the_data_or_an_unknown_file_unasked() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    on(&mut bench, "save", &folder, "air.csv").shows("✗");
    assert_eq!(folder.read("air.csv"), AIRQUALITY);
    on(&mut bench, "save", &folder, "nowhere/g.dag").shows("✗");

    on(&mut bench, "save", &folder, "other.dag").shows("already exists").press("Enter Esc");
    assert!(!folder.read("other.dag").contains("Wind"));
    on(&mut bench, "save", &folder, "other.dag")
        .press("y")
        .shows("Saved the graph")
        .shows("Graph: other.dag");
    assert!(folder.read("other.dag").contains("Wind -> R_Ozone"));
}

#[test]
fn a_file_that_someone_else_changed_is_neither_taken_nor_replaced_silently() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    bench.command("Temp -> R_Ozone").shows("air.dag *");
    folder.write("air.dag", "Wind -> Ozone; R_Ozone");
    bench.send(Event::FileChanged(folder.path("air.dag"))).shows("Your unsaved edits are kept");
    bench.press("s").shows("changed by someone else").press("Esc");
    assert_eq!(folder.read("air.dag"), "Wind -> Ozone; R_Ozone");

    assert_eq!(bench.command("reload").edges(), ["Wind -> Ozone"]);
    assert!(bench.press("u").has_edge("Temp -> R_Ozone"));
}

#[test]
fn changed_files_reload_and_broken_ones_leave_everything_as_it_was() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    folder.write(
        "air.csv",
        &AIRQUALITY.lines().take(101).map(|line| format!("{line}\n")).collect::<String>(),
    );
    bench
        .send(Event::FileChanged(folder.path("air.csv")))
        .shows("Reloaded air.csv")
        .shows("100 rows")
        .lacks("air.dag *");

    let before = bench.state.study().clone();
    folder.write("air.dag", "Wind -> -> Ozone");
    bench.send(Event::FileChanged(folder.path("air.dag"))).shows("✗").shows("air.dag");
    assert!(*bench.state.study() == before);

    folder.write("air.dag", GRAPH);
    bench
        .command("Temp -> R_Ozone")
        .press("s")
        .send(Event::FileChanged(folder.path("air.dag")))
        .shows("Saved")
        .lacks("changed on disk");
}

#[test]
fn opening_a_file_can_be_undone_and_never_redirects_a_save() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    bench.command("Temp -> R_Ozone");
    on(&mut bench, "open", &folder, "other.dag")
        .shows("Press u for the edits")
        .shows("Graph: other.dag");
    bench.press("q").shows("unsaved edits from before").press("u").shows("air.dag *").press("s");
    assert!(
        folder.read("air.dag").contains("Temp -> R_Ozone")
            && !folder.read("other.dag").contains("Wind")
    );
}

#[test]
fn data_opened_under_a_drawn_graph_offer_to_mend_it() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY), ("g.dag", "Wnd -> Ozone")]);
    let mut bench = folder.open(&["g.dag"]);
    on(&mut bench, "open", &folder, "air.csv").shows("do not match").shows("Wind").shows("R_Ozone");
    bench.press("1 1").lacks("do not match").shows("Doubly robust");
    assert!(bench.has_edge("Wind -> Ozone"));
}

#[test]
fn quitting_asks_only_when_something_is_unsaved() {
    let folder = folder();
    assert!(folder.open(&["air.csv", "air.dag"]).press("Space Space q").has_quit);

    let mut bench = folder.open(&["air.csv", "air.dag"]);
    assert!(!bench.press("Space Ctrl-C").shows("unsaved edits").press("n").has_quit);
    assert!(bench.press("q s").has_quit);
    assert!(!folder.read("air.dag").contains("-> R_Ozone"));

    let mut bench = folder.open(&["air.csv", "air.dag"]);
    bench.slow = true;
    assert!(!bench.press("Space s q").has_quit && bench.settle().has_quit);
    assert!(folder.recovery_files().is_empty());
}

#[test]
fn a_failed_save_does_not_quit() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv"]);
    assert!(!on(bench.press("Space"), "wq", &folder, "nowhere/s.toml").shows("✗").has_quit);
    assert_eq!(folder.recovery_files().len(), 1);
}

#[test]
fn only_abandoned_edits_are_offered_and_they_wait_until_answered() {
    let folder = folder();
    let mut running = folder.open(&["air.csv", "air.dag"]);
    running.command("Temp -> R_Ozone");
    folder.open(&["air.csv"]).lacks("Recover");
    drop(running);

    let mut bench = Bench::once_unlocked(&folder, &["air.csv"]);
    bench.shows("air.dag and air.csv").press("n q");
    assert_eq!(folder.recovery_files().len(), 1);
    Bench::once_unlocked(&folder, &["air.csv"]).press("d");
    assert!(folder.recovery_files().is_empty());
}

/// Recovery would know the built-in sample for the same data, and use it.
fn folder_unlike_the_sample() -> Folder {
    let folder = folder();
    folder.write("air.csv", &folder.read("air.csv").replacen("41,", "14,", 1));
    folder
}

#[test]
fn edits_are_recovered_even_when_their_data_are_gone() {
    let folder = folder_unlike_the_sample();
    folder.open(&["air.csv", "air.dag"]).command("Temp -> R_Ozone");
    std::fs::remove_file(folder.path("air.csv")).unwrap();
    assert!(
        Bench::once_unlocked(&folder, &[])
            .press("y")
            .shows("Recovered without the data")
            .has_edge("Temp -> R_Ozone")
    );
}

impl Bench {
    /// Another test's child process shares this one's lock for the moment between fork and exec.
    fn once_unlocked(folder: &Folder, files: &[&str]) -> Self {
        let offered = |_| {
            Some(folder.open(files))
                .and_then(|mut bench| bench.has("Recover unsaved").then_some(bench))
        };
        (0..200).find_map(offered).expect("the edits are offered")
    }
}

#[test]
fn the_offer_to_recover_waits_for_a_half_typed_command() {
    let folder = folder();
    folder.open(&["air.dag"]).press("Space");
    let mut bench = Bench::once_unlocked(&folder, &[]);
    bench.slow = true;
    bench.press("n").command("recover").press(":").settle().write("add Day").press("Enter");
    assert!(bench.settle().shows("Recover unsaved edits?").state.graph().find("Day").is_some());
}

#[test]
fn keys_work_while_a_file_loads() {
    let folder = folder();
    let mut bench = folder.open(&["air.dag"]);
    bench.slow = true;
    on(&mut bench, "open", &folder, "air.csv")
        .shows("Opening air.csv")
        .press("?")
        .shows("In the graph pane");
    bench.press("Esc Esc").shows("Stopped opening air.csv").settle().shows("No data");
}

fn missing_winds(bench: &Bench) -> usize {
    bench.state.study().data.as_ref().unwrap().table().column("Wind").unwrap().missing()
}

#[test]
fn column_settings_follow_to_another_data_file() {
    let folder = folder();
    folder.write("new.csv", &AIRQUALITY.replacen("Month", "Period", 1).replace(',', ";"));
    let mut bench = folder.open(&["air.csv"]);
    bench.command("categorical Month").command("delimiter comma").command("missing Wind=7.4");
    let missing = missing_winds(&bench);
    on(bench.press("Esc"), "open", &folder, "new.csv");
    assert!(missing > 0 && missing_winds(&bench) == missing);
    bench.shows("Kept the settings for Wind").shows("Dropped the settings for Month");
}

#[test]
fn a_study_without_its_data_keeps_their_settings() {
    let folder = folder();
    let read = "[data.read.columns.Wind]\nmissing = [\"7.4\"]";
    folder.write("s.toml", &format!("version = 1\ngraph = \"{GRAPH}; R_Wind\"\n{read}\n"));
    let mut bench = folder.open(&["s.toml"]);
    bench.press("s").shows("Saved the study");
    assert!(folder.read("s.toml").contains(read));
    assert!(missing_winds(on(&mut bench, "open", &folder, "air.csv")) > 0);
}

#[test]
fn edits_are_recovered_onto_data_that_have_moved() {
    let folder = folder();
    folder.open(&["air.csv"]).command("missing Wind=7.4");
    std::fs::rename(folder.path("air.csv"), folder.path("moved.csv")).unwrap();
    assert!(missing_winds(Bench::once_unlocked(&folder, &["moved.csv"]).press("y")) > 0);
}

#[test]
fn edits_recovered_without_data_keep_their_settings() {
    let folder = folder_unlike_the_sample();
    folder.open(&["air.csv"]).command("missing Wind=7.4");
    std::fs::remove_file(folder.path("air.csv")).unwrap();
    let mut bench = Bench::once_unlocked(&folder, &[]);
    bench.press("y").shows("Recovered without the data").lacks("unsaved-");
    let copy = std::fs::read_to_string(&folder.recovery_files()[0]).unwrap();
    assert!(copy.contains("7.4") && copy.contains("air.csv"));
}

#[test]
fn saving_the_graph_leaves_the_question_unsaved() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    bench.command("mean Temp").press("s").shows("Saved the graph");
    assert!(!bench.press("q").shows("unsaved edits").has_quit);
    assert!(bench.press("s").shows("air.toml").press("Enter").has_quit);
}

#[test]
fn a_selected_node_is_said_to_be_ignored() {
    let folder = folder();
    folder.write("s.dag", "dag { y -> S; R_y; S [selected] }");
    folder.open(&["s.dag"]).shows("[selected] on S is ignored");
    on(&mut folder.open(&["air.dag"]), "open", &folder, "s.dag").shows("[selected] on S");
}

#[test]
fn numbers_from_a_file_that_can_no_longer_be_read_stay_marked() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    folder.write("air.csv", &AIRQUALITY.replacen("\n41,", "\n", 1));
    bench.send(Event::FileChanged(folder.path("air.csv"))).press("Down");
    on(bench.shows("cannot be read now"), "report", &folder, "old.md");
    assert!(folder.read("old.md").contains("cannot be read now"));
    folder.write("air.csv", AIRQUALITY);
    bench.send(Event::FileChanged(folder.path("air.csv"))).lacks("cannot be read now");
}

#[test]
fn new_missing_codes_redraw_a_preset_but_not_an_edited_graph() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv"]);
    bench.command("missing Wind=7.4").shows("Assumes MAR").lacks("do not match");
    assert!(bench.has_edge("Temp -> R_Wind") && bench.has_edge("Ozone -> R_Wind"));
    bench.press("u").command("Day -> R_Ozone").command("missing Wind=7.4").shows("do not match");
    assert!(bench.has_edge("Wind -> R_Ozone") && !bench.has_edge("Day -> R_Ozone"));
}

#[test]
fn a_graph_file_keeps_its_comments_through_edits_a_preset_and_an_editor() {
    let folder = folder();
    folder
        .write("air.dag", "# mine\nWind -> Ozone\nWind -> R_Ozone # storms\nTemp -> Ozone # heat");
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    bench.command("Wind -> R_Ozone").press("s").shows("Saved");
    assert!(folder.read("air.dag").contains("# no longer in the graph: Wind -> R_Ozone  # storms"));

    folder.write("air.dag", &folder.read("air.dag").replace("# heat", "# sunshine"));
    bench.send(Event::FileChanged(folder.path("air.dag"))).command("Temp -> R_Ozone").press("s");
    for _ in 0..2 {
        bench.command("preset mar").press("s").shows("Saved");
        let saved = folder.read("air.dag");
        let count = |comment| saved.matches(comment).count();
        assert_eq!(
            ["# mine", "# storms", "# sunshine", "# heat"].map(count),
            [1, 1, 1, 0],
            "{saved}"
        );
        assert!(!saved.contains("no longer in the graph: Wind -> R_Ozone"), "{saved}");
    }
}

#[test]
fn comments_come_back_with_recovered_edits() {
    let folder = folder();
    let study = "version = 1 # format\ngraph = 'Wind -> Ozone; Wind -> R_Ozone # storms'\n\
                 [data]\npath = 'air.csv' # from the lab\n\
                 [[pinned]]\nname = 'A'\ngraph = 'Wind -> Ozone; R_Ozone # unlikely'\n";
    folder.write("s.toml", study);
    folder.open(&["s.toml"]).command("preset mcar").command("seed 5");
    on(Bench::once_unlocked(&folder, &[]).press("y"), "save", &folder, "new.toml").shows("Saved");
    let saved = folder.read("new.toml");
    for kept in ["seed = 5", "1  # format", "# storms", "\"air.csv\"  # from the lab", "# unlikely"]
    {
        assert_eq!(saved.matches(kept).count(), 1, "{kept} in {saved}");
    }
}

#[test]
fn recovery_warns_for_as_long_as_it_fails_and_then_resumes() {
    const WARNING: &str = "not protected against a crash";
    // A file where the folder should be fails every write, as a full disk does.
    let folder = Folder::with(&[("air.dag", GRAPH), ("state", "")]);
    let mut bench = folder.open(&["air.dag"]);
    bench.command("Temp -> R_Ozone").shows(WARNING).press("Down").shows(WARNING);
    bench.press("u").lacks(WARNING).press("U").send(Event::RetryRecovery).shows(WARNING);
    std::fs::remove_file(folder.path("state")).unwrap();
    bench.send(Event::RetryRecovery).lacks(WARNING);
    drop(bench);
    assert!(Bench::once_unlocked(&folder, &[]).press("y").has_edge("Temp -> R_Ozone"));
}

#[test]
fn an_export_names_the_users_files_that_it_would_replace() {
    let folder = folder();
    folder.write("long.csv.R", "mine");
    let mut bench = folder.open(&["air.csv", "air.dag"]);
    on(&mut bench, "impute", &folder, "long.csv").shows("long.csv.R").shows("Edited, or not");
    assert!(folder.read("long.csv.R") == "mine" && !folder.path("long.csv").exists());
    bench.press("y").shows("Wrote the imputed data");
    on(&mut bench, "impute", &folder, "long.csv").shows("already exists").lacks("Edited, or not");
    bench.press("Esc").command("Temp -> R_Ozone").command("save -").shows("✗").shows("air.dag *");
}
