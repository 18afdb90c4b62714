//! Picking the question, and when the picker does and does not ask.

use lacuna::study::Overrides;
use lacuna::tui::Theme;

use super::bench::{AIRQUALITY, Bench, Folder, assert_screen};

const ASKS: &str = "What do you want to know?";

/// An identifier, a constant, categories, a 0/1 number, and names that a formula would split.
fn trial() -> String {
    let row = |i: usize| {
        let pressure =
            if i.is_multiple_of(5) { "NA".into() } else { (90 + i * 37 % 71).to_string() };
        let (arm, site) = (["drug", "placebo"][i % 2], ["a", "b", "c"][i % 3]);
        format!("p{i},1,{arm},{site},{},{pressure},{},{}\n", i * i % 7 % 2, i * 13 % 61, i % 11)
    };
    "id,wave,arm,site,died,blood pressure,a`b + c,体重\n".to_owned()
        + &(0..200).map(row).collect::<String>()
}

fn folder() -> Folder {
    Folder::with(&[
        ("air.csv", AIRQUALITY),
        ("trial.csv", &trial()),
        ("later.csv", &trial().replace("drug", "tablet")),
        ("marked.dag", include_str!("../../../sample-data/airquality.dag")),
        ("plain.dag", "Wind -> Ozone  Wind -> R_Ozone"),
        ("misspelt.dag", "Wnid -> Ozone  Wnid -> R_Ozone"),
    ])
}

impl Bench {
    fn question(&self) -> String {
        self.state.study().estimand.as_ref().map(ToString::to_string).unwrap_or_default()
    }

    fn pick(&mut self, name: &str) -> &mut Self {
        self.write(name).press("Enter")
    }

    fn opens(&mut self, folder: &Folder, name: &str) -> &mut Self {
        self.command(&format!("open {}", folder.path(name).display()))
    }

    fn clicks_on(&mut self, text: &str) -> &mut Self {
        let place = self.place_of(text);
        self.click(place)
    }
}

#[test]
fn each_kind_ends_in_the_edit_that_its_command_makes() {
    let formula = "regress died ~ `a``b + c` + 体重 + arm";
    for (picks, lines) in [
        (&["died", "shares"][..], &["mean died"][..]),
        (&["blood p", "compare", "site"], &["mean blood pressure", "by site"]),
        (&["DIED", "logistic", "`", "体", "arm", ""], &[formula]),
    ] {
        let folder = folder();
        let mut typed = folder.open(&["trial.csv"]);
        let before = typed.state.study().clone();
        lines.iter().for_each(|line| _ = typed.command(line));
        let mut bench = folder.open_with_picker(&["trial.csv"]);
        picks.iter().for_each(|name| _ = bench.shows(ASKS).pick(name));
        assert!(bench.lacks(ASKS).shows("Asked for the").state.study() == typed.state.study());
        assert!(*bench.press("u").state.study() == before);
    }
}

/// The question after these commands and then these picks. Nothing is fitted.
fn asked_by(picks: &[&str], typed: &[&str]) -> (Option<lacuna::question::Estimand>, String) {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["trial.csv"]).sized(80, 24);
    bench.press("Esc").slow = true;
    typed.iter().for_each(|line| _ = bench.command(line));
    if !picks.is_empty() {
        bench.command("ask");
        picks.iter().for_each(|name| _ = bench.shows(ASKS).pick(name));
    }
    (bench.lacks(ASKS).state.study().estimand.clone(), bench.question())
}

#[test]
fn the_further_kinds_are_those_of_their_commands() {
    let kinds: &[(&[&str], &[&str])] = &[
        (&["died", "risk r", "arm", ""], &["regress died ~ arm", "family risk-ratio"]),
        (&["died", "risk d", "arm", ""], &["regress died ~ arm", "family linear"]),
        (
            &["died", "rate", "blood", "arm", ""],
            &["regress died ~ arm + offset(log(`blood pressure`))", "family poisson"],
        ),
        (&["体", "ratios of", "arm", ""], &["regress 体重 ~ arm", "family poisson"]),
        (&["体", "quantiles by", "arm"], &["quantile 体重=0.25,0.5,0.75", "by arm"]),
        (&["体", "survival c", "died"], &["survival 体重,died"]),
        (&["体", "survival by", "site", "b", "arm"], &["survival 体重,site=b", "by arm"]),
        (&["体", "cox", "site", "c", "arm", ""], &["regress Surv(体重, site=c) ~ arm"]),
        (&["体", "cox", "site", "", "arm", ""], &["regress Surv(体重, site=c) ~ arm"]),
        (&["体", "trial", "arm", "blood", ""], &["regress 体重 ~ arm + `blood pressure`"]),
        (&["died", "causal", "arm", "", "site", ""], &["effect died ~ arm", "adjust site"]),
        (&["died", "effect by", "arm", ""], &["effect died ~ arm"]),
        (&["died", "randomised", "arm", ""], &["effect died ~ arm", "adjust 1"]),
    ];
    for (picks, typed) in kinds {
        assert_eq!(asked_by(picks, &[]), asked_by(&[], typed));
    }
}

#[test]
fn what_was_typed_survives_going_through_it_again() {
    let typed: &[(&[&str], usize)] = &[
        (&["regress log(`blood pressure`) ~ ns(体重, 3) * arm"], 3),
        (&["regress died ~ I(体重^2) + offset(log(`blood pressure` / 12))", "family poisson"], 4),
        (&["regress died ~ sqrt(体重)", "family risk-ratio"], 3),
        (&["quantile 体重=0.9", "by arm"], 3),
        (&["survival 体重,died=0", "at 2,5"], 3),
        (&["regress Surv(体重, site!=a) ~ log(`blood pressure`)"], 5),
        (&["effect died ~ arm", "adjust 体重 + I(体重^2)"], 4),
    ];
    for &(lines, steps) in typed {
        assert_eq!(asked_by(&vec![""; steps], lines), asked_by(&[], lines));
    }
}

#[test]
fn the_kinds_and_five_steps_fit_at_80_by_24() {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["trial.csv"]).sized(80, 24);
    assert_screen!("kinds", bench.press("Esc").command("ask").pick("blood"));
    bench
        .pick("cox")
        .pick("site")
        .shows("Which value is the event?")
        .pick("b")
        .shows("5 Predictors");
    bench
        .press("Left Left")
        .pick("died")
        .shows("4 Predictors")
        .press("Left")
        .shows("how follow-up ended");
}

#[test]
fn what_cannot_be_picked_says_why() {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["trial.csv"]).sized(80, 24);
    bench.pick("wave").shows("wave cannot be picked: wave is constant");
    bench.press("Backspace Backspace Backspace Backspace").pick("site");
    bench.pick("regr").shows("site has more than two categories");
    bench.press("Left").pick("died").shows("being 1 rather than 0").pick("compare");
    bench.pick("blood").shows("too many values to form groups");
    bench.press("Left").pick("logi").pick("died").shows("it is the outcome");
    bench.write("z").press("Enter").shows("nothing here matches diedz").shows(ASKS);
    bench.press("Left Enter Ctrl-A Enter");
    assert_eq!(
        bench.question(),
        "regression died ~ arm + site + blood pressure + `a``b + c` + 体重"
    );
}

#[test]
fn the_mouse_does_it_all_and_can_go_back() {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["trial.csv"]);
    bench.clicks_on("▸ blood").clicks_on("Linear regression").clicks_on("[ ] arm");
    bench
        .clicks_on("[ ] site")
        .clicks_on("[x] arm")
        .clicks_on("1 Outcome")
        .shows("is the outcome?");
    bench.press("Enter Enter").shows("[x] site").clicks_on("Enter next");
    assert_eq!(bench.question(), "regression blood pressure ~ site");
}

#[test]
fn it_opens_again_on_the_present_question_and_keeps_a_typed_interaction() {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["trial.csv"]).sized(80, 24);
    bench.command("regress died ~ arm * site").press("Q").shows("▸ died").press("Enter");
    assert_screen!("checklist", bench.shows("▸ Logistic").press("Enter"));
    assert_eq!(
        bench.pick("体").press("Enter").question(),
        "regression died ~ arm + site + 体重 + arm:site"
    );
    bench.command("ask").press("Enter Enter").write("site").press("Space Enter");
    assert_eq!(bench.question(), "regression died ~ arm + 体重");
}

#[test]
fn escape_and_interrupt_leave_the_default_and_what_was_said_of_the_file() {
    for key in ["Esc", "Ctrl-C"] {
        let folder = folder();
        let mut bench = folder.open_with_picker(&["air.csv"]);
        bench.pick("Wind").press(key).lacks(ASKS).shows("mar preset");
        assert!(
            bench.question() == "mean of Ozone" && !bench.has_quit && bench.press("q").has_quit
        );
    }
}

#[test]
fn commands_work_through_it_and_before_the_file_has_loaded() {
    let folder = folder();
    let loading = || folder.opening(&["air.csv"], Overrides::default());
    let mut bench = folder.open_with_picker(&["air.csv"]);
    bench.press(": Esc").shows(ASKS).command("mean Wind").lacks(ASKS);
    assert_eq!(bench.question(), "mean of Wind");

    let mut bench = loading();
    bench.command("mean Wind").command("Temp -> R_Ozone").command("q").settle().lacks(ASKS);
    assert!(bench.question() == "mean of Wind" && !bench.has_edge("Temp -> R_Ozone"));
    assert!(!bench.has_quit, "quitting overtook the edits");

    let mut bench = loading();
    bench.press(":").write("mean T").settle().write("emp").press("Enter").settle().lacks(ASKS);
    assert_eq!(bench.question(), "mean of Temp");

    assert!(loading().command("q").has_quit);
    assert_eq!(loading().command("add x").press("Esc").settle().state.graph().node_count(), 0);
}

#[test]
fn lines_held_for_a_file_that_fails_never_run_on_the_old_study() {
    let folder = folder();
    let mut bench = folder.open(&["air.csv"]);
    bench.slow = true;
    bench.opens(&folder, "absent.csv").command("mean Wind").settle().shows("absent.csv");
    assert_eq!(bench.question(), "mean of Ozone");
}

#[test]
fn it_asks_only_when_nothing_gives_the_question() {
    let folder = folder();
    let asks = |files: &[&str]| folder.open_with_picker(files).has(ASKS);
    assert!(asks(&["air.csv", "plain.dag"]));
    assert!(!asks(&["air.csv", "marked.dag"]) && !asks(&["plain.dag"]) && !asks(&[]));
    for (flag, value, asks) in
        [("mean", "Wind", false), ("regress", "Wind ~ Temp", false), ("seed", "2", true)]
    {
        let mut flags = Overrides::default();
        flags.set(flag, value).unwrap();
        assert_eq!(folder.opening(&["air.csv"], flags).settle().has(ASKS), asks, "{flag}");
    }

    let mut bench = folder.open_with_picker(&["plain.dag"]);
    bench.opens(&folder, "air.csv").shows(ASKS).opens(&folder, "trial.csv").shows(ASKS);
    bench.pick("died").pick("shares").opens(&folder, "later.csv").lacks(ASKS);
    assert_eq!(bench.question(), "mean of died");
    bench.command(&format!("save {}", folder.path("s.toml").display()));
    assert!(!asks(&["s.toml"]));
    bench.opens(&folder, "air.csv").shows(ASKS).command("learn dropout").lacks(ASKS);
}

#[test]
fn it_waits_for_mismatches_and_gives_way_to_recovered_edits() {
    let folder = folder();
    let mut bench = folder.open_with_picker(&["air.csv", "misspelt.dag"]);
    bench.shows("do not match").lacks(ASKS).press("Enter").shows(ASKS).pick("Temp").pick("mean");
    drop(bench);
    // A test beside this one may hold a copy of the lock for a moment, between a fork and its exec.
    let offered = || {
        let mut tries = (0..1000).map(|_| folder.open_with_picker(&["air.csv"]));
        tries.find_map(|mut bench| bench.has("Recover unsaved").then_some(bench)).unwrap()
    };
    offered().press("n").shows(ASKS);
    assert_eq!(offered().press("y").lacks(ASKS).question(), "mean of Temp");
}

#[test]
fn data_too_wide_for_a_graph_get_a_graph_of_what_is_picked() {
    let line =
        |cell: &dyn Fn(usize) -> String| (0..300).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let rows =
        (0..40).map(|row| line(&|column| ((row * row + column * row) % 17 + row % 3).to_string()));
    let text = line(&|column| format!("x{column}")) + &rows.collect::<String>();
    let folder = Folder::with(&[("wide.csv", &text)]);
    let mut bench = folder.open_with_picker(&["wide.csv"]);
    bench.pick("x299").pick("linear").press("Ctrl-A Enter").shows("128").shows("299 ticked");
    bench.press("Ctrl-A").pick("x2").pick("x150").press("Enter").lacks(ASKS);
    assert_eq!(bench.state.graph().variable_names(), ["x299", "x2", "x150"]);
}

#[test]
fn every_step_and_the_glossary_draw_at_every_size_in_ascii() {
    let mut bench = Bench::sample(Theme { colour: false, ascii: true });
    for keys in ["Q", "Enter", "End Enter", "Space", "z", "Esc K"] {
        assert!(!bench.resized(120, 36).press(keys).screen().contains("??"));
        for (width, height) in (0..14).chain([40, 300]).flat_map(|w| (0..18).map(move |h| (w, h))) {
            let frame = bench.resized(width, height).frame();
            assert!(frame.content.iter().all(|cell| cell.symbol().is_ascii()));
        }
    }
}
