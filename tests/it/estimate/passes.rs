//! The quick ways through the rows give what the plain way does.

use std::sync::Arc;

use lacuna::data::Column;
use lacuna::fit::{Design, DesignColumn, Feature, Input, Masses, Rows, additive_columns, dot};
use lacuna::question::Method;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{analyse, assert_close, read, study};

/// Splines, levels, a shifted column and products, whose variables have no value outside `rows`.
fn design(length: usize, rows: &Rows, random: &mut ChaCha8Rng) -> Design {
    let mut values = |draw: fn(&mut ChaCha8Rng) -> f64| {
        let outside = |row: usize| [f64::NAN, 1e300][row % 2];
        let mut all = Vec::from_iter((0..length).map(outside));
        rows.indices().for_each(|row| all[row] = draw(random));
        all
    };
    let (x, group) =
        (values(|it| it.random_range(-2.0..3.0)), values(|it| f64::from(it.random_bool(0.4))));
    let seen =
        |all: &[f64]| Vec::from_iter(all.iter().map(|&it| if it > 9.0 { f64::NAN } else { it }));
    let [own, group] = [("x", &x), ("g", &group)]
        .map(|(name, all)| Input::new(Column::numeric(name, seen(all)), &Masses::default()));
    let mut columns = additive_columns(&[&own, &group], true);
    let raw =
        DesignColumn { shift: 0.5, ..DesignColumn::of("x", Feature::raw(Arc::new(x)), "x".into()) };
    columns.push(raw);
    let products = Vec::from_iter(columns.iter().map(|it| it.times(&columns[columns.len() - 2])));
    Design::Columns([columns, products].concat())
}

#[test]
fn passes_over_any_set_of_rows_equal_sums_row_by_row() {
    for seed in 0..60 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (length, share) =
            (random.random_range(200..9000), [0.05, 0.3, 0.9, 1.0][seed as usize % 4]);
        let rows: Rows = (0..length as u32).filter(|_| random.random_bool(share)).collect();
        let (design, masses) = (design(length, &rows, random), Masses::default());
        let mut draws =
            |count: usize| Vec::from_iter((0..count).map(|_| random.random_range(0.1..1.0)));
        let (sets, weights) =
            (Vec::from_iter((0..5).map(|_| draws(design.width()))), draws(rows.len()));
        let of_row = |row: usize| Vec::from_iter(design.columns().iter().map(|it| it.in_row(row)));
        let matrix = Vec::from_iter(rows.indices().map(of_row));

        let predicted = design.predict_each(&sets, &rows);
        let vectors = Vec::from_iter(predicted.iter().map(|it| Some(&it[..])));
        let sums = design.transposed_each(&masses, &rows, &vectors);
        for ((set, predicted), sums) in sets.iter().zip(&predicted).zip(sums) {
            matrix
                .iter()
                .zip(predicted)
                .for_each(|(row, &it)| assert_close(it, dot(row, set), 1e-11));
            for (j, &sum) in sums.iter().enumerate() {
                assert_close(
                    sum,
                    matrix.iter().zip(predicted).map(|(row, v)| row[j] * v).sum(),
                    1e-7,
                );
            }
            assert_eq!(*predicted, design.predict(set, &rows));
            assert_eq!(sums, design.transposed(&masses, &rows, Some(predicted)));
        }
        let gram = design.gram(&masses, &rows, Some(&weights));
        for (i, j) in (0..design.width()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let plain = matrix.iter().zip(&weights).map(|(row, w)| w * row[i] * row[j]).sum();
            assert_close(gram.at(i, j), plain, 1e-8);
        }
        // Weighted leverages add up to the rank.
        let factor = gram.factor();
        let leverages = design.map(&rows, |block, out| block.quadratics(&factor, out));
        assert_close(dot(&leverages, &weights), factor.rank() as f64, 1e-4);
    }
}

#[test]
fn a_term_is_the_same_swept_alone_or_with_the_others() {
    let cases = [
        ("mar: Ozone,Wind,Temp,Month", "Ozone ~ Wind * Temp + Month"),
        ("icin: Ozone,Solar.R,Wind", "Ozone ~ Solar.R + Wind"),
    ];
    for (graph, question) in cases {
        let (mut study, job) =
            (study(read("sample-data/airquality.csv"), graph, question), Default::default());
        study.options.route = Some("odds-ratios".parse().unwrap());
        let prepared = study.prepare().unwrap();
        let terms = &prepared.require_score().unwrap().terms;
        let find = |terms| {
            let found =
                prepared.carry_out(&job).unwrap().1.find(&[Method::Ipw, Method::Dr], terms, false);
            Vec::from_iter(found.unwrap().estimates.into_iter().map(Result::unwrap))
        };
        let together = find(terms);
        for place in 0..terms.len() {
            let alone = find(&terms[place..=place]);
            assert_eq!([&alone[0][0], &alone[1][0]], [&together[0][place], &together[1][place]]);
        }
    }
}

#[test]
fn what_is_remembered_of_imputed_copies_changes_no_number() {
    let fresh = || {
        study(
            read("sample-data/nhefs.csv"),
            "mar: wt82_71,sbp,income,age,qsmk",
            "wt82_71 ~ qsmk + sbp + income",
        )
    };
    let (mut edited, mut toggled) = (fresh(), Vec::new());
    let mut seen = vec![analyse(&edited).estimates];
    for edge in ["age -> R_sbp", "age -> R_wt82_71", "sbp -> R_wt82_71", "age -> R_wt82_71"] {
        toggled.push(edge);
        let (mut anew, own) = (fresh(), edited.graph.parse_edge(edge).unwrap());
        edited.graph.toggle(own).unwrap();
        toggled
            .iter()
            .for_each(|it| _ = anew.graph.toggle(anew.graph.parse_edge(it).unwrap()).unwrap());
        let (remembered, anew) = (analyse(&edited), analyse(&anew));
        assert!(remembered.diagnostics.as_ref().unwrap().imputation.is_some());
        assert_eq!(
            (&remembered.estimates, &remembered.odds_ratios),
            (&anew.estimates, &anew.odds_ratios)
        );
        assert_eq!((&remembered.warnings, &remembered.rival), (&anew.warnings, &anew.rival));
        seen.push(remembered.estimates);
    }
    // Only the outcome's indicator bears on the estimates.
    assert!(seen[0] == seen[1] && seen[1] != seen[2] && seen[2] != seen[3]);
}
