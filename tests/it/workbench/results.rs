//! The results pane, and the commands that set the question.

use std::fmt::Write;

use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study;
use ratatui::style::Modifier;

use super::bench::{Bench, FULL, Folder, assert_screen};

fn analysis(bench: &Bench) -> study::Analysis {
    study::analyse(bench.state.study(), &Job::default()).unwrap()
}

#[test]
fn the_screen_shows_what_the_library_computes_and_how_far_an_edit_moved_it() {
    let mut bench = Bench::sample(FULL);
    assert_screen!("sample", bench);
    let ipw = |bench: &Bench| analysis(bench).estimate(Method::Ipw, "mean").unwrap().estimate;
    let before = ipw(&bench);
    let after = ipw(bench.command("Temp -> R_Ozone"));
    bench
        .shows(&format!("IPW {after:.2} {:+.2}", after - before))
        .shows("Doubly robust 41.87 -0.00");
}

#[test]
fn numbers_from_an_older_graph_are_dimmed_and_vanish_with_identification() {
    let mut bench = Bench::sample(FULL);
    let is_dim = |bench: &mut Bench| {
        let place = bench.place_of("41.8");
        bench.frame()[place].modifier.contains(Modifier::DIM)
    };
    assert!(!is_dim(&mut bench));
    bench.slow = true;
    assert!(is_dim(bench.press("Space").shows("updating").shows("41.88")));
    bench.press("3 y").shows("copy them when they are ready");

    bench.command("Ozone -> R_Ozone").shows("Mean of Ozone NOT IDENTIFIED").lacks("Doubly robust");
    // Wind is a shadow until it has its arrow back. The superseded tasks finish too, and must not bring their numbers back.
    bench.shows("shadow variable").command("Wind -> R_Ozone");
    bench.settle().lacks("Doubly robust").shows("No adjusted estimate").lacks("updating");
    bench.lacks("Complete case").lacks("42.13");
}

#[test]
fn escape_stops_the_estimate_and_a_command_resumes_it() {
    let mut bench = Bench::sample(FULL);
    bench.slow = true;
    bench.press("Space Esc").settle().shows("Results: stopped").shows("41.88");
    bench.command("estimate").settle().lacks("stopped").lacks("41.88");
}

#[test]
fn the_formula_is_a_key_away() {
    let mut bench = Bench::sample(FULL);
    assert_screen!("why_identified", bench.press("f"));
    bench.press("Esc").command("copy latex");
    insta::assert_snapshot!("formula_in_latex", bench.clipboard);
    assert_screen!("why_not_identified", bench.command("Ozone -> R_Ozone").press("f"));
}

#[test]
fn every_option_has_a_command() {
    let mut bench = Bench::sample(FULL);
    for line in [
        "methods dr,aipw",
        "basis linear",
        "outcome-basis spline",
        "extrapolate",
        "seed 7",
        "m 5",
        "where 'Temp>60'",
        "weights Day",
    ] {
        bench.command(line).lacks("✗");
    }
    let (options, population) = (&bench.state.study().options, &bench.state.study().population);
    assert_eq!(options.methods, [Method::Dr, Method::Aipw]);
    assert_eq!((options.response_basis.name(), options.outcome_basis.name()), ("linear", "spline"));
    assert_eq!((options.extrapolate, options.seed, options.imputations), (true, 7, 5));
    assert_eq!(population.weights.as_deref(), Some("Day"));
    let expected = format!("Doubly robust {:.2}", analysis(&bench).best().unwrap().estimate);
    bench
        .shows("Mean of Ozone where Temp>60")
        .shows(&expected)
        .shows("AIPW")
        .lacks("Complete case");
}

#[test]
fn a_slip_in_a_command_changes_nothing() {
    let mut bench = Bench::sample(FULL);
    let before = bench.state.study().clone();
    for (line, complaint) in [
        ("mean Ozon", "did you mean Ozone?"),
        ("regress Ozone ~ Wind + Tmp", "did you mean Temp?"),
        ("where Tmp>3", "did you mean Temp?"),
        ("by Ozone", "cannot be the groups"),
        ("counts Ozone", "Ozone"),
        ("weights Solar.R", "has missing values"),
        ("rename Wind,Temp", "already has a node named Temp"),
        ("methods best", "best"),
        ("seed x", "whole number"),
        ("meen Ozone", "did you mean mean?"),
        ("remove R_Ozone", "Ozone has missing values"),
        ("open absent.csv", "absent.csv"),
    ] {
        bench.command(line).shows("✗").shows(complaint);
        assert!(*bench.state.study() == before, "{line}");
    }
}

#[test]
fn a_regression_lists_its_terms_and_the_arrows_choose_the_one_plotted() {
    let mut bench = Bench::sample(FULL);
    bench
        .command("regress Ozone ~ Wind + Temp")
        .shows("Wind ◂ 2 of 3 ▸")
        .press("3 Right")
        .shows("Temp ◂ 3 of 3 ▸");
    bench.press("y");
    insta::assert_snapshot!("copied_regression", bench.clipboard);
}

#[test]
fn a_withheld_estimate_says_why_in_the_workbenchs_own_words() {
    let mut csv = String::from("age,wage\n");
    for row in 0..600 {
        let age = 20 + row % 60;
        writeln!(
            csv,
            "{age},{}",
            if age > 69 || row % 7 == 0 { String::new() } else { (age + row % 11).to_string() }
        )
        .unwrap();
    }
    let folder = Folder::with(&[("d.csv", &csv)]);
    let mut bench = folder.open(&["d.csv"]);
    assert_screen!("withheld", bench.lacks("--where"));
    bench.press("r").shows("Extrapolate").press("1");
    bench.shows(":where age<=69").press("Enter").lacks("Withheld").shows("95% CI");
}

#[test]
fn monotone_data_are_offered_the_dropout_preset() {
    let mut csv = String::from("base,v1,v2,v3\n");
    for row in 0..400_usize {
        let stays = [3, 3, 2, 3, 1, 3, 0][row % 7];
        let visit = |k: usize| {
            if k < stays {
                ((row * (k + 3) * 37) % 23 + row % 5).to_string()
            } else {
                String::new()
            }
        };
        writeln!(csv, "{},{},{},{}", row % 5, visit(0), visit(1), visit(2)).unwrap();
    }
    let folder = Folder::with(&[("d.csv", &csv), ("broken.csv", &(csv.clone() + "1,,4,5\n"))]);
    let mut bench = folder.open(&["d.csv"]);
    bench
        .command("mean v3")
        .command("preset mcar")
        .shows("The data look like dropout")
        .command("preset dropout");
    bench.shows("Mean of v3 IDENTIFIED").press("w").shows("The colluder is harmless");
    assert_screen!(
        "dropout_in_a_narrow_pane",
        bench.command("bootstrap 20").resized(41, 70).press("3")
    );

    folder
        .open(&["broken.csv"])
        .command("preset dropout")
        .press("w")
        .press("r")
        .shows("line 402")
        .shows("Treat values after a gap as missing");
}

#[test]
fn counts_leave_the_graph_and_count_people() {
    let folder =
        Folder::with(&[("s.csv", include_str!("../../../sample-data/slovenia_counts.csv"))]);
    let mut bench = folder.open(&["s.csv"]);
    let counts =
        bench.state.study().require_data().unwrap().table().columns().last().unwrap().name.clone();
    bench
        .command(&format!("counts {counts}"))
        .command("preset icin")
        .command("mean attendance=yes & independence=yes");
    bench.shows("Doubly robust 0.854").shows("1,454 complete rows");
}

#[test]
fn a_design_column_never_changes_the_question_or_graph_unsaid() {
    let mut bench = Bench::sample(FULL);
    bench
        .command("regress Ozone ~ Temp")
        .command("counts Temp")
        .shows("the question is about Temp");
    bench.command("weights Wind").shows("out of the graph");
    bench.command("weights").shows("Wind stays out of the graph");
}

#[test]
fn a_logistic_coefficient_leads_with_its_odds_ratio() {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    bench.command("sample bronchitis").command("regress bronchitis ~ smoking");
    let [ratio, ..] = analysis(&bench).best().unwrap().ratio().unwrap();
    bench.shows(&format!("Odds ratio 95% CI smoking=yes {ratio:.2}"));
    assert_screen!("logistic_in_a_narrow_pane", bench.resized(41, 80).press("3"));
}

#[test]
fn one_key_switches_the_reading_and_the_rival_changes_places() {
    let folder = Folder::with(&[("air.csv", super::bench::AIRQUALITY)]);
    let mut bench = folder.open(&["air.csv"]);
    let recorded = analysis(&bench);
    let [own, rival] = [recorded.best().unwrap(), &recorded.rival.as_ref().unwrap().estimate]
        .map(|it| it.estimate);
    bench
        .shows("Graph, as recorded")
        .shows("Adjusts for Wind")
        .shows(&format!("w: true values {rival:.2}"));
    bench
        .press("w")
        .lacks("Graph, as recorded")
        .shows(&format!("Doubly robust {rival:.2}"))
        .shows(&format!("w: recorded {own:.2}"));
    bench.press("u").shows(&format!("Doubly robust {own:.2}"));
}

/// The results pane alone, 34 cells by 12 inside.
fn smallest(bench: &mut Bench) -> &mut Bench {
    bench.resized(36, 17).press("3")
}

#[test]
fn the_answer_is_whole_at_the_top_of_the_smallest_pane() {
    let mut bench = Bench::sample(FULL);
    smallest(&mut bench)
        .shows("Mean of Ozone IDENTIFIED 41.88 95% CI 36.73 to 47.86 Assumes MAR")
        .shows("can be biased")
        .lacks("Full law");
    assert_screen!("smallest_groups", bench.command("by Month").command("where Month>7"));
    bench.command("regress Ozone ~ Solar.R + Wind + Temp + Day");
    assert_screen!("smallest_regression", bench.shows("Month>7").shows("Assumes"));
}

#[test]
fn a_law_gets_a_line_only_when_its_verdict_is_not_the_questions() {
    let mut bench = Bench::sample(FULL);
    bench.command("Ozone -> R_Ozone").shows("Mean of Ozone NOT IDENTIFIED").lacks("law NOT");
    bench.command("mean Wind").shows("Mean of Wind IDENTIFIED");
    bench.shows("Target and full law NOT IDENTIFIED");
}

#[test]
fn notices_come_worst_first_and_like_ones_wait_at_the_end() {
    let row = |row: usize| {
        let (x, is_missing) = (row % 20, row % 20 > 9 && !row.is_multiple_of(7));
        let y = if is_missing { String::new() } else { (x + row % 3).to_string() };
        format!("a,b,c,{x},{y}\n")
    };
    let csv = "k1,k2,k3,x,y\n".to_owned() + &(0..400).map(row).collect::<String>();
    let folder = Folder::with(&[("d.csv", &csv)]);
    let mut bench = folder.open(&["d.csv"]).sized(79, 90);
    bench.command("mean y").command("x -> R_y").press("3");
    bench.shows("(2 more like it)").shows("2 more notices at the end");
    let order = ["The data contradict the graph:", "k1 ", "More notices", "k2 ", "k3 "];
    assert!(order.map(|words| bench.place_of(words).1).is_sorted(), "{}", bench.screen());
}

#[test]
fn of_many_odds_ratios_the_pane_gives_a_few_and_the_tests_give_all() {
    let row = |row: usize| {
        let value = |k: usize| (row * row * (2 * k + 3) + row * k) % (89 + 2 * k);
        let gone =
            |k: usize| if row.is_multiple_of(5) { String::new() } else { value(k).to_string() };
        let seen = (0..9).map(|k| (value(k) * 100).to_string());
        seen.chain([gone(9), gone(10)]).collect::<Vec<_>>().join(",") + "\n"
    };
    let csv = "a,b,c,d,e,f,g,h,i,y,z\n".to_owned() + &(0..400).map(row).collect::<String>();
    let folder = Folder::with(&[("d.csv", &csv)]);
    let mut bench = folder.open(&["d.csv"]).sized(79, 90);
    let ratios = |bench: &mut Bench| bench.screen().matches(" per 1,000").count();
    bench.command("mean y").press("3").shows("T lists all 18 odds ratios");
    assert!((4..=8).contains(&ratios(&mut bench)), "{}", bench.screen());
    assert!(ratios(bench.press("T").shows("i per 1,000")) >= 9);
}

#[test]
fn an_estimate_by_imputation_alone_is_not_called_doubly_robust() {
    let mut data = "a,b,c,y\n".to_owned();
    for row in 0..200 {
        let values = [row * 7 % 23, row * 5 % 31, row * 11 % 37];
        for (place, value) in values.iter().enumerate() {
            data += &if row % 5 == place { ",".to_owned() } else { format!("{value},") };
        }
        writeln!(data, "{}", values.iter().sum::<usize>() + row * 3 % 17).unwrap();
    }
    let folder = Folder::with(&[("d.csv", &data)]);
    let mut bench = folder.open(&["d.csv"]);
    bench.command("regress y ~ a + b + c").shows("(imputation alone)").shows("By imputation");
    bench.lacks("(doubly robust)").lacks("Doubly robust");
}
