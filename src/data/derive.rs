//! Columns that are computed from others.

use anyhow::{Context, Result, bail, ensure};

use super::column::Column;
use super::dates;
use super::expression::Expression;
use super::table::Table;
use crate::notice::DataNotice;
use crate::text::unquoted;

pub(super) struct Definition<'a> {
    text: &'a str,
    pub name: &'a str,
    expression: Expression,
}

impl<'a> Definition<'a> {
    /// Takes `bmi = wt / ht^2`.
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let sides = text.split_once('=').map(|(name, rest)| (unquoted(name.trim()), rest));
        let Some((name, rest)) =
            sides.filter(|(name, rest)| !name.is_empty() && !rest.starts_with('='))
        else {
            bail!("write a computed column as name = expression, not `{text}`");
        };
        let expression = Expression::parse(rest).with_context(|| format!("in `{text}`"))?;
        ensure!(!expression.parts.is_empty(), "`{text}` reads no column");
        Ok(Self { text, name, expression })
    }

    pub(super) fn applies_to(&self, table: &Table) -> bool {
        self.expression.parts.iter().all(|part| table.find(part).is_some())
    }

    /// It takes the place of any column of its name, and is missing wherever a part is.
    pub(super) fn add_to(&self, table: &Table) -> Result<Table> {
        let column = self.column(table).with_context(|| format!("in `{}`", self.text))?;
        let lost = table.find(self.name).map_or(0, |old| {
            (0..old.rows()).filter(|&row| column.is_missing(row) && !old.is_missing(row)).count()
        });
        let notice = DataNotice::Derived { definition: self.text.to_owned(), lost };
        Ok(table.with_column(column, notice, lost > 0))
    }

    fn column(&self, table: &Table) -> Result<Column> {
        let parts = self.expression.parts.iter().map(|name| table.require(name));
        let parts: Vec<&Column> = parts.collect::<Result<_>>()?;
        // It waits for the same decision as its part does.
        if let Some(doubtful) =
            parts.iter().find(|it| it.flaw().is_some_and(|it| it.is_ambiguity()))
        {
            return Ok((*doubtful).clone().renamed(self.name));
        }
        let usable = |(place, part): (usize, &&Column)| {
            let format = self.expression.date_formats.iter().find(|it| it.0 == place);
            let place = |row| table.cell_location(&part.name, row).to_string();
            let format = format.map(|it| &*it.1);
            match dates::as_days(&part.name, part.rows(), |row| part.cell(row), format, place)? {
                Some(days) => Ok(Column::numeric(&part.name, days)),
                None => table.auxiliary(&part.name).cloned(),
            }
        };
        let usable: Vec<Column> = parts.iter().enumerate().map(usable).collect::<Result<_>>()?;
        let expression = self.expression.bound(|part| usable[part].levels())?;
        let value = |row: usize| {
            if usable.iter().any(|part| part.is_missing(row)) {
                return Ok(f64::NAN);
            }
            let value = expression.value(&|part| usable[part].number(row));
            let cell =
                |it: &&Column| format!("{} is {}", it.name, it.cell(row).unwrap_or_default());
            ensure!(
                value.is_finite(),
                "there is no finite value on {}, where {}",
                table.cell_location(&parts[0].name, row),
                crate::text::list(parts.iter().map(cell))
            );
            Ok(value)
        };
        let column =
            Column::numeric(self.name, (0..table.rows()).map(value).collect::<Result<_>>()?);
        Ok(column.computed_by(Some(self.expression.clone())))
    }
}
