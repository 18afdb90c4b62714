use std::collections::BTreeSet;

use itertools::Itertools;
use lacuna::graph::{Edge, EdgeKind, Graph, NodeSet, Preset};
use lacuna::layout::{Folding, Layout, cut_apart, unjoined};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unicode_width::UnicodeWidthStr;

use super::{TEN, random_graph};
use crate::it::graph::graph;
use crate::it::graph::random::all_cells;

fn laid_out(graph: &Graph) -> Layout {
    Layout::of(graph, Folding::IfLarge(NodeSet::EMPTY))
}

fn cohort(preset: Preset) -> Graph {
    let columns: Vec<(String, bool)> = (0..18).map(|n| (format!("v{n}"), n % 3 > 0)).collect();
    Graph::preset(preset, &columns).unwrap()
}

/// The edges that a reader takes from the lines, by the rule that the key gives.
fn read(graph: &Graph, layout: &Layout) -> BTreeSet<Edge> {
    let mut edges = BTreeSet::new();
    for link in layout.links(graph) {
        let [from, to] = link.ends().map(|end| layout.spots[end]);
        let kind = if link.is_bidirected { EdgeKind::Bidirected } else { EdgeKind::Directed };
        let pairs = from.members.iter().cartesian_product(to.members.iter());
        let meant = pairs.filter(|&(a, b)| !from.is_box() || graph.indicator_of(a) != Some(b));
        edges.extend(meant.map(|(a, b)| Edge::new(a, b, kind)));
    }
    edges
}

#[test]
fn boxes_tell_the_truth_and_stay_put_through_any_toggles() {
    for (seed, preset) in (0..).zip(Preset::ALL.into_iter().cycle().take(15)) {
        let (mut rng, mut graph) = (ChaCha8Rng::seed_from_u64(seed), cohort(preset));
        let mut layout = laid_out(&graph);
        for _ in 0..8 {
            let edge = *all_cells(&graph).choose(&mut rng).unwrap();
            if graph.toggle(edge).is_err() {
                continue;
            }
            let after = layout.following(&graph).unwrap();
            for (old, new) in layout.spots.iter().zip(&after.spots) {
                assert!(old.at == new.at && (new.members - old.members).is_empty());
            }
            layout = after;
            let members = layout.spots.iter().flat_map(|spot| spot.members.iter()).sorted();
            assert!(members.eq(graph.ids()));
            let is_noted = |edge: &Edge| {
                edge.kind == EdgeKind::Directed
                    && [edge.from, edge.to].iter().all(|&it| graph.role(it).is_variable())
            };
            assert!(unjoined(&graph).is_some());
            assert_eq!(read(&graph, &layout), graph.edges().filter(|it| !is_noted(it)).collect());
        }
    }
}

#[test]
fn a_preset_on_many_columns_is_a_few_boxes_beside_the_outcome() {
    let graph = cohort(Preset::Mar);
    let layout = Layout::of(&graph, Folding::IfLarge(NodeSet::of(graph.find("v4").unwrap())));
    assert_eq!(
        layout.whole_names(&graph),
        ["6 covariates", "11 with gaps", "11 indicators", "v4", "R_v4"]
    );
}

#[test]
fn saved_places_open_to_the_same_boxes_in_the_same_places() {
    for graph in
        (0..12).map(random_graph).chain([graph(TEN), cohort(Preset::Mar), cohort(Preset::Dropout)])
    {
        // A node that is left out of its box has like nodes on both sides of it.
        let layout = Layout::of(&graph, Folding::IfLarge(graph.find("v8").into_iter().collect()));
        let saved: Graph = layout.stamped(&graph).to_text().parse().unwrap();
        assert_eq!(saved, graph);
        let again = laid_out(&saved);
        assert_eq!(again.room, layout.room);
        for spot in &layout.spots {
            let twin = again.spots[again.spot_of(spot.leader)];
            assert_eq!(twin.members, spot.members);
            assert!((0..2).all(|axis| (twin.at[axis] - spot.at[axis]).abs() < 1e-12));
        }
        assert_eq!(again.stamped(&saved).to_text(), saved.to_text());
    }
}

#[test]
fn only_the_node_that_moved_gets_a_new_pos() {
    let graph =
        graph(r#"a [pos="-1.25,.5"]; b [pos="2,3"]; c [pos="0.1234,1"]; d [pos="x"]; a -> b -> c"#);
    let layout = laid_out(&graph);
    let beside_a = layout.spots[0].at;
    let text = layout.moved(graph.find("b").unwrap(), beside_a).stamped(&graph).to_text();
    for line in [r#"a [pos="-1.25,.5"]"#, r#"b [pos="-1.250,0.500"]"#, r#"c [pos="0.1234,1"]"#] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn names_at_one_place_do_not_cover_each_other() {
    let text: String = (0..30).map(|n| format!("variable{n} [pos=\"1,1\"];")).collect();
    let board = laid_out(&graph(&text)).board(&[12; 30], [20, 4]);
    assert!(board.labels.iter().tuple_combinations().all(|(a, b)| a.clears(*b, [1, 0])));
}

#[test]
fn cut_names_stay_distinct() {
    let visits = ["R_CHANGE.4", "R_CHANGE.5", "R_CHANGE.6", "R_CHANGE.7"];
    assert_eq!(cut_apart(&visits, 7), ["R_CH….4", "R_CH….5", "R_CH….6", "R_CH….7"]);
    assert_eq!(
        cut_apart(&["score_week12_total", "score_week22_total"], 10),
        ["scor…12_to", "scor…22_to"]
    );
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let name = |rng: &mut ChaCha8Rng| {
            (0..rng.random_range(1..7))
                .map(|_| *["visit", "_", "1", "2", "体", "é"].choose(rng).unwrap())
                .join("")
        };
        let names = (0..20).map(|_| name(&mut rng)).unique().collect_vec();
        let width = rng.random_range(3..14);
        let cuts = cut_apart(&names, width);
        assert!(
            cuts.iter().all_unique() && cuts.iter().all(|cut| cut.width() <= width),
            "{cuts:?}"
        );
        assert!(names.iter().zip(&cuts).all(|(name, cut)| name.width() > width || name == cut));
    }
}
