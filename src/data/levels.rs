//! Finding a level by what a user typed.

use super::number;

/// The place of the level that a user means: spelt alike, or but for letter case, or the same number.
pub(crate) fn find_level(levels: &[impl AsRef<str>], typed: &str) -> Option<usize> {
    let find = |is_meant: &dyn Fn(&str) -> bool| levels.iter().position(|it| is_meant(it.as_ref()));
    find(&|level| level == typed)
        .or_else(|| find(&|level| level.to_lowercase() == typed.to_lowercase()))
        .or_else(|| {
            let meant = number::with_either_mark(typed)?;
            find(&|level| number::with_either_mark(level) == Some(meant))
        })
}
