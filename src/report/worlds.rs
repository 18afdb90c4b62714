//! Two worlds: what they share, what they hide, and their two answers.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Block, Cell, Medium, TableOf, Tone};
use crate::identify::{Disputed, Kind, Level, Worlds};
use crate::text;

pub(crate) const NAMES: [&str; 2] = ["World A", "World B"];
pub(crate) const TOO_LARGE: &str =
    "The two worlds behind this verdict have too many nodes to compute.";
/// Further hidden shares only repeat the point.
const MOST_HIDDEN: usize = 4;
const MOST_IDLE_NAMED: usize = 12;

/// One number in each world.
pub(crate) struct Line {
    pub label: String,
    pub values: [f64; 2],
    /// The greatest that it could be: 1 for a share, and the top level for a mean.
    pub most: f64,
}

impl Line {
    fn of_shares(label: String, values: [f64; 2]) -> Self {
        Self { label, values, most: 1.0 }
    }

    /// With the digits that it takes to tell the two apart, unless they are the same.
    pub(crate) fn figures(&self) -> [String; 2] {
        let gap = (self.values[1] - self.values[0]).abs();
        let decimals = if gap < 1e-9 { 3 } else { (1.0 - gap.log10()).max(3.0) as usize };
        self.values.map(|value| match self.most > 1.0 {
            true => text::fixed(value, decimals),
            false => text::fixed(100.0 * value, decimals - 2) + "%",
        })
    }
}

impl Disputed {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Question => "the answer",
            Self::TargetLaw => "the target law",
            Self::FullLaw => "the full law",
        }
    }

    fn key(self) -> &'static str {
        match self {
            Self::Question => "estimand",
            Self::TargetLaw => "target_law",
            Self::FullLaw => "full_law",
        }
    }
}

pub(crate) fn claim(worlds: &Worlds) -> String {
    format!(
        "These two made-up populations obey the graph and give exactly the same data, yet differ in {}. \
         No sample can tell them apart.",
        worlds.disputed.words()
    )
}

/// Each variable of a setting, by name, with what is so of it: "missing", or "= 1".
fn states<'a>(worlds: &'a Worlds, setting: &[(usize, Level)]) -> Vec<(&'a str, String)> {
    let has_value = |name: &String| setting.iter().any(|&(it, _)| worlds.nodes[it].name == *name);
    let states = setting.iter().filter_map(|&(place, level)| {
        let node = &worlds.nodes[place];
        let variable = node.stands_for.as_ref().filter(|_| node.kind != Kind::Latent);
        match (variable, level) {
            (Some(name), Level::Is(0)) => Some((name, "missing".to_owned())),
            (Some(name), _) => (!has_value(name)).then(|| (name, "recorded".to_owned())),
            (None, Level::Is(level)) => Some((&node.name, format!("= {level}"))),
            (None, Level::AboveLowest) => Some((&node.name, "> 0".to_owned())),
        }
    });
    states.map(|(name, state)| (name.as_str(), state)).sorted().collect()
}

/// "a missing, b = 1".
fn rows(worlds: &Worlds, setting: &[(usize, Level)]) -> String {
    states(worlds, setting).iter().map(|(name, state)| format!("{name} {state}")).join(", ")
}

/// "`what`, where it is missing and b = 1", where "it" is the node `own`.
fn among(worlds: &Worlds, what: String, own: &[usize], setting: &[(usize, Level)]) -> String {
    let is_own = |name: &str| matches!(own, &[only] if worlds.nodes[only].name == name);
    let states = states(worlds, setting).into_iter().sorted_by_key(|(name, _)| !is_own(name));
    let clauses = states.map(|(name, state)| {
        let verb = if state.starts_with(['=', '>']) { "" } else { "is " };
        format!("{} {verb}{state}", if is_own(name) { "it" } else { name })
    });
    if setting.is_empty() { what } else { format!("{what}, where {}", text::list(clauses)) }
}

pub(crate) fn seen(worlds: &Worlds) -> Vec<Line> {
    worlds.seen.iter().map(|it| Line::of_shares(rows(worlds, &it.rows), it.shares)).collect()
}

pub(crate) fn hidden(worlds: &Worlds) -> Vec<Line> {
    let lines = worlds.hidden.iter().take(MOST_HIDDEN).map(|it| {
        let what = rows(worlds, &[(it.variable, Level::Is(it.level))]);
        Line::of_shares(among(worlds, what, &[it.variable], &it.among.rows), it.among.shares)
    });
    lines.collect()
}

pub(crate) fn answer(worlds: &Worlds) -> Line {
    let (what, most) = match worlds.of[..] {
        [only] if worlds.nodes[only].levels > 2 => {
            (format!("mean of {}", worlds.nodes[only].name), worlds.nodes[only].levels - 1)
        }
        _ => {
            let ones = worlds.of.iter().map(|&it| (it, Level::Is(1))).collect_vec();
            (format!("share with {}", rows(worlds, &ones)), 1)
        }
    };
    Line {
        label: among(worlds, what, &worlds.of, &worlds.among),
        values: worlds.answers,
        most: most as f64,
    }
}

/// Every chance in the two worlds' tables, but for the first of two levels.
pub(crate) fn chances(worlds: &Worlds) -> Vec<Line> {
    let mut lines = Vec::new();
    for (place, node) in worlds.nodes.iter().enumerate() {
        for (row, parents) in worlds.settings_of(node).iter().enumerate() {
            for level in usize::from(node.levels == 2)..node.levels {
                let what = rows(worlds, &[(place, Level::Is(level))]);
                let values = node.tables.each_ref().map(|table| table[row][level]);
                lines.push(Line::of_shares(among(worlds, what, &[], parents), values));
            }
        }
    }
    lines
}

/// The edges that act, and those that were deleted.
pub(crate) fn edges<M: Medium>(Worlds { active, idle, .. }: &Worlds, out: &mut M) {
    out.listing("Edges that act", active);
    let mut named = idle.iter().take(MOST_IDLE_NAMED).cloned().collect_vec();
    named.extend((idle.len() > named.len()).then(|| format!("{} more", idle.len() - named.len())));
    if !named.is_empty() {
        out.listing("Edges left idle", &named);
    }
}

/// The levels, and whatever else the graph does not show.
pub(crate) fn setup(worlds: &Worlds) -> String {
    let nodes = &worlds.nodes;
    let larger = nodes.iter().filter(|node| node.levels > 2);
    let larger = larger.map(|node| format!("{} has {}", node.name, node.levels)).collect_vec();
    let mut sentences = vec![match larger.is_empty() {
        true => "Each variable is 0 or 1.".to_owned(),
        false => format!("Levels count from 0: {}, and any other node two.", larger.join(", ")),
    }];
    for node in nodes.iter().filter(|node| node.kind == Kind::Latent) {
        let edge = node.stands_for.as_ref();
        sentences.extend(edge.map(|edge| format!("{} is the cause behind {edge}.", node.name)));
    }
    if nodes.iter().any(|node| matches!(node.kind, Kind::Indicator { follows: true, .. })) {
        sentences.push("Whoever misses a visit misses the later ones.".to_owned());
    }
    if worlds.has_returns {
        sentences.push("Unlike in the data, some people return after a missed visit.".to_owned());
    }
    sentences.join(" ")
}

/// Nothing where the worlds are as general as the graph.
pub(crate) fn caveat(worlds: &Worlds) -> Option<String> {
    let has_more_levels = worlds.nodes.iter().any(|it| it.levels > 2 && it.kind != Kind::Latent);
    let knowledge = [
        (!worlds.idle.is_empty()).then_some("an idle edge does act"),
        has_more_levels.then_some("a variable has fewer levels"),
    ];
    let knowledge = knowledge.into_iter().flatten().join(", or that ");
    (!knowledge.is_empty()).then(|| {
        format!(
            "An edge allows an effect and does not promise one. To know that {knowledge} is a further \
             assumption, and may rule these worlds out."
        )
    })
}

pub(crate) fn write<M: Medium>(worlds: &Worlds, out: &mut M) {
    let label = format!("Two worlds for {}", worlds.disputed.words());
    out.add(Block::Labelled(Tone::Plain, label, claim(worlds)));
    out.paragraph(setup(worlds));
    edges(worlds, out);
    caveat(worlds).into_iter().for_each(|caveat| out.aside(caveat));
    let parts =
        [("Answer", vec![answer(worlds)]), ("Hidden", hidden(worlds)), ("Seen", seen(worlds))];
    let lines = parts.iter().flat_map(|(part, lines)| lines.iter().map(move |line| (*part, line)));
    let table = TableOf::new("worlds", "The two worlds side by side", lines)
        .legend("What is seen is the same in both.")
        .groups("Part", |(part, _)| part);
    out.table(with_values(table, |(_, line)| line));
    let chances = chances(worlds);
    let table = TableOf::new("world-chances", "The chances that make each world", &chances);
    out.table(with_values(table, |line| line));
}

fn with_values<'a, T: Copy>(table: TableOf<T>, line: impl Fn(T) -> &'a Line) -> TableOf<T> {
    let value = |row, world: usize| {
        let gap = (line(row).values[1] - line(row).values[0]).abs();
        Cell::decimals(line(row).values[world], if (1e-9..1e-3).contains(&gap) { 7 } else { 4 })
    };
    table
        .column("Quantity", |row| line(row).label.clone())
        .column(NAMES[0], |row| value(row, 0))
        .column(NAMES[1], |row| value(row, 1))
}

/// What follows the verdicts. Worlds that differ in the answer differ in the laws too, so only the first
/// are written.
pub(crate) fn text(all: &[(Disputed, Option<Worlds>)]) -> String {
    let mut out = Plain::default();
    match all.iter().find_map(|(_, worlds)| worlds.as_ref()) {
        Some(worlds) => write(worlds, &mut out),
        None if all.is_empty() => {
            out.labelled("Two worlds", "There are none to show: no verdict is \"not identified\".")
        }
        None => out.labelled("Two worlds", TOO_LARGE),
    }
    out.finish()
}

/// Adds `worlds` and `worlds_differ` under each verdict that is disputed, and those of the first at the top.
pub(crate) fn add_json(verdicts: &mut Value, all: &[(Disputed, Option<Worlds>)]) {
    let add = |object: &mut Value, worlds: Option<&Worlds>| {
        object["worlds"] = json!(worlds.map(|it| [0, 1].map(|world| tables_json(it, world))));
        object["worlds_differ"] = json!(worlds.map(difference_json));
    };
    all.iter().for_each(|(it, worlds)| add(&mut verdicts[it.key()], worlds.as_ref()));
    add(verdicts, all.iter().find_map(|(_, worlds)| worlds.as_ref()));
}

fn tables_json(worlds: &Worlds, world: usize) -> Map<String, Value> {
    let each = worlds.nodes.iter().map(|node| {
        let parents = node.parents.iter().map(|&parent| &worlds.nodes[parent].name).collect_vec();
        (node.name.clone(), json!({"parents": parents, "table": node.tables[world]}))
    });
    each.collect()
}

fn difference_json(worlds: &Worlds) -> Value {
    let latents = worlds.nodes.iter().filter(|node| node.kind == Kind::Latent);
    let added =
        latents.filter_map(|node| Some((node.name.clone(), json!(node.stands_for.as_ref()?))));
    json!({
        "in": worlds.disputed.key(),
        "quantity": answer(worlds).label,
        "values": worlds.answers,
        "edges": worlds.active,
        "deleted_edges": worlds.idle,
        "added_latents": added.collect::<Map<_, _>>(),
    })
}
