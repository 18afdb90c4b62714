//! Exact laws, on which every method must give the truth, and closed forms.

use itertools::Itertools;
use lacuna::data::{Column, Table};
use lacuna::fit::{Basis, expit};
use lacuna::graph::Reading;
use lacuna::question::Method;
use lacuna::study::{Analysis, Data, Study};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::coverage::{INSTRUMENT, SHADOW};
use crate::it::estimate::{analyse, assert_close, found, study};

const METHODS: [Method; 4] = [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr];

/// Each combination of values, and of whether x and y are observed, with its chance.
struct Law(Vec<([f64; 4], [bool; 2], f64)>);

/// The values of x, z, a and y, where y has `levels` of them.
fn law(
    levels: usize,
    joint: impl Fn([f64; 4]) -> f64,
    seen: impl Fn([f64; 4], bool) -> [f64; 2],
) -> Law {
    let mut rows = Vec::new();
    for (x, z, a, y) in itertools::iproduct!(0..2, 0..2, 0..2, 0..levels) {
        let values = [x, z, a, y].map(|it| it as f64);
        for (has_x, has_y) in itertools::iproduct!([true, false], [true, false]) {
            let [of_x, of_y] = seen(values, has_x);
            let chance = joint(values) * either(has_x, of_x) * either(has_y, of_y);
            rows.extend((chance > 0.0).then_some((values, [has_x, has_y], chance)));
        }
    }
    let total: f64 = rows.iter().map(|row| row.2).sum();
    Law(rows.into_iter().map(|(values, has, chance)| (values, has, chance / total)).collect())
}

fn either(happens: bool, chance: f64) -> f64 {
    if happens { chance } else { 1.0 - chance }
}

impl Law {
    fn mean(&self, of: impl Fn([f64; 4]) -> f64) -> f64 {
        self.0.iter().map(|&(values, _, chance)| chance * of(values)).sum()
    }

    fn difference(&self) -> f64 {
        let within = |x: f64| {
            self.mean(|it| it[3] * f64::from(it[0] == x)) / self.mean(|it| f64::from(it[0] == x))
        };
        within(1.0) - within(0.0)
    }

    /// As the counts of so many `people`.
    fn study(&self, graph: &str, question: &str, people: f64) -> Study {
        let cell = |place: usize, &(values, [has_x, has_y], _): &([f64; 4], [bool; 2], f64)| {
            if [has_x, true, true, has_y][place] { values[place] } else { f64::NAN }
        };
        let column = |(place, name)| {
            Column::numeric(name, self.0.iter().map(|row| cell(place, row)).collect())
        };
        let mut columns = ["x", "z", "a", "y"].into_iter().enumerate().map(column).collect_vec();
        columns.push(Column::numeric("n", self.0.iter().map(|row| people * row.2).collect()));
        let mut study = study(Data::from_table(Table::new(columns).unwrap()), graph, question);
        study.population.counts = Some("n".to_owned());
        (study.options.response_basis, study.options.outcome_basis) =
            (Basis::Saturated, Basis::Saturated);
        study
    }
}

#[track_caller]
fn assert_exact(analysis: &Analysis, truth: f64, gamma: f64) {
    let term = &analysis.terms[analysis.headline].label;
    METHODS
        .into_iter()
        .for_each(|method| assert_close(found(analysis, method, term).estimate, truth, 1e-8));
    assert_close(analysis.witnessed.as_ref().unwrap().gamma.estimate.unwrap(), gamma, 1e-7);
}

/// Eight numbers between −1 and 1.
fn effects(seed: u64) -> [f64; 8] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    [(); 8].map(|()| random.random_range(-1.0..1.0))
}

/// With z and a as shadows.
fn shadows(e: [f64; 8]) -> impl Fn([f64; 4]) -> f64 {
    move |[x, z, a, y]| {
        let own = (e[0] * x + e[1] * y + e[2] * x * y - 0.2 * y * y).exp();
        own * either(z == 1.0, expit(1.5 * y - 1.0 + e[3] * x))
            * either(a == 1.0, expit(e[4] * y + z))
    }
}

#[test]
fn shadows_recover_random_exact_laws() {
    for (seed, levels) in itertools::iproduct!(0..4, [2, 4]) {
        let e = effects(seed);
        let law = law(levels, shadows(e), |[x, .., y], _| [1.0, expit(0.8 + e[5] * x - e[6] * y)]);
        let both = "x -> {y z R_y}; y -> {z a R_y}; z -> a";
        for (graph, people) in [(SHADOW, 1.0), (both, 1.0), (both, 1e7)] {
            assert_exact(&analyse(&law.study(graph, "y", people)), law.mean(|it| it[3]), e[6]);
            assert_exact(&analyse(&law.study(graph, "y by x", people)), law.difference(), e[6]);
        }
        if levels > 2 {
            assert_exact(&analyse(&law.study(SHADOW, "y ~ x", 1.0)), law.difference(), e[6]);
            let share = law.mean(|it| f64::from(it[3] > 1.0));
            assert_exact(&analyse(&law.study(SHADOW, "y>1", 1.0)), share, e[6]);
        }
    }
}

fn instruments(e: [f64; 8], levels: usize) -> Law {
    let joint = move |[x, z, a, y]: [f64; 4]| {
        (e[0] * x + e[1] * y + e[2] * x * y + e[3] * x * z + e[4] * a).exp()
    };
    law(levels, joint, |[x, z, a, y], _| {
        [1.0, expit(e[5] * x - e[6] * y + 2.0 * z + e[7] * x * z + a - 0.5)]
    })
}

const INSTRUMENTS: &str = "x -> {y z R_y}; {z a} -> R_y; y -> R_y";

#[test]
fn instruments_recover_random_exact_laws() {
    for (seed, levels) in itertools::iproduct!(0..4, [2, 3]) {
        let (e, law) = (effects(seed), instruments(effects(seed), levels));
        assert_exact(&analyse(&law.study(INSTRUMENTS, "y", 1.0)), law.mean(|it| it[3]), e[6]);
        assert_exact(&analyse(&law.study(INSTRUMENTS, "y by x", 1.0)), law.difference(), e[6]);
    }
}

#[test]
fn a_covariate_with_gaps_is_exact_under_either_reading() {
    for seed in 0..3 {
        let e = effects(seed);
        let graph = "x -> {y z R_y}; y -> {z a R_y}; z -> a -> R_x; R_x -> R_y";
        let seen = |[x, _, a, y]: [f64; 4], has_x: bool| {
            [expit(1.0 + a), expit(e[5] * x - e[6] * y + f64::from(has_x))]
        };
        // The arrow between indicators makes x a colluder, so it goes for true values.
        let plain = law(2, shadows(e), |values, _| seen(values, true));
        let without = graph.trim_end_matches("; R_x -> R_y");
        assert_exact(&analyse(&plain.study(without, "y", 1.0)), plain.mean(|it| it[3]), e[6]);
        assert_exact(&analyse(&plain.study(without, "y by x", 1.0)), plain.difference(), e[6]);

        let as_recorded =
            |[x, z, a, y]: [f64; 4], has_x| seen([if has_x { x } else { 0.3 }, z, a, y], has_x);
        let recorded = law(2, shadows(e), as_recorded);
        let mut study = recorded.study(graph, "y", 1.0);
        study.graph.set_reading(Reading::Recorded).unwrap();
        assert_exact(&analyse(&study), recorded.mean(|it| it[3]), e[6]);
    }
}

#[test]
fn with_one_model_wrong_only_dr_stays_exact() {
    let e = [0.3, -0.4, 0.8, 0.9, 0.0, 0.5, 0.9, 0.0];
    // Both the odds and the shadow need the product of x and a.
    let joint = |[x, z, a, y]: [f64; 4]| {
        (e[2] * x * y - 1.5 * a * x * y + a * y).exp()
            * either(z == 1.0, expit(2.0 * y - 1.0 + 2.0 * x * a))
    };
    let law = law(2, joint, |[x, _, a, y], _| [1.0, expit(1.0 - 2.0 * x * a - e[6] * y)]);
    let truth = law.mean(|it| it[3]);
    for (bases, wrong) in [
        ([Basis::Linear, Basis::Saturated], Method::Ipw),
        ([Basis::Saturated, Basis::Linear], Method::Regression),
    ] {
        let mut study = law.study("{x a} -> {y z R_y}; y -> {z R_y}", "y", 1.0);
        [study.options.response_basis, study.options.outcome_basis] = bases;
        let analysis = analyse(&study);
        assert_close(found(&analysis, Method::Dr, "mean").estimate, truth, 1e-8);
        assert!((found(&analysis, wrong, "mean").estimate - truth).abs() > 1e-3, "{wrong}");
    }
}

/// Within each x, the share is at least the greatest chance of an observed one at any level of the
/// instrument, and at most one less that of an observed zero.
#[test]
fn an_instruments_bounds_are_the_sharp_ones() {
    for seed in 0..5 {
        let e = effects(seed);
        let joint =
            |[x, z, _, y]: [f64; 4]| (e[0] * x + e[1] * y + e[2] * x * y + e[3] * x * z).exp();
        // The instrument works in opposite ways in the two strata.
        let law =
            law(2, joint, |[x, z, _, y], _| [1.0, expit(0.5 - e[6] * y + (2.0 - 4.0 * x) * z)]);
        let greatest = |y: f64| {
            let within = |x: f64, z: f64| {
                let cell = law.0.iter().filter(move |row| row.0[..2] == [x, z]);
                let shown = cell.clone().filter(|row| row.1[1] && row.0[3] == y);
                shown.map(|row| row.2).sum::<f64>() / cell.map(|row| row.2).sum::<f64>()
            };
            [0.0, 1.0]
                .map(|x| law.mean(|it| f64::from(it[0] == x)) * within(x, 0.0).max(within(x, 1.0)))
                .iter()
                .sum::<f64>()
        };
        let bounds = analyse(&law.study(INSTRUMENT, "y", 1e6)).instrument_bounds.unwrap().unwrap();
        assert_close(bounds.low, greatest(1.0), 1e-9);
        assert_close(bounds.high, 1.0 - greatest(0.0), 1e-9);
        assert!(bounds.interval_low < bounds.low && bounds.high < bounds.interval_high);
    }
}

/// With no covariates, the shadow's share among those who miss y is a mixture of its shares among the ones
/// and the zeros that were seen, which gives the share of ones there.
#[test]
fn a_two_by_two_table_has_its_closed_form_and_the_delta_methods_error() {
    let counts = [410.0, 120.0, 60.0, 210.0, 150.0, 250.0];
    let share = |[a, b, c, d, e, f]: [f64; 6]| {
        let unseen = (f / (e + f) - b / (a + b)) / (d / (c + d) - b / (a + b));
        (c + d + (e + f) * unseen) / (a + b + c + d + e + f)
    };
    let nudged = |place: usize, by: f64| {
        share(std::array::from_fn(|it| counts[it] + by * f64::from(it == place)))
    };
    let variance: f64 =
        (0..6).map(|it| counts[it] * ((nudged(it, 1e-3) - nudged(it, -1e-3)) / 2e-3).powi(2)).sum();
    let columns = vec![
        Column::numeric("y", vec![0.0, 0.0, 1.0, 1.0, f64::NAN, f64::NAN]),
        Column::numeric("z", vec![0.0, 1.0, 0.0, 1.0, 0.0, 1.0]),
        Column::numeric("n", counts.to_vec()),
    ];
    let mut study = study(Data::from_table(Table::new(columns).unwrap()), "y -> {z R_y}", "y");
    study.population.counts = Some("n".to_owned());
    let analysis = analyse(&study);
    for method in METHODS {
        let own = found(&analysis, method, "mean");
        assert_close(own.estimate, share(counts), 1e-8);
        assert_close(own.se / variance.sqrt(), 1.0, 1e-3);
    }
}
