//! Every lesson is played to its end through the keys, and what it claims is checked.

use std::process::Command;

use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study;
use lacuna::tui::LESSONS;

use super::bench::{Bench, FULL, Folder};

const ASTRAY: &str = "This step describes another study";

fn lesson(name: &str) -> Bench {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    bench.command(&format!("learn {name}"));
    bench
}

impl Bench {
    /// The step is on screen whole, with every number filled in, and so is its drawing.
    #[track_caller]
    fn at(&mut self, step: usize) -> &mut Self {
        let screen = self.shows(&format!("step {step} of")).lacks(ASTRAY).screen();
        let text: String =
            screen.lines().skip(1).take_while(|line| line.starts_with('│')).collect();
        assert!(!text.contains('…') && text.contains('▸'), "{screen}");
        assert!(
            screen.lines().take(9).any(|line| line.starts_with('╰') && !line.contains("more")),
            "{screen}"
        );
        if screen.contains("[drawing]") {
            super::drawing::assert_whole(self);
        }
        self
    }

    /// Which of these methods' intervals hold `truth`.
    #[track_caller]
    fn holding(&mut self, truth: f64, expected: &[(Method, bool)]) -> &mut Self {
        let analysis = study::analyse(self.state.study(), &Job::default()).unwrap();
        for &(method, holds) in expected {
            let found =
                analysis.estimate(method, &analysis.terms[analysis.headline].label).unwrap();
            assert_eq!((found.low..=found.high).contains(&truth), holds, "{found:?}");
        }
        self
    }

    /// Exactly these absent edges are contradicted, and so marked `?`.
    #[track_caller]
    fn marking(&mut self, expected: &[&str]) -> &mut Self {
        let analysis = study::analyse(self.state.study(), &Job::default()).unwrap();
        let rejected = analysis.edge_tests.iter().filter(|test| test.rejects());
        let mut marked: Vec<_> =
            rejected.map(|test| format!("{} -> {}", test.from, test.to)).collect();
        marked.sort();
        assert_eq!(marked, expected);
        self
    }

    fn estimate(&self, method: Method) -> f64 {
        let analysis = study::analyse(self.state.study(), &Job::default()).unwrap();
        analysis.estimate(method, &analysis.terms[analysis.headline].label).unwrap().estimate
    }

    /// The step's text has given way to a notice of this difference.
    #[track_caller]
    fn astray(&mut self, step: usize, difference: &str) -> &mut Self {
        self.shows(&format!("step {step} of")).shows(ASTRAY).shows(difference)
    }

    /// The figures on the line of the screen that starts with `label`.
    fn figures(&mut self, label: &str) -> Vec<f64> {
        let screen = self.screen();
        let rest = screen
            .lines()
            .find_map(|line| line.trim_start_matches(['┃', ' ', '▸']).strip_prefix(label));
        rest.unwrap().split([' ', '%']).filter_map(|word| word.parse().ok()).collect()
    }

    #[track_caller]
    fn finishes(&mut self) {
        self.shows("Press n to finish").press("n").shows("That was").shows("Mean of Ozone");
        assert!(self.press("q").has_quit, "an exercise counted as an unsaved edit");
    }
}

#[test]
fn mechanisms() {
    let mut bench = lesson("mechanisms");
    bench.at(1).shows("the truth: 130.0").holding(130.0, &[(Method::CompleteCase, true)]);
    bench
        .press("n")
        .at(2)
        .holding(130.0, &[(Method::CompleteCase, false)])
        .marking(&["age -> R_bp"]);
    let trusted = bench.estimate(Method::CompleteCase);
    bench.shows(&format!("{trusted:.2} 95% CI"));
    bench.press("n").at(2).shows("once you have done what it asks");
    bench.press("Space").at(3).shows("biased").holding(130.0, &[(Method::Ipw, true)]);
    bench.press("n").at(4).marking(&[]).holding(130.0, &[(Method::Dr, false)]);
    bench.press("Space").at(5).shows("NOT IDENTIFIED");
    bench.press("S").at(6).press("Right Right Right Right Right Right Right Right Right");
    let [gamma, _, low, high] = bench
        .screen()
        .lines()
        .find(|line| line.contains("At gamma"))
        .unwrap()
        .split([' ', ':', ')'])
        .filter_map(|word| word.parse::<f64>().ok())
        .collect::<Vec<_>>()[..]
    else {
        panic!("{}", bench.screen())
    };
    assert!((gamma - 0.08).abs() < 0.005 && (low..high).contains(&130.0));
    bench.finishes();
}

#[test]
fn shadow() {
    let mut bench = lesson("shadow");
    bench.at(1).holding(40.0, &[(Method::CompleteCase, false), (Method::Dr, false)]);
    bench.press("Space").at(2).shows("NOT IDENTIFIED").lacks("Doubly robust");
    bench.press("Space").at(3).shows("shadow variable rent").holding(40.0, &[(Method::Dr, true)]);
    bench.press("S").at(4).shows("estimated, gamma = 0.0").finishes();
}

#[test]
fn effects() {
    let mut bench = lesson("effects");
    let crude = bench.at(1).shows("Confounders: none").estimate(Method::Dr);
    let adjusted = bench.press("Space").at(2).shows("║age║").shows("MAR").estimate(Method::Dr);
    assert!(adjusted > crude + 0.3, "{crude} {adjusted}");
    bench.press("Space").at(3).shows("NOT IDENTIFIED").shows("blocks the answer").lacks("95% CI");
    bench.shows("back-door path qsmk <- illness -> wt82_71");
    bench
        .press("Space")
        .at(4)
        .shows("NOT IDENTIFIED")
        .lacks("back-door")
        .shows("self-censoring")
        .finishes();
}

#[test]
fn readings() {
    let (wrong, right) = ([(Method::Dr, false)], [(Method::Dr, true)]);
    let mut bench = lesson("readings");
    bench.at(1).shows("as recorded").holding(130.0, &wrong).marking(&["bp -> R_weight"]);
    bench.press("w").at(2).holding(130.0, &right).marking(&[]);
    bench.press("n").at(3).holding(130.0, &wrong).marking(&["bp -> R_weight"]);
    bench.press("w").at(4).holding(130.0, &right).marking(&[]);
    assert!(bench.state.graph().is_recorded());
    bench.finishes();
}

#[test]
fn scenarios() {
    let mut bench = lesson("scenarios");
    bench.at(1).shows("IPW gives 0.286").marking(&["tar -> R_bronchitis"]);
    bench.press("Space").at(2).shows("IPW moves to 0.311").marking(&[]);
    bench.press("b").at(3).lacks("NOT IDENTIFIED");
    bench.press("b").at(4).shows("stays at 0.311").lacks("NOT IDENTIFIED");
    bench.press("b").at(5).shows("NOT IDENTIFIED");
    bench.press("f").shows("smoking -> R_bronchitis <-> R_smoking");
    bench.press("Esc u").at(6).finishes();
}

#[test]
fn worlds() {
    let mut bench = lesson("worlds");
    bench.at(1).holding(50.0, &[(Method::CompleteCase, false)]);
    bench.press("Space").at(2).shows("NOT IDENTIFIED");
    bench.press("W").at(3).shows("The two answers").shows("share with income = 1");
    bench.press("n").at(4).shows("NOT IDENTIFIED");
    bench.press("W").at(5).shows("The two answers").shows("share with bronchitis = 1");
    bench.press("Esc").command("R_smoking <-> R_bronchitis").at(6).lacks("NOT IDENTIFIED");
    bench.holding(0.302041, &[(Method::Ipw, true)]).finishes();
}

#[test]
fn double_robustness() {
    let right = |regression, ipw, dr| {
        [(Method::Regression, regression), (Method::Ipw, ipw), (Method::Dr, dr)]
    };
    let mut bench = lesson("double-robustness");
    bench.at(1).holding(10.0, &right(true, true, true));
    bench.command("outcome-basis linear").at(2).holding(10.0, &right(false, true, true));
    bench.press("u").at(3);
    bench.command("response-basis linear").at(4).holding(10.0, &right(true, false, true));
    bench.command("outcome-basis linear").at(5).holding(10.0, &right(false, false, false));
    bench.finishes();
}

#[test]
fn imputation() {
    let mut bench = lesson("imputation");
    bench.at(1).command("repeat").at(2);
    let (single, full) = (bench.figures("Single imputation"), bench.figures("Full data"));
    let [coverage, bias, spread, se] = single[..] else { panic!("{single:?}") };
    assert!(coverage < 88.0 && bias.abs() < spread / 4.0 && spread > full[2] && se < full[3]);
    bench.shows(&format!("only {coverage}% of the time")).command("methods dr,mi").at(3);
    let multiple = bench.figures("Imputation");
    assert!(multiple[0] > 90.0 && (multiple[3] / multiple[2] - 1.0).abs() < 0.15, "{multiple:?}");
    bench.finishes();
}

#[test]
fn dropout() {
    let mut bench = lesson("dropout");
    bench.at(1).holding(16.0, &[(Method::CompleteCase, false)]);
    let stayers = bench.marking(&["entry -> R_v2", "v1 -> R_v2"]).estimate(Method::CompleteCase);
    let moved = bench.press("Space").at(2).marking(&["entry -> R_v1"]).estimate(Method::Ipw);
    assert!((0.5..1.0).contains(&((moved - stayers) / (16.0 - stayers))) && stayers < 16.0);
    bench.press("Space").at(3).marking(&[]).holding(16.0, &[(Method::Ipw, true)]);
    bench.press("Space").at(4).shows("Press S to see");
    bench.press("S").at(5).shows("At gamma = 0").press("g").shows("At delta = 0").finishes();
}

#[test]
fn slovenia() {
    let mut bench = lesson("slovenia");
    bench
        .at(1)
        .shows("0.9290 said yes")
        .shows("it was 0.885")
        .holding(0.885, &[(Method::Dr, true)]);
    bench.press("P").at(2).press("F").at(3).press("Enter").at(4).press("C").at(5);
    bench.holding(0.885, &[(Method::Dr, false)]);
    assert!(bench.figures("A ")[1] > 10.0, "{}", bench.screen());
    bench.press("S").at(6).press("End").shows("between 0.6938 and 0.9055").finishes();
}

#[test]
fn a_slip_replaces_the_text_until_n_or_undo_takes_it_back() {
    let mut bench = lesson("mechanisms");
    let described = bench.press("n Space").at(3).state.study().clone();
    bench.press("Space").astray(3, "age -> R_bp is removed").lacks("holds the truth");
    bench.press("u").at(3).press("U").astray(3, "is removed");
    for (line, difference) in [
        ("mean age", "the question is the mean of age"),
        ("where age>50", "where is set to age>50"),
        ("methods ipw", "methods is set to ipw"),
        ("reading", "the arrows are read as recorded"),
        ("latent", "the graph has other nodes"),
        ("simulate 50", "not the lesson's data"),
        ("sample", "not the lesson's data"),
    ] {
        bench.press("n").at(3).command(line).astray(3, difference);
    }
    assert!(*bench.press("n").at(3).shows("holds the truth").state.study() == described);
    bench
        .press("Space")
        .astray(3, "age -> R_bp is removed")
        .press("n P")
        .at(3)
        .press("n")
        .at(4)
        .shows("misses 130.0");
}

#[test]
fn a_goal_met_beside_a_stray_edit_waits() {
    let mut bench = lesson("dropout");
    bench.command("entry -> R_v2").command("v1 -> R_v2").astray(1, "Here, entry -> R_v2 is added.");
    bench.command("next!").astray(1, "a lesson from a file").command("entry -> R_v2").at(2);
    bench.command("preset mar").astray(2, "is added").press("n").at(2).press("Space").at(3);
}

#[test]
fn slovenia_takes_any_graph_of_the_search_and_no_other() {
    let mut bench = lesson("slovenia");
    let slip = "secession -> R_attendance";
    bench.command(slip).press("P").command(slip).astray(1, "another graph is pinned as A");
    bench.press("n P F").at(3).command(slip).astray(3, slip).press("n Esc n").at(3);
    bench.press("Down Down Down Enter").at(4).holding(0.885, &[(Method::Dr, false)]);
    bench.command("unpin A").astray(4, "pinned as A is gone");
}

#[test]
fn a_teachers_goals_may_take_several_edits_or_say_less_than_their_steps_ask() {
    let step = |text: &str, ask: &str, until: &str| {
        format!("[[step]]\ntext = '{text}'\nask = '{ask}'\nuntil = {{ {until} }}\n")
    };
    let text = [
        "title = 'Mine'\n".to_owned(),
        step("No causes.", "Add both.", "edges = ['a -> R_y', 'b -> R_y']"),
        "[step.start]\nsimulate = 'a -> y b -> y R_y'\ngraph = 'a -> y b -> y R_y'\nmean = 'y'\n"
            .into(),
        step("Two.", "Type :preset mcar.", "no-edges = ['a -> R_y']"),
        step("None.", "Add any cause.", "depends-on-values = true"),
        step("One.", "Change the seed, then press T.", "view = 'tests'"),
        "[[step]]\ntext = 'The end.'\n".to_owned(),
    ];
    let folder = Folder::with(&[("own.toml", &text.concat())]);
    let mut bench = lesson(&folder.path("own.toml").display().to_string());
    bench.press("Space").at(1).lacks("No causes").shows("So far, a -> R_y is added. ▸ Add both");
    bench.press("Space").at(2).command("preset mcar").at(3).command("b -> R_y").at(4);
    bench.command("seed 2").press("T").astray(4, ":next! goes on").command("next!").at(5);
}

#[test]
fn a_lesson_leaves_the_users_edits_and_survives_straying() {
    let mut bench = Bench::sample(FULL);
    let own = bench.command("Wind -> R_Ozone").state.study().clone();
    bench.command("learn").press("1").shows("step 1 of").press("u").shows("not the lesson's data");
    bench.press("n").shows("faulty cuff").press("Space q").shows("from before you opened");
    assert!(*bench.press("Esc").command("back").lacks("step 1 of").state.study() == own);
}

const OWN: &str = "title = 'Mine'\n[[step]]\ntext = 'It is {dr}.'\nask = 'Add it'\n\
until = { edges = ['x -> R_y'] }\n[step.start]\ndata = 'd.csv'\ngraph = 'x -> y  R_y'\nmean = 'y'\n";

#[test]
fn a_teachers_file_plays_and_a_broken_one_says_where() {
    let rows: String = (0..60)
        .map(|i| {
            format!("{},{}\n", i % 7, if i % 4 == 0 { "NA".into() } else { (i % 9).to_string() })
        })
        .collect();
    let folder = Folder::with(&[("d.csv", &format!("x,y\n{rows}"))]);
    let play = |text: &str| {
        folder.write("own.toml", text);
        lesson(&folder.path("own.toml").display().to_string()).sized(200, 30)
    };
    play(OWN).shows("Mine: step 1 of 1").press("Space").shows("That was Mine");
    for (from, to, line, cause) in [
        ("ask =", "run =", 4, "unknown field `run`"),
        ("{dr}", "{best}", 3, "{best} is no number"),
        ("x -> R_y", "z -> R_y", 5, "in the edge z -> R_y"),
        ("x -> y ", "x -> y -> x", 8, "in this graph"),
        ("d.csv", "absent.csv", 2, "absent.csv"),
        ("mean = 'y'", "", 2, "needs one question"),
        ("ask = 'Add it'", "", 5, "needs an ask"),
    ] {
        play(&OWN.replace(from, to))
            .shows(&format!("own.toml, line {line}:"))
            .shows(cause)
            .lacks("step 1");
    }
}

#[test]
fn the_command_lists_lessons_and_copies_one_but_never_over_a_file() {
    let folder = Folder::with(&[("taken.toml", "mine")]);
    let learn = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
        command.arg("learn").args(arguments).current_dir(folder.root()).output().unwrap()
    };
    let list = String::from_utf8(learn(&[]).stdout).unwrap();
    assert!(LESSONS.iter().all(|(name, _)| list.contains(name)), "{list}");
    assert!(learn(&["mechanisms", "--copy", "new.toml"]).status.success());
    assert_eq!(folder.read("new.toml"), LESSONS[0].1);
    assert_eq!(learn(&["mechanisms", "--copy", "taken.toml"]).status.code(), Some(2));
    assert_eq!(folder.read("taken.toml"), "mine");
}
