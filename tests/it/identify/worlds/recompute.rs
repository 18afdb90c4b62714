//! Checks two worlds from their JSON alone, with none of the code that made them.

use std::collections::BTreeMap;

use lacuna::graph::{Graph, Role};
use lacuna::identify::Inquiry;
use serde_json::Value;

type Row<'a> = BTreeMap<&'a str, usize>;
type Law = BTreeMap<Vec<Option<usize>>, f64>;

fn parents(node: &Value) -> impl Iterator<Item = &str> {
    node["parents"].as_array().unwrap().iter().map(|name| name.as_str().unwrap())
}

fn joint(world: &Value) -> Vec<(Row<'_>, f64)> {
    let mut rows = vec![(Row::new(), 1.0)];
    for (name, node) in world.as_object().unwrap() {
        let table: Vec<Vec<f64>> = serde_json::from_value(node["table"].clone()).unwrap();
        let levels = |name: &str| world[name]["table"][0].as_array().unwrap().len();
        assert_eq!(table.len(), parents(node).map(levels).product::<usize>());
        for chances in &table {
            assert!((chances.iter().sum::<f64>() - 1.0).abs() < 1e-14, "{chances:?}");
            assert!(chances.iter().all(|&it| it > 0.0) || chances == &[1.0, 0.0], "{chances:?}");
        }
        let mut longer = Vec::new();
        for (row, mass) in rows {
            let setting = parents(node).fold(0, |sum, parent| sum * levels(parent) + row[parent]);
            for (level, chance) in table[setting].iter().enumerate().filter(|it| *it.1 > 0.0) {
                let mut row = row.clone();
                row.insert(name, level);
                longer.push((row, mass * chance));
            }
        }
        rows = longer;
    }
    rows
}

fn law(rows: &[(Row, f64)], key: impl Fn(&Row) -> Option<Vec<Option<usize>>>) -> Law {
    let mut law = Law::new();
    for (row, mass) in rows {
        key(row).into_iter().for_each(|key| *law.entry(key).or_default() += mass);
    }
    let total: f64 = law.values().sum();
    law.into_iter().map(|(key, mass)| (key, mass / total)).collect()
}

fn distance([a, b]: [Law; 2]) -> f64 {
    assert!(a.keys().eq(b.keys()));
    a.values().zip(b.values()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// Every arrow is drawn, or leaves a new latent behind a bidirected edge, or orders the visits.
fn assert_obeys(world: &Value, graph: &Graph, visits: &[String]) {
    let nodes = world.as_object().unwrap();
    let is_drawn = |text: String| graph.parse_edge(&text).is_ok_and(|edge| graph.has_edge(edge));
    let visit = |name: &str| visits.iter().position(|visit| format!("R_{visit}") == name);
    for (name, node) in nodes {
        if graph.find(name).is_none() {
            let children = nodes.iter().filter(|(_, it)| parents(it).any(|it| it == name));
            let children = Vec::from_iter(children.map(|(name, _)| name));
            assert_eq!((parents(node).count(), children.len()), (0, 2));
            assert!(is_drawn(format!("{} <-> {}", children[0], children[1])), "{name}");
        }
        for parent in parents(node).filter(|parent| graph.find(parent).is_some()) {
            let is_order = visit(parent).zip(visit(name)).is_some_and(|(a, b)| a < b);
            assert!(is_order || is_drawn(format!("{parent} -> {name}")), "{parent} -> {name}");
        }
    }
}

/// Asserts that the worlds under `key` obey the graph and have one observed law, and returns the largest
/// difference between them in what `key` is about.
pub fn gap(json: &Value, key: &str, Inquiry { graph, query, monotone }: Inquiry) -> f64 {
    let (worlds, visits) = (json[key]["worlds"].as_array().unwrap(), monotone.unwrap_or_default());
    assert_eq!(worlds.len(), 2);
    worlds.iter().for_each(|world| assert_obeys(world, graph, visits));
    let both = [0, 1].map(|world| joint(&worlds[world]));
    let apart = |key: &dyn Fn(&Row) -> Option<Vec<Option<usize>>>| {
        distance(both.each_ref().map(|rows| law(rows, key)))
    };
    let named = |wanted: fn(Role) -> bool| {
        graph.names(graph.ids().filter(|&id| wanted(graph.role(id))).collect())
    };
    let (variables, measured) = (named(Role::is_variable), named(|role| role != Role::Latent));
    let values = |row: &Row, names: &[String]| {
        Vec::from_iter(names.iter().map(|name| row.get(&name[..]).copied()))
    };
    let is_seen = |row: &Row, name: &str| row.get(&format!("R_{name}")[..]) != Some(&0);
    let observed = |row: &Row| {
        let shown = measured.iter().zip(values(row, &measured));
        Some(shown.map(|(name, value)| value.filter(|_| is_seen(row, name))).collect())
    };
    assert!(apart(&observed) < 1e-12, "{json}");
    for (row, _) in both.iter().flatten() {
        let has = |name: &String| row.contains_key(&name[..]);
        let kept = visits.iter().filter(|&visit| has(visit) || has(&format!("R_{visit}")));
        assert!(kept.map(|visit| !is_seen(row, visit)).is_sorted(), "someone returns: {json}");
    }
    match (key, query) {
        ("estimand", Some(query)) => apart(&|row| {
            let holds = |name: &String| match row.get(&name[..]) {
                Some(&level) if query.outcome.contains(name) => level > 0,
                level => level.is_none_or(|&level| level == 1),
            };
            query.given.iter().chain(&query.within).all(holds).then(|| values(row, &query.outcome))
        }),
        ("target_law", _) => apart(&|row| Some(values(row, &variables))),
        _ => apart(&|row| Some(values(row, &measured))),
    }
}
