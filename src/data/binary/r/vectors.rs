//! The values of R's vectors, however they were stored.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use rd_rds::{NativeEncodingSource, REncoding, RObject, RStr, RValue};

use crate::data::limits::check_unpacked;
use crate::data::number;

#[derive(Clone, Copy)]
pub(super) struct Vectors {
    /// Of the strings that have no mark of their own.
    pub encoding: &'static Encoding,
    /// The size of the file, which limits a sequence that is stored by its ends.
    pub packed: u64,
}

impl Vectors {
    /// Undoes ALTREP, which `stream` has left as a list that starts with the class and its package.
    pub(super) fn values(self, object: &RObject) -> Result<Cow<'_, RValue>> {
        if let RValue::List(parts) = object.value()
            && let [class, package, state, ..] = &parts[..]
            && let (RValue::Symbol(class), RValue::Symbol(_)) = (class.value(), package.value())
        {
            return match class.as_str() {
                "compact_intseq" | "compact_realseq" => self.sequence(state).map(Cow::Owned),
                "deferred_string" => {
                    let strings = self.numbers(Some(state))?.into_iter().map(as_character);
                    Ok(Cow::Owned(RValue::Character(strings.collect())))
                }
                wrapper if wrapper.starts_with("wrap_") => self.values(state),
                other => bail!("it has a vector of the class {other}; save it with version = 2"),
            };
        }
        Ok(Cow::Borrowed(object.value()))
    }

    fn sequence(self, state: &RObject) -> Result<RValue> {
        let [Some(length), Some(first), Some(step)] = self.numbers(Some(state))?[..] else {
            bail!("it is damaged: a sequence lacks its length, start or step");
        };
        ensure!(step.abs() == 1.0, "it is damaged: a sequence has a step of {step}");
        check_unpacked((length * size_of::<Option<f64>>() as f64) as u64, self.packed)?;
        Ok(RValue::Real((0..length as usize).map(|at| Some(first + step * at as f64)).collect()))
    }

    /// None, unless there is a vector of numbers.
    pub(super) fn numbers(self, object: Option<&RObject>) -> Result<Vec<Option<f64>>> {
        Ok(match object.map(|object| self.values(object)).transpose()?.as_deref() {
            Some(RValue::Real(values)) => values.clone(),
            Some(RValue::Integer(values)) => values.iter().map(|it| it.map(f64::from)).collect(),
            _ => Vec::new(),
        })
    }

    /// None, unless there is a vector of strings.
    pub(super) fn strings(self, object: Option<&RObject>) -> Result<Vec<String>> {
        Ok(match object.map(|object| self.values(object)).transpose()?.as_deref() {
            Some(RValue::Character(all)) => all.iter().map(|it| self.text(it).into()).collect(),
            _ => Vec::new(),
        })
    }

    /// NA is empty.
    pub(super) fn text(self, string: &RStr) -> Cow<'_, str> {
        let RStr::Value(string) = string else { return Cow::Borrowed("") };
        let encoding = match string.encoding() {
            REncoding::Utf8 => UTF_8,
            REncoding::Latin1 => WINDOWS_1252,
            _ => self.encoding,
        };
        encoding.decode_without_bom_handling(string.bytes()).0
    }
}

/// To 15 significant digits, as R has it.
fn as_character(value: Option<f64>) -> RStr {
    let Some(value) = value else { return RStr::Na };
    let text = number::shortest(format!("{value:.14e}").parse().unwrap_or(value));
    RStr::new(text.as_bytes(), REncoding::Utf8, NativeEncodingSource::Unknown)
}

/// The strings in an object and its attributes that have no mark for their encoding.
pub(super) fn unmarked(object: &RObject) -> Box<dyn Iterator<Item = &[u8]> + '_> {
    let (strings, items): (&[RStr], &[RObject]) = match object.value() {
        RValue::Character(strings) => (strings, &[]),
        RValue::List(items) => (&[], items),
        _ => (&[], &[]),
    };
    let own = strings.iter().filter_map(|string| match string {
        RStr::Value(string) if string.encoding() == REncoding::Native => Some(string.bytes()),
        _ => None,
    });
    let inner = items.iter().chain(object.attributes().iter().map(|it| it.value()));
    Box::new(own.chain(inner.flat_map(unmarked)))
}
