use lacuna::graph::{EdgeKind, Graph, Preset, Reading, Toggled};
use lacuna::notice::Refusal;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::random::{Shape, all_cells, leads_to};
use super::{edge_labels, graph};

const VARIABLES: [(&str, bool); 3] = [("a", true), ("z", false), ("b", true)];

fn preset(preset: Preset) -> Graph {
    Graph::preset(preset, &VARIABLES).unwrap()
}

#[test]
fn presets_draw_what_they_promise() {
    for (name, edges) in [
        ("mcar", "R_a [reading=recorded]; R_b"),
        ("mar", "R_a [reading=recorded]; {z b} -> R_a; {z a} -> R_b"),
        ("block-parallel", "{z b} -> R_a; {z a} -> R_b"),
        ("icin", "model=icin; R_a; R_b"),
        ("dropout", "R_a [reading=recorded]; z -> R_a; {z a R_a} -> R_b"),
    ] {
        assert_eq!(
            preset(name.parse().unwrap()),
            graph(&format!("arrows=preset; a -> {{z b}}; z -> b; {edges}"))
        );
    }
    insta::assert_snapshot!("nmar".parse::<Preset>().unwrap_err());
}

#[test]
fn icin_saves_and_refuses_edges_at_indicators() {
    let mut icin = preset(Preset::Icin);
    assert!(graph(&icin.to_text()).is_icin());
    assert_ne!(icin, Graph::preset(Preset::Mcar, &VARIABLES).unwrap());
    let refusal = icin.toggle(icin.parse_edge("z -> R_a").unwrap()).unwrap_err();
    assert_eq!(refusal, Refusal::IndicatorUnderIcin { edge: "z -> R_a".into() });
    assert_eq!(icin.set_reading(Reading::Recorded), Err(Refusal::IcinAsRecorded));
    assert_eq!(icin.toggle(icin.parse_edge("a -> b").unwrap()), Ok(Toggled::Removed));
}

#[test]
fn a_preset_makes_way_for_columns_named_like_its_nodes() {
    let columns = [("x", true), ("R_x", true), ("U1", false)];
    let g = Graph::preset(Preset::Mar, &columns).unwrap();
    assert_eq!(g.names(g.indicators() | g.latents()), ["R_x_", "R_R_x"]);
    assert_eq!(graph(&g.to_text()), g);
}

#[test]
fn a_toggle_is_refused_exactly_when_illegal_and_otherwise_undoes_itself() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let shape = Shape { partial: 2, observed: 1, latents: 2, directed: 0.3, bidirected: 0.1 };
    for _ in 0..60 {
        let before = shape.draw(&mut rng);
        for edge in all_cells(&before) {
            let reaches = |start, end| leads_to(&before, start, &|node| node == end);
            let indicator_causes_variable =
                before.indicators().iter().any(|r| reaches(r, edge.from))
                    && before.variables().iter().any(|variable| reaches(edge.to, variable));
            let illegal = edge.from == edge.to
                || (edge.kind == EdgeKind::Directed
                    && (reaches(edge.to, edge.from) || indicator_causes_variable));
            let mut after = before.clone();
            assert_eq!(after.toggle(edge).is_err(), illegal, "{edge:?} in {before}");
            assert_eq!(!before.legal_ends(edge.from, edge.kind).contains(edge.to), illegal);
            assert_eq!(after == before, illegal);
            let _ = after.toggle(edge);
            assert_eq!(after, before);
        }
    }
}

#[test]
fn nodes_come_and_go_in_a_stable_order() {
    let mut g = graph("U [latent]; a -> b -> R_c; c; U -> a [beta=2]");
    let names = |g: &Graph| g.names(g.drawn().nodes());
    g.add_indicator(g.find("a").unwrap()).unwrap();
    g.add_variable("R_a", false).unwrap();
    assert_eq!(names(&g), ["a", "b", "c", "R_a", "R_a_", "R_c", "U"]);
    assert_eq!(g.add_latent("b"), Err(Refusal::NameTaken { name: "b".into() }));
    assert_is!(g.add_indicator(g.find("U").unwrap()), Err(Refusal::NotMeasured { .. }));
    g.remove_node(g.find("c").unwrap());
    g.remove_node(g.find("R_a_").unwrap());
    assert_eq!(names(&g), ["a", "b", "R_a", "U"]);
    assert!(g.partial().is_empty());
    assert_eq!(edge_labels(&g), ["a -> b", "U -> a"]);
    assert_eq!(g.beta(g.parse_edge("U -> a").unwrap()), Some(2.0));
}

#[test]
fn renaming_takes_the_indicator_along_and_merges_variables() {
    let mut g = graph("a -> b -> c; a -> R_b; d -> R_d; e");
    g.rename(g.find("b").unwrap(), "y").unwrap();
    g.rename(g.find("d").unwrap(), "y").unwrap();
    assert_eq!(g, graph("a -> y -> c; e; {a y} -> R_y"));
    let before = g.clone();
    let merged = g.rename(g.find("c").unwrap(), "a");
    assert_is!(merged, Err(Refusal::Cycle { cycle, .. }) if cycle == "a -> y -> a");
    assert_eq!(g, before);
}

#[test]
fn an_edge_takes_its_attributes_when_it_goes() {
    let mut g = graph("a -> b [beta=2]; a <-> b [beta=3]");
    let edge = g.parse_edge("a -> b").unwrap();
    assert_eq!([g.toggle(edge), g.toggle(edge)], [Ok(Toggled::Removed), Ok(Toggled::Added)]);
    assert_eq!(g, graph("a -> b; b <-> a [beta=3]"));
}
