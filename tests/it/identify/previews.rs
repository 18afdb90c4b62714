//! What a preview says of a toggle, against the numbers before and after it.

use itertools::Itertools;
use lacuna::graph::Graph;
use lacuna::identify::{LatentEffect, Preview};
use lacuna::job::Job;
use lacuna::study::{self, Pinned};

use crate::it::graph::graph;
use crate::it::graph::random::all_cells;

/// The log-likelihood and the odds ratios of the bronchitis sample under a graph.
fn numbers(graph: &Graph) -> (f64, Vec<f64>) {
    let study = study::sample("bronchitis").unwrap().with_graph(graph.clone());
    let pinned = [Pinned { name: "A".into(), graph: graph.clone() }];
    let compared = study::compare(&study, &pinned, &Job::default()).unwrap();
    let ratios = study::analyse(&study, &Job::default()).unwrap().odds_ratios;
    let ratios = ratios.iter().filter_map(|it| it.odds_ratio).sorted_by(f64::total_cmp);
    (compared.models[0].fit.as_ref().unwrap().log_likelihood, ratios.collect())
}

#[test]
fn a_toggle_is_said_to_make_no_difference_only_if_it_makes_none() {
    let before = graph(
        "smoking -> tar -> bronchitis; U [latent]; U -> {R_smoking R_tar}; R_tar <-> R_bronchitis",
    );
    let (preview, (likelihood, ratios)) = (Preview::new(&before), numbers(&before));
    let mut moved = Vec::new();
    let claims = all_cells(&before).into_iter().unique().filter(|edge| edge.from != edge.to);
    let claims = claims.filter_map(|edge| Some((edge, preview.latent_effect(&before, edge)?)));
    let claims =
        claims.filter(|(_, effect)| !matches!(effect, LatentEffect::Loses(_))).collect_vec();
    for (edge, effect) in &claims {
        let mut after = before.clone();
        after.toggle(*edge).unwrap();
        let (new_likelihood, new_ratios) = numbers(&after);
        assert_eq!(new_ratios.len(), ratios.len());
        assert!(ratios.iter().zip(&new_ratios).all(|(a, b)| (a / b - 1.0).abs() < 1e-8));
        if (new_likelihood - likelihood).abs() > 1e-6 {
            assert!(!effect.sentence(&before, *edge).contains("no difference"));
            moved.push(before.edge_label(*edge));
        }
    }
    assert!(moved.contains(&"R_smoking <-> R_bronchitis".to_owned()), "{moved:?}");
    assert!(claims.iter().any(|(_, effect)| matches!(effect, LatentEffect::Implies(_))));
}
