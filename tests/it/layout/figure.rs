//! The SVG, read back from its text.

use itertools::Itertools;
use lacuna::graph::{Graph, Preset};
use lacuna::report::export::{self, GraphFormat};
use lacuna::study::Study;

use super::{TEN, random_graph};
use crate::it::graph::graph;

fn svg(graph: &Graph) -> String {
    export::graph(&Study::default().with_graph(graph.clone()), GraphFormat::Svg)
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap()
}

fn points(element: &str) -> Vec<[f64; 2]> {
    let pairs =
        attribute(element, "d").split([' ', 'M', 'C', 'Z']).filter_map(|it| it.split_once(','));
    pairs.map(|(x, y)| [x, y].map(|it| it.parse().unwrap())).collect()
}

/// The left, top, width and height of each node. The first rectangle is the paper.
fn boxes(svg: &str) -> Vec<[f64; 4]> {
    let rectangles = svg.lines().filter(|line| line.starts_with("<rect")).skip(1);
    rectangles
        .map(|it| ["x", "y", "width", "height"].map(|name| attribute(it, name).parse().unwrap()))
        .collect()
}

#[test]
fn no_edge_passes_behind_a_node_and_each_has_its_arrowheads() {
    let visits: Vec<(String, bool)> = (0..8).map(|n| (format!("visit{n}"), n > 0)).collect();
    let dense = Graph::preset(Preset::Dropout, &visits).unwrap();
    let in_a_row = graph(
        r#"a [pos="0,0"]; b [pos="1,0"]; c [pos="2,0"]; d [pos="3,0"]; a -> {b c d}; b <-> d"#,
    );
    for graph in (0..60).map(random_graph).chain([graph(TEN), dense, in_a_row]) {
        let svg = svg(&graph);
        let boxes = boxes(&svg);
        assert_eq!(boxes.len(), graph.node_count());
        for curve in svg.lines().filter(|line| line.contains(" C ")).map(points) {
            for t in (0..=400).map(|step| f64::from(step) / 400.0) {
                let weights = [
                    (1.0 - t).powi(3),
                    3.0 * t * (1.0 - t).powi(2),
                    3.0 * t * t * (1.0 - t),
                    t.powi(3),
                ];
                let [x, y] = [0, 1]
                    .map(|axis| curve.iter().zip(weights).map(|(at, w)| w * at[axis]).sum::<f64>());
                let holds = |[left, top, wide, high]: &&[f64; 4]| {
                    (*left..left + wide).contains(&x) && (*top..top + high).contains(&y)
                };
                assert_eq!(boxes.iter().find(holds), None, "{graph}");
            }
        }
        let is_noted = lacuna::layout::unjoined(&graph).is_some();
        let heads = graph.edges().map(|edge| match graph.edge_label(edge).contains("<->") {
            true => 2,
            false => usize::from(
                !is_noted || ![edge.from, edge.to].iter().all(|&it| graph.role(it).is_variable()),
            ),
        });
        assert_eq!(svg.matches("Z\"").count(), heads.sum::<usize>(), "{graph}");
    }
}

#[test]
fn a_figure_keeps_the_order_of_the_places_that_the_graph_gives() {
    let svg = svg(&graph(r#"a [pos="5,-1"]; b [pos="-2,0.5"]; R_b [pos="1,3"]; a -> b; a -> R_b"#));
    let place = |name: &str| {
        let text = svg.lines().find(|line| line.ends_with(&format!(">{name}</text>"))).unwrap();
        ["x", "y"].map(|axis| attribute(text, axis).parse::<f64>().unwrap())
    };
    let by = |axis: usize| {
        ["a", "b", "R_b"]
            .into_iter()
            .sorted_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]))
            .join(" ")
    };
    assert_eq!([by(0), by(1)], ["b R_b a", "a b R_b"]);
}

#[test]
fn a_folded_figure_says_what_its_boxes_hold() {
    let columns: Vec<(String, bool)> = (0..30).map(|n| (format!("v{n}"), n >= 10)).collect();
    let svg = svg(&Graph::preset(Preset::Mar, &columns).unwrap());
    assert_eq!(boxes(&svg).len(), 3);
    for words in ["10 covariates: v0, v1", "R_v29.", "Every pair of variables is joined"] {
        assert!(svg.contains(words), "{svg}");
    }
}
