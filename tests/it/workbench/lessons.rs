//! Every lesson is played to its end through the keys, and what it claims is checked.

use std::process::Command;

use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study;
use lacuna::tui::LESSONS;

use super::bench::{Bench, FULL, Folder};

fn lesson(name: &str) -> Bench {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    bench.command(&format!("learn {name}"));
    bench
}

impl Bench {
    /// The step is on screen whole, with every number filled in.
    #[track_caller]
    fn at(&mut self, step: usize) -> &mut Self {
        let screen = self.shows(&format!("step {step} of")).screen();
        let text: String =
            screen.lines().skip(1).take_while(|line| line.starts_with('│')).collect();
        assert!(!text.contains('…') && text.contains('▸'), "{screen}");
        assert!(
            screen.lines().take(9).any(|line| line.starts_with('╰') && !line.contains("more")),
            "{screen}"
        );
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
    bench.press("n").at(2).holding(130.0, &[(Method::CompleteCase, false)]).shows("2 warnings");
    bench.press("n").at(2).shows("once you have done what it asks");
    bench.press("Space").at(3).shows("biased").holding(130.0, &[(Method::Ipw, true)]);
    bench.press("n").at(4).lacks("warning").holding(130.0, &[(Method::Dr, false)]);
    bench.press("Down Space").at(5).shows("NOT IDENTIFIED");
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
fn scenarios() {
    let mut bench = lesson("scenarios");
    bench.at(1).shows("IPW gives 0.286").shows("2 warnings");
    bench.command("tar -> R_bronchitis").at(2).shows("IPW moves to 0.311").lacks("warning");
    bench.command("smoking <-> bronchitis").at(3).lacks("NOT IDENTIFIED");
    bench.command("tar <-> R_bronchitis").at(4).shows("stays at 0.311").lacks("NOT IDENTIFIED");
    bench.command("R_smoking <-> R_bronchitis").at(5).shows("NOT IDENTIFIED");
    bench.press("f").shows("smoking -> R_bronchitis <-> R_smoking");
    bench.press("Esc u").at(6).finishes();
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
    bench.command("entry -> R_v1").at(2).holding(16.0, &[(Method::Ipw, false)]).shows("warning");
    bench.command("v1 -> R_v2").at(3).holding(16.0, &[(Method::Ipw, true)]);
    bench.command("v2 -> R_v2").at(4).shows("Press S to see");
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
