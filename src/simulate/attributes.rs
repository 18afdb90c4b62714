//! What a graph's attributes, and failing those a table's columns, ask of the simulation.

use anyhow::{Context, Result, bail, ensure};

use super::equation::{LevelCoding, rounded};
use crate::data::Column;
use crate::fit::{Input, Masses};
use crate::graph::{Attributes, Edge, EdgeKind, Graph, NodeId, is_slip};
use crate::text;

const NODE_KEYS: [&str; 8] =
    ["binary", "levels", "share", "shares", "intercept", "mean", "sd", "missing"];
const EDGE_KEYS: [&str; 3] = ["beta", "squared", "dropout"];
const MOST_LEVELS: usize = 1000;
/// The part of a column's spread that is left to noise when its variable has causes.
const UNEXPLAINED: f64 = 0.7;

/// Where a node lies: by its intercept, or by a target from which the intercept is solved.
pub(super) enum Placement<T> {
    Intercept(f64),
    Target(T),
}

pub(super) enum NodeSpec {
    /// The target is the mean.
    Numeric { location: Placement<f64>, sd: f64 },
    /// The target is each level's share.
    Discrete { levels: LevelCoding, location: Placement<Vec<f64>> },
}

impl NodeSpec {
    pub(crate) const STANDARD_NORMAL: Self =
        Self::Numeric { location: Placement::Intercept(0.0), sd: 1.0 };

    pub(crate) fn of(graph: &Graph, node: NodeId, column: Option<&Column>) -> Result<Self> {
        let stated = Stated { attributes: &graph.node(node).attributes, owner: graph.name(node) };
        let is_discrete = ["binary", "levels", "share", "shares"].iter().any(|key| stated.has(key));
        if graph.role(node).is_indicator() {
            stated.allow(&NODE_KEYS, &["intercept", "missing"], "an indicator")?;
            // With many indicators the default falls, so that about 40% of rows stay complete.
            let usual = (1.0 - 0.4_f64.powf(1.0 / graph.indicators().len() as f64)).min(0.25);
            let missing = stated.share("missing")?.unwrap_or(usual);
            let location = stated.location(&["missing"], vec![missing, 1.0 - missing])?;
            return Ok(Self::Discrete { levels: LevelCoding::binary(), location });
        }
        ensure!(
            !stated.has("missing"),
            "missing belongs on an indicator, as in R_{} [missing=0.3]",
            stated.owner
        );
        if is_discrete {
            return stated.discrete();
        }
        stated.allow(&NODE_KEYS, &["intercept", "mean", "sd"], "a numeric variable")?;
        let is_silent = !NODE_KEYS.iter().any(|key| stated.has(key));
        if let Some(column) = column.filter(|column| is_silent && column.flaw().is_none()) {
            return Ok(Self::like(column, !graph.drawn().parents(node).is_empty()));
        }
        let sd = stated.number("sd")?.unwrap_or(1.0);
        ensure!(sd > 0.0, "the sd of {} must be above 0", stated.owner);
        let location = match stated.number("mean")? {
            Some(mean) => stated.location(&["mean"], mean)?,
            None => Placement::Intercept(stated.number("intercept")?.unwrap_or(0.0)),
        };
        Ok(Self::Numeric { location, sd })
    }

    fn like(column: &Column, has_causes: bool) -> Self {
        let input = Input::new(column.clone(), &Masses::default());
        if let Some(levels) = input.categories() {
            let mut shares = vec![0.0; levels.labels.len()];
            let seen = (column.rows() - column.missing()) as f64;
            for &code in levels.codes.iter() {
                shares.get_mut(usize::from(code)).into_iter().for_each(|sum| *sum += 1.0 / seen);
            }
            let levels = LevelCoding::new(levels.labels.to_vec());
            return Self::Discrete { levels, location: Placement::Target(shares) };
        }
        let (mean, sd) = input.mean_and_deviation();
        let sd = rounded(if has_causes { sd * UNEXPLAINED } else { sd });
        Self::Numeric { location: Placement::Target(mean), sd }
    }
}

/// An edge's own numbers. With no `beta` it gets a default one.
#[derive(Clone, Copy, Default)]
pub(super) struct Strength {
    pub beta: Option<f64>,
    pub squared: f64,
    pub is_dropout: bool,
}

impl Strength {
    pub(crate) fn of(graph: &Graph, edge: Edge) -> Result<Self> {
        let Some(attributes) = graph.edge_attributes(edge) else { return Ok(Self::default()) };
        let stated = Stated { attributes, owner: &graph.edge_label(edge) };
        match edge.kind {
            EdgeKind::Bidirected => stated.allow(&EDGE_KEYS, &["beta"], "a bidirected edge"),
            _ if graph.role(edge.from).is_indicator() && graph.role(edge.to).is_indicator() => {
                stated.allow(&EDGE_KEYS, &["beta", "dropout"], "an edge between indicators")
            }
            _ => stated.allow(&EDGE_KEYS, &["beta", "squared"], "an edge from a variable"),
        }?;
        let is_dropout = stated.flag("dropout")?;
        Ok(Self {
            beta: if is_dropout { Some(0.0) } else { graph.beta(edge) },
            squared: stated.number("squared")?.unwrap_or(0.0),
            is_dropout,
        })
    }
}

struct Stated<'a> {
    attributes: &'a Attributes,
    owner: &'a str,
}

impl Stated<'_> {
    fn has(&self, key: &str) -> bool {
        self.attributes.has(key)
    }

    /// Other programs' attributes pass, but one of ours that is misplaced or misspelt would
    /// silently give other data than were asked for.
    fn allow(&self, ours: &[&str], allowed: &[&str], what: &str) -> Result<()> {
        for (key, _) in self.attributes.iter().filter(|(key, _)| !allowed.contains(key)) {
            let owner = self.owner;
            ensure!(
                !ours.contains(&key),
                "{owner} cannot have {key}: {what} takes {}",
                text::list(allowed)
            );
            if let Some(near) = ours.iter().find(|known| is_slip(known, key)) {
                bail!("{owner} has the attribute {key}; did you mean {near}?");
            }
        }
        Ok(())
    }

    fn flag(&self, key: &str) -> Result<bool> {
        match self.attributes.value(key) {
            None => Ok(self.has(key)),
            Some("1" | "true" | "yes") => Ok(true),
            Some(other) => bail!("{key} on {} takes no value, not \"{other}\"", self.owner),
        }
    }

    fn list(&self, key: &str) -> Option<Vec<&str>> {
        let value = self.attributes.value(key).unwrap_or_default();
        self.has(key).then(|| value.split(',').map(str::trim).collect())
    }

    fn parse(&self, key: &str, value: &str) -> Result<f64> {
        let number = value.trim().parse().ok().filter(|x: &f64| x.is_finite());
        number.with_context(|| format!("{key} on {} must be a number, not \"{value}\"", self.owner))
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let value = self.attributes.value(key).unwrap_or_default();
        self.has(key).then(|| self.parse(key, value)).transpose()
    }

    fn share(&self, key: &str) -> Result<Option<f64>> {
        let share = self.number(key)?;
        ensure!(
            share.is_none_or(|share| share > 0.0 && share < 1.0),
            "{key} on {} must be between 0 and 1, such as 0.3",
            self.owner
        );
        Ok(share)
    }

    /// The intercept if there is one, else `target`, which any of `keys` may have stated.
    fn location<T>(&self, keys: &[&str], target: T) -> Result<Placement<T>> {
        let rivals: Vec<&str> =
            ["intercept"].iter().chain(keys).copied().filter(|key| self.has(key)).collect();
        ensure!(rivals.len() < 2, "{} can have only one of {}", self.owner, text::list(rivals));
        Ok(self.number("intercept")?.map_or(Placement::Target(target), Placement::Intercept))
    }

    fn discrete(&self) -> Result<NodeSpec> {
        let owner = self.owner;
        let is_binary = self.flag("binary")?;
        let levels = self.list("levels").map_or_else(LevelCoding::binary, |labels| {
            LevelCoding::new(labels.into_iter().map(str::to_owned).collect())
        });
        let (labels, count) = (&levels.labels, levels.labels.len());
        let is_sound = |j: usize| {
            !matches!(&*labels[j], "" | "NA")
                && !labels[..j].contains(&labels[j])
                && !levels.values[..j].contains(&levels.values[j])
        };
        ensure!(
            (2..=MOST_LEVELS).contains(&count) && (0..count).all(is_sound),
            "the levels of {owner} must be 2 to {MOST_LEVELS} different names other than NA, as in levels=\"no,yes\""
        );
        if count == 2 || is_binary {
            ensure!(count == 2, "{owner} is binary but has {count} levels");
            let allowed = ["binary", "levels", "share", "shares", "intercept"];
            self.allow(&NODE_KEYS, &allowed, "a binary variable")?;
        } else {
            self.allow(&NODE_KEYS, &["levels", "shares"], "a variable with several levels")?;
        }
        let shares = match (self.share("share")?, self.list("shares")) {
            (Some(share), _) => vec![1.0 - share, share],
            (None, Some(shares)) => {
                shares.iter().map(|share| self.parse("shares", share)).collect::<Result<_>>()?
            }
            (None, None) => vec![1.0 / count as f64; count],
        };
        ensure!(
            shares.len() == count
                && shares.iter().all(|&share| share > 0.0)
                && (shares.iter().sum::<f64>() - 1.0).abs() < 0.011,
            "the shares of {owner} must be {count} positive numbers that add up to 1"
        );
        Ok(NodeSpec::Discrete { levels, location: self.location(&["share", "shares"], shares)? })
    }
}
