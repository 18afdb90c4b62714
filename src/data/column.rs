//! One column: its values, and whether they are fit to compute with.

use std::borrow::Cow;
use std::sync::Arc;

use super::cells::Cells;
use super::number;
use crate::notice::{Defect, Flaw};

/// The code of a missing cell in a categorical column.
pub(crate) const MISSING_CODE: u16 = u16::MAX;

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

    /// These rows, in this order. Levels that no longer occur are dropped.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        if let (Some(cells), Some(flaw)) = (&self.unread, &self.read_flaw) {
            return Self::unread(&self.name, cells.take(rows), flaw.defect.clone());
        }
        let taken = match &self.values {
            Values::Numeric(values) => {
                Self::numeric(&self.name, rows.iter().map(|&row| values[row]).collect())
            }
            Values::Categorical { codes, levels } => {
                let mut codes: Vec<u16> = rows.iter().map(|&row| codes[row]).collect();
                let levels = drop_unused_levels(&mut codes, levels);
                Self::categorical(&self.name, codes, levels)
            }
        };
        Self { read_flaw: self.read_flaw.clone(), ..taken }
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
