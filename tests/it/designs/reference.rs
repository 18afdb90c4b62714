//! Designs against R's survey, from tests/reference/designs.R, and against each other.

use lacuna::notice::{DesignReason, Location, ModelReason, Notice, Reason, StudyNotice};
use lacuna::question::Method;

use super::{SURVEY, analyse, file, noise, refusal};
use crate::it::estimate::{assert_close, found};
use crate::it::facts::{cause, why_withheld};

const FULL: &str = "cluster=psu strata=region weights=pw";

#[test]
fn means_domains_and_regressions_match_survey() {
    let lines = include_str!("../../fixtures/designs/in_survey.csv").lines().skip(1);
    assert_eq!(lines.clone().count(), 80);
    for line in lines {
        let cells: Vec<&str> = line.split(',').collect();
        let [estimate, se, df] = [3, 4, 5].map(|place| cells[place].parse::<f64>().unwrap());
        let settings = format!("{} {} independent columns=x", cells[0], cells[1]);
        let analysis = analyse(SURVEY, &format!("{settings} methods=complete-case,dr"));
        // With nothing missing, the headline is the ordinary analysis.
        let methods = [Method::CompleteCase, Method::Dr];
        for method in &methods[..if cells[1].contains("gappy") { 1 } else { 2 }] {
            let own = found(&analysis, *method, cells[2]);
            let is_equal = (own.estimate - estimate).abs() < 1e-8 && (own.se - se).abs() < 1e-8;
            assert!(is_equal && own.df == Some(df), "{line}: {own:?}");
        }
    }
}

/// 2.0930240544 is the quantile of Student's t on 19 degrees of freedom.
#[test]
fn the_interval_is_surveys_unless_a_few_clusters_carry_the_estimate() {
    let reach = |cluster: fn(usize) -> usize| {
        let data = file("c,y", 400, |row| format!("{},{}", cluster(row), noise(row)));
        let analysis = analyse(data, "mean=y cluster=c");
        let mean = analysis.best().unwrap();
        let reach = (mean.high - mean.estimate) / mean.se;
        let is_noted =
            |it: &Notice| matches!(it, Notice::Study(StudyNotice::UnevenClusters { .. }));
        assert_eq!((mean.df, analysis.warnings.iter().any(is_noted)), (Some(19.0), reach > 2.1));
        reach
    };
    assert_close(reach(|row| row % 20), 2.093_024_054_4, 1e-8);
    assert!(reach(|row| if row < 200 { row % 2 } else { 2 + row % 18 }) > 2.7);
}

#[test]
fn counts_and_collapsed_rows_give_what_a_row_for_each_person_gives() {
    let row = |it: usize| {
        let y = ["no", "yes", "yes", "NA"][(noise(it) * 10.0) as usize % 4];
        format!("{},{},{},{y}", it % 3, it % 30, it / 30 % 2)
    };
    let counted = file("s,c,x,y,k", 300, |it| format!("{},{}", row(it), 1 + it % 4));
    let each = file("s,c,x,y", 300, |it| vec![row(it); 1 + it % 4].join("\n"));
    for design in ["strata=s ignore=c", "strata=s cluster=c"] {
        let settings = format!("{design} mean=y=yes");
        let [a, b] =
            [analyse(&counted, &format!("{settings} counts=k")), analyse(&each, &settings)];
        assert_eq!(a.estimates.len(), 4);
        for (a, b) in a.estimates.iter().zip(&b.estimates) {
            assert_close(a.se, b.se, 1e-10);
            assert_eq!(a.df, b.df);
        }
    }
}

/// With 1,000 samples the bootstrap's own error is 2.2%.
#[test]
fn the_bootstrap_resamples_as_the_design_sampled() {
    for design in [FULL, "cluster=area", "strata=region weights=pw where=g=c"] {
        let settings = "independent columns=x mean=gappy methods=ipw bootstrap=1000";
        let analysis = analyse(SURVEY, &format!("{design} {settings}"));
        let resampled = analysis.bootstrap.as_ref().unwrap().intervals[0].se.unwrap();
        assert_close(resampled / analysis.estimates[0].se, 1.0, 0.1);
    }
}

#[test]
fn methods_that_cannot_honour_a_design_are_withheld_and_the_rest_widen() {
    let settings = "independent columns=x mean=gappy methods=all";
    let [plain, clustered] =
        ["", "cluster=area"].map(|it| analyse(SURVEY, &format!("{settings} {it}")));
    assert_is!(
        why_withheld(&clustered, Method::Bayes),
        Reason::Model(ModelReason::PosteriorWithDesign)
    );
    assert!(plain.likelihood.little.is_some() && clustered.likelihood.little.is_none());
    for method in
        [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr, Method::Em, Method::Mi]
    {
        let [narrow, wide] = [&plain, &clustered].map(|it| found(it, method, "mean"));
        assert!(wide.se > 2.5 * narrow.se && wide.df < Some(26.0), "{wide:?}");
    }
}

#[test]
fn a_separated_odds_ratio_is_no_surer_under_a_design() {
    let data = file("c,x,g,y", 200, |row| {
        let y =
            if row % 5 == 0 || row % 37 == 1 { String::new() } else { noise(row + 3).to_string() };
        format!("{},{},{},{y}", row / 10, noise(row), ["b", "a", "a", "a", "a"][row % 5])
    });
    let width = |design: &str| {
        let analysis = analyse(&data, &format!("mean=x columns=g,y {design}"));
        let ratio = analysis.odds_ratios.iter().find(|it| it.term == "g=b").unwrap();
        ratio.logarithms.map_or(f64::INFINITY, |[_, low, high]| high - low)
    };
    assert!(width("cluster=c") >= width("independent"));
}

#[test]
fn a_design_that_shows_no_variance_is_refused_by_name() {
    let data =
        file("s,c,y", 40, |it| format!("{},{},{}", it / 15, it / 5 % 3 * (1 - it / 30), noise(it)));
    let error = refusal(&data, "mean=y strata=s cluster=c");
    assert_is!(
        cause(&error),
        Reason::Design(DesignReason::LonelyStratum { level, first: Location::Line(32), others: 0, .. }) if level == "2"
    );
    insta::assert_snapshot!(format!("{error:#}"));
    // Its cluster stays apart from the one of the same code in the stratum that it joins.
    let by_hand = data.replace("\n2,0,", "\n1,9,");
    let merged = analyse(&data, "mean=y strata=s cluster=c merge-strata columns=y");
    assert_eq!(merged.estimates, analyse(by_hand, "mean=y strata=s cluster=c columns=y").estimates);
    assert_eq!((merged.design.cluster_count, merged.design.stratum_count), (Some(7), Some(2)));
    let one = file("c,y", 9, |it| format!("7,{}", noise(it)));
    assert_is!(
        cause(&refusal(one, "mean=y cluster=c")),
        Reason::Design(DesignReason::OneCluster(_))
    );
    let error = refusal(data.replace("\n1,1,", "\n1,,"), "mean=y cluster=c");
    assert_eq!(format!("{error:#}"), "d.csv: the cluster in c is missing on line 22");
}

#[test]
fn a_group_inside_one_cluster_gets_no_estimate() {
    let data =
        file("c,g,y", 200, |it| format!("{},{},{}", it / 20, ["a", "b"][it / 180], noise(it)));
    let analysis = analyse(&data, "mean=y by=g cluster=c methods=dr");
    assert_eq!(Vec::from_iter(analysis.estimates.iter().map(|it| &it.term)), ["a"]);
    assert_noticed!(analysis.warnings, Notice::Study(StudyNotice::InOneCluster(Some(it))) if it == "g=b");
    assert!(analyse(&data, "regress=y~g cluster=c").estimate(Method::Dr, "g=b").is_none());
}
