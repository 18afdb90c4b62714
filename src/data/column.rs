//! One column: its values, and whether they are fit to compute with.

use std::borrow::Cow;
use std::sync::Arc;

use super::cells::{Cell, Cells};
use super::number;

/// The code of a missing cell in a categorical column.
pub const MISSING_CODE: u16 = u16::MAX;

#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers, with NaN for a missing cell.
    Numeric(Arc<Vec<f64>>),
    /// Codes into `levels`. Every level occurs, and the first is the reference level.
    Categorical { codes: Arc<Vec<u16>>, levels: Arc<Vec<String>> },
}

/// Why a column cannot be a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    /// A sentence without its full stop, which names the column and, where there is one, the fix.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlawKind {
    AllMissing,
    Constant,
    Identifier,
    Dates,
    TooManyLevels,
    /// Numbers with some text among them; the first few different texts.
    StrayText(Vec<String>),
    /// Codes such as -99 or NA, which the user has to call missing or real.
    DoubtfulCodes(Vec<String>),
    /// Numbers such as 1,234 in a file that does not show its decimal mark.
    DoubtfulDecimalMark,
}

impl FlawKind {
    /// A few words for a table, where the whole reason would not fit.
    pub fn label(&self) -> &'static str {
        match self {
            Self::AllMissing => "no values",
            Self::Constant => "constant",
            Self::Identifier => "identifier",
            Self::Dates => "dates",
            Self::TooManyLevels => "too many levels",
            Self::StrayText(_) => "text among numbers",
            Self::DoubtfulCodes(_) => "a code that may mean missing",
            Self::DoubtfulDecimalMark => "unclear decimal mark",
        }
    }

    /// Whether the column is probably meant as a variable, and waits for the user's decision.
    pub fn is_ambiguity(&self) -> bool {
        matches!(self, Self::StrayText(_) | Self::DoubtfulCodes(_) | Self::DoubtfulDecimalMark)
    }
}

/// Make one with its constructors and leave `values` as it is, since counts of it are cached.
#[derive(Clone, Debug)]
pub struct Column {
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
    pub fn numeric(name: &str, values: Vec<f64>) -> Self {
        let missing = values.iter().filter(|value| value.is_nan()).count();
        let constant = only(values.iter().filter(|value| !value.is_nan()));
        let constant = constant.map(|&value| number::shortest(value));
        Self::new(name, Values::Numeric(Arc::new(values)), missing, constant)
    }

    pub fn categorical(name: &str, codes: Vec<u16>, levels: Vec<String>) -> Self {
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
        if missing == column.rows() {
            let reason = format!("{name} has no values: it is missing in every row");
            column.value_flaw = Some(Flaw { kind: FlawKind::AllMissing, reason });
        } else if let Some(value) = constant {
            let reason = format!("{name} is constant: every recorded value is {value}");
            column.value_flaw = Some(Flaw { kind: FlawKind::Constant, reason });
        }
        column
    }

    /// A column that can be shown but not computed with. Its missing cells must be blank.
    pub(super) fn unread(name: &str, cells: Cells, flaw: Flaw) -> Self {
        let codes = (0..cells.len()).map(|row| if cells.is_blank(row) { MISSING_CODE } else { 0 });
        let column = Self::categorical(name, codes.collect(), vec!["(text)".to_owned()]);
        Self { read_flaw: Some(flaw), unread: Some(Arc::new(cells)), ..column }
    }

    pub(super) fn with_flaw(self, flaw: Option<Flaw>) -> Self {
        Self { read_flaw: self.read_flaw.or(flaw), ..self }
    }

    pub(super) fn with_spellings(self, spellings: Vec<(String, usize)>) -> Self {
        Self { spellings, ..self }
    }

    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numeric(values) => values.len(),
            Values::Categorical { codes, .. } => codes.len(),
        }
    }

    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numeric(values) => values[row].is_nan(),
            Values::Categorical { codes, .. } => codes[row] == MISSING_CODE,
        }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// How the file spelt the missing cells, commonest first. A blank cell is "".
    pub fn missing_spellings(&self) -> &[(String, usize)] {
        &self.spellings
    }

    pub fn flaw(&self) -> Option<&Flaw> {
        self.read_flaw.as_ref().or(self.value_flaw.as_ref())
    }

    /// Whether `values` holds the cells' real values, which it does for most flawed columns too.
    pub fn has_values(&self) -> bool {
        self.unread.is_none()
    }

    /// "numeric", "categorical" or "unusable".
    pub fn type_name(&self) -> &'static str {
        match (&self.values, self.flaw()) {
            (_, Some(_)) => "unusable",
            (Values::Numeric(_), None) => "numeric",
            (Values::Categorical { .. }, None) => "categorical",
        }
    }

    /// The cell as text, or `None` if it is missing. A number reads back as exactly itself.
    pub fn cell(&self, row: usize) -> Option<Cow<'_, str>> {
        if self.is_missing(row) {
            return None;
        }
        Some(match (&self.unread, &self.values) {
            (Some(cells), _) => match cells.get(row) {
                Cell::Number(value) => number::shortest(value).into(),
                Cell::Text(id) => String::from_utf8_lossy(cells.texts.get(id)),
            },
            (None, Values::Numeric(values)) => number::shortest(values[row]).into(),
            (None, Values::Categorical { codes, levels }) => {
                levels[usize::from(codes[row])].as_str().into()
            }
        })
    }

    /// These rows, in this order. Levels that no longer occur are dropped.
    pub fn take(&self, rows: &[usize]) -> Self {
        if let (Some(cells), Some(flaw)) = (&self.unread, &self.read_flaw) {
            return Self::unread(&self.name, cells.take(rows), flaw.clone());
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
        taken.with_flaw(self.read_flaw.clone())
    }
}

/// The one value that all of these share.
fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

fn drop_unused_levels(codes: &mut [u16], levels: &[String]) -> Vec<String> {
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
    for code in codes.iter_mut().filter(|code| **code != MISSING_CODE) {
        *code = new_codes[usize::from(*code)];
    }
    kept
}
