//! Scores, tests and search.

use lacuna::notice::{StudyNotice, StudyReason};
use lacuna::study::{Comparison, Pinned, SearchOptions};

use super::laws::*;
use super::*;

fn compare(study: &Study, graphs: &[(&str, &str)]) -> Comparison {
    let pin = |&(name, text): &(&str, &str)| Pinned {
        name: name.to_owned(),
        graph: Graph::parse(text).unwrap(),
    };
    study::compare(study, &graphs.iter().map(pin).collect::<Vec<_>>(), &Job::default()).unwrap()
}

/// From an independent EM with full tables: log-likelihood, parameters, deviance, and the share
/// who favour independence.
#[test]
fn the_slovenian_models_have_their_known_scores() {
    let expected = [
        ("linked", -3826.7307981386325, 14, 234.24476083886657, 0.9002516170290847),
        ("block-parallel", -3914.286096517112, 19, 409.3553575958258, 0.8148121195755452),
        ("mixed", -3924.8182368507723, 19, 430.4196382631462, 0.8253807382022949),
        ("independent", -4212.413037812807, 10, 1005.6092401872147, 0.9002516170290782),
    ];
    let texts = expected.map(|(name, ..)| {
        std::fs::read_to_string(sample_path(&format!("slovenia-{name}.dag"))).unwrap()
    });
    let graphs = [3, 1, 0, 2].map(|place| (expected[place].0, texts[place].as_str()));
    let comparison = compare(
        &study_of(&sample_table("slovenia.csv"), "mar", "independence=yes", &[Method::Em]),
        &graphs,
    );
    for (model, (name, log_likelihood, parameters, deviance, share)) in
        comparison.models.iter().zip(expected)
    {
        let fit = model.fit.as_ref().unwrap();
        assert_eq!((model.name.as_str(), fit.parameters), (name, parameters));
        assert_close(fit.log_likelihood, log_likelihood, 1e-9);
        assert_close(fit.bic, parameters as f64 * 2074.0_f64.ln() - 2.0 * log_likelihood, 1e-9);
        assert_close(fit.deviance.unwrap(), deviance, 1e-7);
        assert_close(model.answers.best.as_ref().unwrap().estimate, share, 1e-5);
    }
    assert!(
        comparison.tests.len() == 3
            && comparison.tests.iter().all(|test| test.smaller == "independent")
    );
    assert_noticed!(comparison.warnings, Notice::Study(StudyNotice::Misfit { .. }));
    assert!(comparison.reference.best.is_some());
}

/// lavaan's fit of the variables, and R's glm for Ozone's indicator; Solar.R misses 7 of 153.
/// tests/reference/likelihood.R prints both.
#[test]
fn a_score_of_numbers_is_in_the_datas_units() {
    let text = "dag { Wind -> Temp; {Wind Temp} -> Solar.R; {Wind Temp Solar.R} -> Ozone; {Wind Temp} -> R_Ozone; R_Solar.R }";
    let comparison = compare(
        &study_of(&sample_table("airquality.csv"), text, "Ozone", &[Method::Dr]),
        &[("mar", text)],
    );
    let solar = 7.0 * (7.0_f64 / 153.0).ln() + 146.0 * (146.0_f64 / 153.0).ln();
    let fit = comparison.models[0].fit.as_ref().unwrap();
    assert_close(fit.log_likelihood, -2326.69738279834 - 84.4039585629467 + solar, 1e-9);
    assert_eq!((fit.parameters, fit.deviance), (14 + 3 + 1, None));
}

#[test]
fn ties_hidden_causes_and_graphs_without_a_score() {
    let chain =
        |mechanism: &str| format!("dag {{ x1 -> x2 -> x3; R_x1; R_x2; R_x3; {mechanism} }}");
    let texts = [
        "R_x1 -> R_x2",
        "R_x2 -> R_x1",
        "R_x1 <-> R_x2",
        "x1 -> R_x1",
        "R_x1 <-> R_x2; x2 <-> R_x3",
        "",
    ]
    .map(chain);
    let names = ["forth", "back", "hidden", "censored", "larger", "none"];
    let mut graphs: Vec<(&str, &str)> =
        names.into_iter().zip(texts.iter().map(String::as_str)).collect();
    graphs.push(("fewer", "dag { x2 -> x3; R_x2; R_x3 }"));
    let comparison =
        compare(&study_of(&Kind::Binary.sample(2000, 1), SCENARIO_2, "x3", &[Method::Dr]), &graphs);
    let model = |name: &str| comparison.models.iter().find(|model| model.name == name).unwrap();
    assert_eq!(model("forth").ties_with.len(), 2);
    assert!(
        model("forth").rank == model("back").rank && model("back").rank == model("hidden").rank
    );
    assert!(model("censored").fit.is_err() && model("censored").rank.is_none());
    assert_is!(&model("fewer").fit, Err(Reason::Study(StudyReason::OtherVariables { first })) if first == "forth");
    assert!(model("larger").fit.as_ref().unwrap().larger_model);
    assert!(model("back").differing_edges.contains(&"R_x2 -> R_x1".to_owned()));
    let test = |larger: &str| {
        &comparison
            .tests
            .iter()
            .find(|test| test.smaller == "none" && test.larger == larger)
            .unwrap()
            .outcome
    };
    assert_eq!(test("forth").as_ref().unwrap().df, 1);
    assert_is!(test("larger"), Err(Reason::Model(ModelReason::ScoreOfLargerModel)));
}

#[test]
fn dropout_is_scored_on_monotone_data() {
    let table = draw(["v1", "v2"], 500, 2, |random| {
        let first = random.normal();
        let (first, noise) = (random.hide(first, -2.0), random.normal());
        [first, random.hide(first + noise, first - 1.0)]
    });
    let (informed, blind) =
        ("dag { v1 -> v2; v1 -> R_v2; R_v1 -> R_v2 }", "dag { v1 -> v2; R_v1 -> R_v2 }");
    let comparison = compare(
        &study_of(&table, informed, "v2", &[Method::Em]),
        &[("blind", blind), ("informed", informed)],
    );
    assert_eq!(comparison.models[0].name, "informed");
    assert_eq!(comparison.tests[0].outcome.as_ref().unwrap().df, 1);
}

/// Whether the search's first graph is the true one, or ties with it.
pub fn finds_scenario_2(kind: Kind, rows: usize, seed: u64) -> bool {
    let study = study_of(
        &kind.sample(rows, seed),
        "dag { x1 -> x2 -> x3; R_x1; R_x2; R_x3 }",
        "x3",
        &[Method::Dr],
    );
    let search = study::search(
        &study,
        &SearchOptions { top: 1, ..SearchOptions::default() },
        &Job::default(),
    )
    .unwrap();
    assert_eq!(search.starts.is_none(), kind == Kind::Binary);
    let truth = compare(&study, &[("truth", SCENARIO_2)]);
    search.comparison.models[0]
        .fit
        .as_ref()
        .unwrap()
        .ties_with(truth.models[0].fit.as_ref().unwrap())
}

#[test]
fn both_searches_find_the_true_mechanism() {
    assert!(finds_scenario_2(Kind::Binary, 20_000, 1));
    assert!(finds_scenario_2(Kind::Continuous, 2_500, 1));
}

#[test]
fn search_honours_required_and_forbidden_edges() {
    let study = study_of(&Kind::Binary.sample(5000, 3), SCENARIO_2, "x3", &[Method::Dr]);
    let search = |require: &[&str], forbid: &[&str]| {
        let owned = |edges: &[&str]| edges.iter().map(|edge| edge.to_string()).collect();
        study::search(
            &study,
            &SearchOptions { require: owned(require), forbid: owned(forbid), top: 8 },
            &Job::default(),
        )
    };
    let found = search(&["R_x1 -> R_x2"], &["x1 -> R_x3"]).unwrap().comparison;
    assert_eq!(found.models.len(), 8);
    for model in &found.models {
        let has = |edge: &str| model.graph.has_edge(model.graph.parse_edge(edge).unwrap());
        assert!(
            has("R_x1 -> R_x2")
                && !has("x1 -> R_x3")
                && has("x1 -> x2")
                && model.full_law.verdict.is_identified()
        );
    }
    let (range, first) =
        (found.range.unwrap(), found.models[0].answers.best.as_ref().unwrap().estimate);
    assert!(range.low < range.lowest && range.lowest <= first && first <= range.highest);
    let refusal =
        |require: &[&str], forbid: &[&str]| format!("{:#}", search(require, forbid).unwrap_err());
    let refusals = [
        refusal(&["x1 -> R_x1"], &[]),
        refusal(&["x1 -> R_x2"], &["x1 -> R_x2"]),
        refusal(&[], &["x9 -> R_x2"]),
    ];
    insta::assert_snapshot!("search_refusals", refusals.join("\n"));
}

#[test]
fn a_search_of_monotone_data_finds_the_kind_of_dropout() {
    let table = draw(["base", "v1", "v2"], 4000, 1, |random| {
        let base = random.normal();
        let v1 = 0.7 * base + random.normal();
        let v2 = 0.7 * v1 + random.normal();
        let (seen, next) = (random.hide(v1, base - 1.5), random.hide(v2, v1 - 1.5));
        [base, seen, if seen.is_nan() { seen } else { next }]
    });
    let study = study_of(&table, "mar", "v2", &[Method::Dr]);
    let best = |options: SearchOptions| {
        let found = study::search(&study, &options, &Job::default()).unwrap();
        let graph = &found.comparison.models[0].graph;
        let causes = |name| graph.names(graph.drawn().parents(graph.find(name).unwrap()));
        (found.is_dropout, causes("R_v1").join(" "), causes("R_v2").join(" "))
    };
    assert_eq!(best(SearchOptions::default()), (true, "base".into(), "v1 R_v1".into()));
    let require = vec!["R_v1 -> R_v2".into(), "v1 -> R_v2".into(), "base -> R_v2".into()];
    assert_eq!(best(SearchOptions { require, ..Default::default() }).2, "base v1 R_v1");
    assert!(!best(SearchOptions { require: vec!["R_v2 -> R_v1".into()], ..Default::default() }).0);
}
