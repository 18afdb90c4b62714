//! Where the likelihood methods must withhold, stop or repeat themselves exactly.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lacuna::job::Cancelled;

use super::laws::*;
use super::*;

#[test]
fn a_full_law_that_is_not_identified_withholds_the_likelihood() {
    let colluder = "dag { x1 -> x2 -> x3; x1 -> R_x2; R_x1 -> R_x2; R_x3 }";
    let analysis = run(&study_of(
        &Kind::Binary.sample(400, 1),
        colluder,
        "x3",
        &[Method::Dr, Method::Em, Method::Bayes, Method::Mi],
    ));
    assert!(answer(&analysis, Method::Dr, "mean").justified);
    for method in [Method::Em, Method::Bayes] {
        assert_is!(reason(&analysis, method), ModelReason::FullLawUnidentified { colluding } if colluding == &["x1"]);
    }
    // The question's part of it is identified, which is all that imputation needs.
    assert!(answer(&analysis, Method::Mi, "mean").justified);
}

#[test]
fn rows_without_support_withhold_until_the_user_extrapolates() {
    let table = draw(["age", "wage"], 800, 2, |random| {
        let age = random.normal();
        let wage = age + random.normal();
        [age, if age > 1.0 { f64::NAN } else { random.hide(wage, -2.0) }]
    });
    let mut study = study_of(&table, "mar", "wage", &ALL_THREE);
    let analysis = run(&study);
    for method in ALL_THREE {
        assert_is!(why_withheld(&analysis, method), Reason::Fit(FitReason::Unsupported(rows)) if narrows(rows, "age"));
    }
    study.options.extrapolate = true;
    assert_near_truth(answer(&run(&study), Method::Em, "mean"), 0.0);
}

#[test]
fn a_column_that_repeats_another_has_no_maximum() {
    let table = draw(["kg", "lb", "y"], 100, 3, |random| {
        let (kg, y) = (70.0 + 9.0 * random.normal(), random.normal());
        [kg, random.hide(2.2 * kg, -1.0), random.hide(y, -1.0)]
    });
    let analysis = run(&study_of(&table, "mar", "y", &[Method::Em]));
    assert_eq!(reason(&analysis, Method::Em), &ModelReason::ExactDependence("lb".into()));
}

/// Nothing in the data bears on how a and b relate, though their means are known.
#[test]
fn variables_that_are_never_seen_together() {
    let table = draw(["z", "a", "b"], 300, 4, |random| {
        let (z, a, b) = (random.normal(), random.normal(), random.normal());
        if random.coin(0.0) == 1.0 { [z, a + z, f64::NAN] } else { [z, f64::NAN, b + z] }
    });
    let ignorable =
        run(&study_of(&table, "dag { z -> a -> b; z -> b; R_a <-> R_b }", "b", &[Method::Em]));
    assert_near_truth(answer(&ignorable, Method::Em, "mean"), 0.0);
    let analysis =
        run(&study_of(&table, "dag { z -> a -> b; z -> b; a -> R_b; R_a }", "a", &[Method::Em]));
    let (variable, causes) = ("b".into(), vec!["a".into()]);
    let expected = ModelReason::CausesUnseen { variable, where_missing: false, causes };
    assert_eq!(reason(&analysis, Method::Em), &expected);
}

/// The likelihood has no say about three rows. A prior does, and the chains must not drift.
#[test]
fn a_rare_level_with_no_observed_value_is_flat_for_em_but_can_be_imputed() {
    let mut rows = draw_rows(300, 9, |random| {
        let (y, k) = (random.normal(), random.coin(0.0));
        [0.0, random.hide(y, -1.0), random.hide(k, -2.0)]
    });
    rows.extend([[1.0, f64::NAN, 1.0], [1.0, f64::NAN, 0.0], [1.0, f64::NAN, 0.0]]);
    for graph in ["mar site y", "mar site k y"] {
        let analysis = run(&study_of(
            &table_of(["site", "y", "k"], &rows),
            graph,
            "y",
            &[Method::Em, Method::Mi],
        ));
        assert_is!(reason(&analysis, Method::Em), ModelReason::FlatLikelihood { term } if term == "mean");
        assert_near_truth(answer(&analysis, Method::Mi, "mean"), 0.0);
    }
}

#[test]
fn chains_that_do_not_converge_give_no_result() {
    let table = draw(["x", "y"], 60_000, 5, |random| {
        let (x, y) = (random.normal(), random.normal());
        [x, random.hide(y, 8.0)]
    });
    let mut study = study_of(&table, "mcar", "y", &[Method::Bayes]);
    study.options.extrapolate = true;
    let analysis = run(&study);
    assert_is!(
        reason(&analysis, Method::Bayes),
        ModelReason::ChainsUnconverged { iterations: 12_800, .. }
    );
    assert!(analysis.likelihood.methods.bayes.is_none());
}

/// A group that always responds, and one in which nobody has the outcome.
#[test]
fn fits_on_the_boundary_still_answer() {
    let table = draw(["g", "x", "y"], 500, 6, |random| {
        let (g, x) = (random.coin(0.0), random.normal());
        let y = g * random.coin(0.0);
        [g, random.hide(x, -1.0 - 30.0 * y), random.hide(y, 0.7 * x - 1.0)]
    });
    let analysis =
        run(&study_of(&table, "dag { g -> y; x; y -> R_x; x -> R_y }", "y by g", &ALL_THREE));
    for method in ALL_THREE {
        assert_near_truth(answer(&analysis, method, "1"), 0.5);
        let none = answer(&analysis, method, "0");
        assert!(none.low < 0.005 && none.high > 0.003 && none.high < 0.08, "{none:?}");
    }
}

#[test]
fn a_seed_gives_one_result_at_any_thread_count_and_with_any_other_method() {
    let study = study_of(&Kind::Continuous.sample(300, 7), SCENARIO_2, "x3", &ALL_THREE);
    let on_threads = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| run(&study))
    };
    let (one, three) = (on_threads(1), on_threads(3));
    assert_eq!((&one.estimates, &one.likelihood), (&three.estimates, &three.likelihood));
    let mut alone = study.clone();
    alone.options.methods = vec![Method::Mi];
    assert_eq!(answer(&run(&alone), Method::Mi, "mean"), answer(&one, Method::Mi, "mean"));
    alone.options.seed = 2;
    assert_ne!(answer(&run(&alone), Method::Mi, "mean"), answer(&one, Method::Mi, "mean"));
}

#[test]
fn every_long_stage_reports_and_can_be_cancelled() {
    let study = study_of(&Kind::Binary.sample(600, 8), SCENARIO_2, "x3", &ALL_THREE);
    for stage in ["EM", "Sampling", "Imputing", "Fitting every graph"] {
        let (handle, calls) =
            (Arc::new(std::sync::OnceLock::<Job>::new()), Arc::new(AtomicUsize::new(0)));
        let (own, counted) = (Arc::clone(&handle), Arc::clone(&calls));
        let job = Job::watched_by(move |progress| {
            if progress.stage == stage {
                counted.fetch_add(1, Ordering::Relaxed);
                own.get().unwrap().cancel();
            }
        });
        handle.get_or_init(|| job.quiet());
        let outcome = study::analyse(&study, &job)
            .and_then(|_| study::search(&study, &Default::default(), &job));
        assert!(outcome.unwrap_err().is::<Cancelled>(), "{stage}");
        // Each thread, or each of the four chains, reports once before it sees the flag.
        assert!(calls.load(Ordering::Relaxed) <= rayon::current_num_threads().max(4), "{stage}");
    }
}

#[test]
fn chains_that_would_run_for_too_long_are_refused_and_the_remedy_answers() {
    let table =
        draw(["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "y", "n"], 400, 9, |random| {
            let mut row = [(); 13].map(|()| random.normal());
            (row[11], row[12]) = (random.hide(row[11], 0.0), 22_000.0);
            row
        });
    let mut study =
        study_of(&table, "mar a b c d e f g h i j k y", "y", &[Method::Bayes, Method::Dr]);
    study.population.counts = Some("n".into());
    study.options.extrapolate = true;
    let analysis = run(&study);
    assert_eq!(reason(&analysis, Method::Bayes), &ModelReason::ChainsTooSlow);
    assert!(answer(&analysis, Method::Dr, "mean").justified);
}
