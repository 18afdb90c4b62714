//! One column: its values, and whether they are fit to compute with.

use std::borrow::Cow;
use std::sync::Arc;

use super::cells::Cells;
use super::expression::Expression;
use super::padding::Padding;
use super::{limits, number};
use crate::notice::{Defect, Flaw};

/// The code of a missing cell in a categorical column.
pub(crate) const MISSING_CODE: u16 = u16::MAX;

/// What a column holds of a long file's.
#[derive(Clone, Debug)]
pub(crate) struct Visit {
    /// The long file's column.
    pub of: String,
    /// Among the visits in time order.
    pub place: usize,
    /// It only says when the visit took place.
    pub is_clock: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Values {
    /// Finite numbers, with NaN for a missing cell.
    Numeric(Arc<Vec<f64>>),
    /// Codes into `levels`. Every level occurs, and the first is the reference level.
    Categorical { codes: Arc<Vec<u16>>, levels: Arc<Vec<String>> },
}

/// Make one with its constructors and leave `values` as it is, since counts of it are cached.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub values: Values,
    missing: usize,
    /// The flaw that reading found.
    read_flaw: Option<Flaw>,
    /// The flaw that the values show by themselves.
    value_flaw: Option<Flaw>,
    /// The cells of a column that is neither numbers nor levels. `values` then only tells which
    /// cells are missing.
    unread: Option<Arc<Cells>>,
    spellings: Vec<(String, usize)>,
    /// Of each number, if any has one.
    paddings: Option<Arc<Vec<Padding>>>,
    visit: Option<Visit>,
    formula: Option<Arc<Expression>>,
}

impl Column {
    pub(crate) fn numeric(name: &str, values: Vec<f64>) -> Self {
        let missing = values.iter().filter(|value| value.is_nan()).count();
        let constant = only(values.iter().filter(|value| !value.is_nan()));
        let constant = constant.map(|&value| number::shortest(value));
        Self::new(name, Values::Numeric(Arc::new(values)), missing, constant)
    }

    pub(crate) fn categorical(name: &str, codes: Vec<u16>, levels: Vec<String>) -> Self {
        let missing = codes.iter().filter(|&&code| code == MISSING_CODE).count();
        let constant = only(codes.iter().filter(|&&code| code != MISSING_CODE));
        let constant = constant.and_then(|&code| levels.get(usize::from(code)).cloned());
        let values = Values::Categorical { codes: Arc::new(codes), levels: Arc::new(levels) };
        Self::new(name, values, missing, constant)
    }

    fn new(name: &str, values: Values, missing: usize, constant: Option<String>) -> Self {
        let mut column = Self {
            name: name.to_owned(),
            values,
            missing,
            read_flaw: None,
            value_flaw: None,
            unread: None,
            spellings: Vec::new(),
            paddings: None,
            visit: None,
            formula: None,
        };
        let is_empty = missing == column.rows();
        let defect =
            if is_empty { Some(Defect::AllMissing) } else { constant.map(Defect::Constant) };
        column.value_flaw = defect.map(|defect| Flaw::new(name, defect));
        column
    }

    /// A column that can be shown but not computed with. Its missing cells must be blank.
    pub(super) fn unread(name: &str, cells: Cells, defect: Defect) -> Self {
        let codes = (0..cells.len()).map(|row| if cells.is_blank(row) { MISSING_CODE } else { 0 });
        let column = Self::categorical(name, codes.collect(), vec!["(text)".to_owned()]);
        Self { unread: Some(Arc::new(cells)), ..column }.with_defect(Some(defect))
    }

    pub(super) fn with_defect(self, defect: Option<Defect>) -> Self {
        Self { read_flaw: defect.map(|defect| Flaw::new(&self.name, defect)), ..self }
    }

    pub(super) fn with_spellings(self, spellings: Vec<(String, usize)>) -> Self {
        Self { spellings, ..self }
    }

    pub(super) fn with_paddings(self, paddings: Option<Vec<Padding>>) -> Self {
        Self { paddings: paddings.map(Arc::new), ..self }
    }

    pub(super) fn computed_by(self, formula: Option<Expression>) -> Self {
        Self { formula: formula.map(Arc::new), ..self }
    }

    /// For when that column is replaced, as by `wt = wt / 1000`. The formula would then give other values,
    /// or go round in a circle.
    pub(super) fn forget_formula_that_reads(&mut self, name: &str) {
        self.formula.take_if(|formula| formula.parts.iter().any(|part| part == name));
    }

    /// Under another name. What was wrong in the file is still mended under the name that it has there.
    pub(super) fn renamed(mut self, name: &str) -> Self {
        self.read_flaw.iter_mut().for_each(|flaw| {
            flaw.in_file.get_or_insert_with(|| flaw.column.clone());
        });
        self.read_flaw
            .iter_mut()
            .chain(&mut self.value_flaw)
            .for_each(|it| it.column = name.into());
        Self { name: name.to_owned(), ..self }
    }

    /// As one visit's column. `rename` gives what any of the long file's columns is called at that visit.
    pub(super) fn at_visit(self, visit: Visit, rename: impl Fn(&str) -> String) -> Self {
        let formula = self.formula().map(|formula| formula.renamed(&rename));
        let name = rename(&self.name);
        Self { visit: Some(visit), ..self.renamed(&name) }.computed_by(formula)
    }

    pub(crate) fn visit(&self) -> Option<&Visit> {
        self.visit.as_ref()
    }

    /// How it follows from other columns, if it is computed.
    pub(crate) fn formula(&self) -> Option<&Expression> {
        self.formula.as_deref()
    }

    /// The name under which it is read, which is its own unless it is one visit's.
    pub(crate) fn name_in_file(&self) -> &str {
        let flawed = self.read_flaw.as_ref().and_then(|flaw| flaw.in_file.as_deref());
        flawed.or(self.visit().map(|visit| &*visit.of)).unwrap_or(&self.name)
    }

    /// Whether this is its name, or that of the long file's column that it is a visit of.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.visit().is_some_and(|visit| visit.of == name)
    }

    pub(crate) fn is_padded(&self) -> bool {
        self.paddings.is_some()
    }

    pub(super) fn padding(&self, row: usize) -> Padding {
        self.paddings.as_ref().and_then(|all| all.get(row).copied()).unwrap_or_default()
    }

    pub(crate) fn rows(&self) -> usize {
        match &self.values {
            Values::Numeric(values) => values.len(),
            Values::Categorical { codes, .. } => codes.len(),
        }
    }

    #[inline]
    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numeric(values) => values[row].is_nan(),
            Values::Categorical { codes, .. } => codes[row] == MISSING_CODE,
        }
    }

    /// Nothing for numbers.
    pub(crate) fn levels(&self) -> Option<&[String]> {
        if let Values::Categorical { levels, .. } = &self.values { Some(levels) } else { None }
    }

    /// The number in a row, or the code of its level. NaN if it is missing.
    pub(crate) fn number(&self, row: usize) -> f64 {
        match &self.values {
            Values::Numeric(values) => values[row],
            Values::Categorical { codes, .. } if codes[row] == MISSING_CODE => f64::NAN,
            Values::Categorical { codes, .. } => codes[row].into(),
        }
    }

    /// The number of missing cells.
    pub(crate) fn missing(&self) -> usize {
        self.missing
    }

    /// How the file spelt the missing cells, commonest first. A blank cell is "".
    pub(crate) fn missing_spellings(&self) -> &[(String, usize)] {
        &self.spellings
    }

    pub(crate) fn flaw(&self) -> Option<&Flaw> {
        self.read_flaw.as_ref().or(self.value_flaw.as_ref())
    }

    /// Whether `values` holds the cells' real values, which it does for most flawed columns too.
    pub(crate) fn has_values(&self) -> bool {
        self.unread.is_none()
    }

    /// "numeric", "categorical" or "unusable".
    pub(crate) fn type_name(&self) -> &'static str {
        match (&self.values, self.flaw()) {
            (_, Some(_)) => "unusable",
            (Values::Numeric(_), None) => "numeric",
            (Values::Categorical { .. }, None) => "categorical",
        }
    }

    /// The cell as text, or `None` if it is missing. A number reads back as exactly itself.
    pub(crate) fn cell(&self, row: usize) -> Option<Cow<'_, str>> {
        if self.is_missing(row) {
            return None;
        }
        Some(match (&self.unread, &self.values) {
            (Some(cells), _) => cells.spelt(row),
            (None, Values::Numeric(values)) => number::shortest(values[row]).into(),
            (None, Values::Categorical { codes, levels }) => {
                levels[usize::from(codes[row])].as_str().into()
            }
        })
    }

    /// The same, with the zeros that the file had, so that a code is copied exactly.
    pub(crate) fn as_written(&self, row: usize) -> Option<Cow<'_, str>> {
        match &self.values {
            Values::Numeric(values) if self.is_padded() && !self.is_missing(row) => {
                Some(self.padding(row).spell(values[row]).into())
            }
            _ => self.cell(row),
        }
    }

    /// Numbers with no gaps as levels in their order, unless they are too many.
    pub(crate) fn as_categories(&self) -> Option<Self> {
        let (Values::Numeric(_), 0) = (&self.values, self.missing) else { return None };
        let keys = Some(self.keys()).filter(|keys| keys.count() <= limits::LEVELS)?;
        let order = self.order_of(&keys.first_rows);
        let mut code_of_key = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&key, code)| code_of_key[key] = code);
        let codes = keys.of_row.iter().map(|&key| code_of_key[key as usize]).collect();
        let levels = order
            .iter()
            .filter_map(|&key| self.as_written(keys.first_rows[key]))
            .map(Cow::into_owned);
        Some(Self::categorical(&self.name, codes, levels.collect()))
    }

    /// These rows, in this order, of which any may be absent. Levels that no longer occur are dropped.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        fn picked<T: Copy>(cells: &[T], rows: &[usize], absent: T) -> Vec<T> {
            rows.iter().map(|&row| cells.get(row).copied().unwrap_or(absent)).collect()
        }
        let taken = match (&self.unread, &self.read_flaw, &self.values) {
            (Some(cells), Some(flaw), _) => {
                Self::unread(&self.name, cells.take(rows), flaw.defect.clone())
            }
            (.., Values::Numeric(values)) => {
                Self::numeric(&self.name, picked(values, rows, f64::NAN)).with_paddings(
                    self.paddings.as_ref().map(|all| picked(all, rows, Padding::NONE)),
                )
            }
            (.., Values::Categorical { codes, levels }) => {
                let mut codes = picked(codes, rows, MISSING_CODE);
                let levels = drop_unused_levels(&mut codes, levels);
                Self::categorical(&self.name, codes, levels)
            }
        };
        let (visit, formula) = (self.visit.clone(), self.formula.clone());
        Self { read_flaw: self.read_flaw.clone(), visit, formula, ..taken }
    }
}

/// The one value that all of these share.
fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

pub(crate) fn drop_unused_levels(codes: &mut [u16], levels: &[String]) -> Vec<String> {
    let mut new_codes = vec![MISSING_CODE; levels.len()];
    for &code in codes.iter().filter(|&&code| code != MISSING_CODE) {
        new_codes[usize::from(code)] = 0;
    }
    let mut kept = Vec::new();
    for (new_code, level) in new_codes.iter_mut().zip(levels) {
        if *new_code != MISSING_CODE {
            *new_code = kept.len() as u16;
            kept.push(level.clone());
        }
    }
    recode(codes, &new_codes);
    kept
}

pub(super) fn recode(codes: &mut [u16], new_codes: &[u16]) {
    for code in codes.iter_mut().filter(|code| **code != MISSING_CODE) {
        *code = new_codes[usize::from(*code)];
    }
}
