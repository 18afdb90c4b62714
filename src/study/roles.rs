//! What each column is for, and the columns that wait to be told.

use anyhow::Result;

use super::Study;
use crate::data::{Column, Kind};
use crate::notice::{DesignReason, Flaw, Likely, Suspicion, require};

/// What the user has said of columns, besides the design.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// Columns that no preset takes. A long file's column stands for its columns at every visit.
    pub ignored: Vec<String>,
    /// Columns in their order in time. With none, that is read off the file, the graph or the names.
    pub visits: Vec<String>,
    /// Rows are independent people, whatever the columns suggest.
    pub is_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub(crate) enum Role {
    #[display("variable")]
    Variable,
    #[display("identifier")]
    Identifier,
    #[display("ignored")]
    Ignored,
    #[display("subject")]
    Subject,
    #[display("cluster")]
    Cluster,
    #[display("strata")]
    Strata,
    #[display("weights")]
    Weights,
    #[display("counts")]
    Counts,
    #[display("chances")]
    Chances,
}

impl Study {
    /// The role that the user has given a column.
    pub(crate) fn given_role(&self, column: &Column) -> Option<Role> {
        let subject = self.data.as_ref().and_then(|data| data.reading().subject.as_ref());
        let named = [
            (self.population.cluster.as_ref(), Role::Cluster),
            (self.population.strata.as_ref(), Role::Strata),
            (self.population.weights.as_ref(), Role::Weights),
            (self.population.counts.as_ref(), Role::Counts),
            (self.options.response_probability.as_ref(), Role::Chances),
            (subject, Role::Subject),
        ];
        let own = named.into_iter().find(|(name, _)| *name == Some(&column.name));
        let is_ignored = self.roles.ignored.iter().any(|name| column.answers_to(name));
        own.map(|(_, role)| role).or(is_ignored.then_some(Role::Ignored))
    }

    pub(crate) fn role(&self, column: &Column) -> Role {
        let is_identifier = || {
            let flaw = self.table().ok().and_then(|table| table.why_left_out(&column.name));
            self.graph.find(&column.name).is_none() && flaw.is_some_and(Flaw::is_identifier)
        };
        self.given_role(column)
            .unwrap_or_else(|| if is_identifier() { Role::Identifier } else { Role::Variable })
    }

    /// Takes away whatever role a column has, but that of a long file's subjects.
    pub(crate) fn forget_role(&mut self, column: &Column) {
        let Self { population, options, .. } = self;
        let (cluster, strata) = (&mut population.cluster, &mut population.strata);
        let (weights, counts) = (&mut population.weights, &mut population.counts);
        for named in [cluster, strata, weights, counts, &mut options.response_probability] {
            named.take_if(|name| *name == column.name);
        }
        self.roles.ignored.retain(|name| !column.answers_to(name));
    }

    /// Leaves these columns out of presets, and takes them out of the graph.
    pub(super) fn ignore(&mut self, names: Vec<String>) {
        for name in names {
            let table = self.data.as_ref().map(|data| data.table());
            let columns = table.iter().flat_map(|table| table.columns());
            for column in columns.filter(|column| column.answers_to(&name)) {
                self.graph.find(&column.name).into_iter().for_each(|it| self.graph.remove_node(it));
            }
            self.roles.ignored.retain(|known| *known != name);
            self.roles.ignored.push(name);
        }
    }

    /// The columns that look like part of a design, and that nothing has settled. A column is settled by a
    /// role, by another's having the role that it looks fit for, or by being in the question.
    pub(crate) fn open_questions(&self) -> Vec<Suspicion> {
        let Some(data) = self.data.as_ref().filter(|_| !self.roles.is_independent) else {
            return Vec::new();
        };
        let (table, population) = (data.table(), &self.population);
        let is_open = |Suspicion { column: name, likely }: &&Suspicion| {
            let stated = data.reading().columns.get(name).and_then(|it| it.kind);
            let is_settled = match likely {
                Likely::Groups { .. } => population.cluster.is_some(),
                Likely::Strata => population.strata.is_some() || stated == Some(Kind::Categorical),
                Likely::Weights => population.weights.is_some() || stated == Some(Kind::Numeric),
                Likely::Counts => population.counts.is_some() || stated == Some(Kind::Numeric),
            };
            let role = table.find(name).and_then(|column| self.given_role(column));
            !is_settled && !self.asks_about(name) && role.is_none_or(|it| it == Role::Subject)
        };
        table.suspicions().iter().filter(is_open).cloned().collect()
    }

    /// Fails on a role for a column that is not there, or on one that is only half given.
    pub(crate) fn check_roles(&self) -> Result<()> {
        let data = self.require_data()?;
        let (table, reading) = (data.table(), data.reading());
        let has_subject = reading.subject.is_some();
        require!(has_subject == reading.visit.is_some(), DesignReason::HalfOfLong { has_subject });
        let is_known = |name: &&String| table.columns().iter().any(|it| it.answers_to(name));
        let unknown = self.roles.ignored.iter().filter(|name| !is_known(name));
        unknown.chain(&self.roles.visits).try_for_each(|name| table.require(name).map(drop))?;
        for name in self.estimand.iter().flat_map(|estimand| estimand.columns()) {
            let role = table.find(&name).and_then(|column| self.given_role(column));
            require!(role != Some(Role::Ignored), DesignReason::AskedButIgnored(name));
        }
        Ok(())
    }

    /// Fails while a column waits for its role.
    pub(super) fn require_settled(&self) -> Result<()> {
        let open = self.open_questions();
        require!(open.is_empty(), DesignReason::Unsettled(open));
        Ok(())
    }
}
