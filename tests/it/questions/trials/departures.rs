//! The method that a sensitivity analysis follows, and its grid of two arms.

use lacuna::job::Job;
use lacuna::notice::TrialReason;
use lacuna::question::Method;
use lacuna::report::document::{Format, Report};
use lacuna::study::{self, Parameter, Sensitivity, Side};

use super::{ADJUSTED, PLACEBO, analyse, assert_near, open, trial};
use crate::it::workbench::bench::Folder;

const PAIN: &str = include_str!("../../../../sample-data/pain_long.csv");

fn pain(settings: &[(&str, &str)]) -> study::Study {
    let given =
        [("subject", "id"), ("visit", "week"), PLACEBO, ("regress", "pain.12 ~ arm + pain.0")];
    open(PAIN, &[&given, settings].concat())
}

fn sensitivity(study: &study::Study) -> Sensitivity {
    study::sensitivity(study, &Job::default()).unwrap()
}

#[test]
fn each_method_starts_from_its_own_estimate_and_its_grid_meets_its_curves() {
    let each = ["dr", "ipw", "regression", "em"].map(|method| ("methods", method));
    for setting in each.into_iter().chain([("after-dropout", "jump")]) {
        let study = pain(&[setting, ("delta", "-30,0,30")]);
        let (found, analysis) = (sensitivity(&study), analyse(&study));
        let (base, own) = (found.base.as_ref().unwrap(), analysis.best().unwrap());
        assert_eq!(base.method, own.method);
        assert_near(base.low, own.low, 1e-8);
        let grid = found.grid.as_ref().unwrap();
        assert_eq!(
            (grid.arms.each_ref().map(String::as_str), grid.cells.len()),
            (["arm=placebo", "arm=drug"], 9)
        );
        for curve in &found.curves {
            let moves =
                grid.arms.each_ref().map(|arm| curve.arm.as_ref().is_none_or(|own| own == arm));
            for point in &curve.points {
                let delta = moves.map(|moves| if moves { point.value } else { 0.0 });
                let cell = grid.cells.iter().find(|cell| cell.delta == delta).unwrap();
                for (a, b) in [
                    (cell.estimate, point.estimate),
                    (cell.low, point.low),
                    (cell.high, point.high),
                ] {
                    assert_near(a, b, 1e-8);
                }
            }
        }
        assert_eq!(grid.side, Side::Below);
        assert!(grid.cell([0, 2]).unwrap().tips && !grid.cell([2, 0]).unwrap().tips);
    }
}

#[test]
fn a_shift_of_a_mean_moves_it_by_the_share_missing() {
    let asked =
        [PLACEBO, ("mean", "score.4"), ("by", "arm"), ("delta", "0,10"), ("after-dropout", "copy")];
    let study = trial(&asked);
    let (found, terms) = (sensitivity(&study), analyse(&study).terms);
    let missing = |arm: &str| 1.0 - terms.iter().find(|it| it.label == arm).unwrap().people / 20.0;
    let (grid, base) = (found.grid.unwrap(), found.base.unwrap().estimate);
    assert_eq!(grid.arms, ["arm=placebo", "arm=high"]);
    assert_near(grid.cell([1, 0]).unwrap().estimate - base, -10.0 * missing("placebo"), 1e-8);
    assert_near(grid.cell([0, 1]).unwrap().estimate - base, 10.0 * missing("high"), 1e-8);
}

#[test]
fn a_method_that_cannot_depart_says_so() {
    let found = sensitivity(&pain(&[("methods", "mi,complete-case")]));
    assert_eq!(
        found.base,
        Err(TrialReason::CannotDepart(vec![Method::Mi, Method::CompleteCase]).into())
    );
    for method in [Method::Regression, Method::Em] {
        let found =
            sensitivity(&pain(&[("methods", method.name()), ("gamma", "0,0.1"), ("delta", "0,1")]));
        assert_eq!(found.no_tilt, Some(TrialReason::CannotTilt(method).into()));
        assert!(found.curves.iter().all(|curve| curve.parameter == Parameter::Delta));
    }
}

#[test]
fn a_trial_lists_each_assumption_as_its_own_analysis_gives_it() {
    let listed =
        sensitivity(&trial(&[PLACEBO, ADJUSTED, ("methods", "em")])).fates.unwrap().unwrap();
    for (assumed, listed) in ["jump", "copy", "increments"].into_iter().zip(&listed.estimates[1..])
    {
        assert_eq!(
            analyse(&trial(&[PLACEBO, ADJUSTED, ("after-dropout", assumed)])).best(),
            Some(listed)
        );
    }
}

#[test]
fn a_report_states_the_assumption_and_draws_the_grid() {
    let report = Report::new(&pain(&[("after-dropout", "jump")]), &Job::default()).unwrap();
    for format in [Format::Html, Format::Latex] {
        let text = report.render(format).unwrap().replace('\n', " ");
        for phrase in
            ["Assumes jump to reference", "by MMRM", "A heavy line marks", "jackknife of the whole"]
        {
            assert!(text.contains(phrase), "{phrase}");
        }
        assert!(!text.contains("sandwich"));
    }
}

#[test]
fn the_workbench_shows_mmrm_the_assumption_and_a_grid_to_move_over() {
    let folder = Folder::with(&[("pain.csv", PAIN)]);
    let mut overrides = study::Overrides::default();
    let given =
        [("subject", "id"), ("visit", "week"), PLACEBO, ("regress", "pain.12 ~ arm + pain.0")];
    given.iter().for_each(|(name, value)| overrides.set(name, value).unwrap());
    let mut bench = folder.opening(&["pain.csv"], overrides).sized(120, 36);
    bench.slow = false;
    bench
        .settle()
        .shows("MMRM (arm=drug)")
        .command("after-dropout jump")
        .shows("Assumes jump")
        .lacks("Assumes MAR");
    bench
        .press("S")
        .shows("delta where arm=drug")
        .resized(80, 24)
        .press("a a a")
        .shows("At 0 across and 0 up");
    bench.press("Up Left").lacks("At 0 across").lacks("and 0 up").shows("(---)");
}
