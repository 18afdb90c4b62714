//! The zeros that a number was written with. They tell the code 250.10 from 250.1, and 02134 from 2134.

use super::number;

/// Leading zeros in the high four bits. In the low four, the decimals of a number whose last is a zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Padding(u8);

const MOST: usize = 15;

impl Padding {
    pub(super) const NONE: Self = Self(0);

    /// For a number with no leading zero. `decimals` are at most fifteen, and none unless the last is a zero.
    #[inline(always)]
    pub(super) fn of_decimals(decimals: u8) -> Self {
        Self(decimals)
    }

    /// Of digits with at most one decimal point. Any other spelling of a number is no code.
    pub(super) fn of(text: &str) -> Self {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let mut digits = whole.bytes().chain(decimals.bytes());
        if whole.len() + decimals.len() > MOST || !digits.all(|byte| byte.is_ascii_digit()) {
            return Self::NONE;
        }
        let leading = whole.len().saturating_sub(whole.trim_start_matches('0').len().max(1));
        let trailing = if decimals.ends_with('0') { decimals.len() } else { 0 };
        Self((leading << 4 | trailing) as u8)
    }

    pub(super) fn has_leading_zeros(self) -> bool {
        self.0 >> 4 > 0
    }

    pub(super) fn without_decimals(self) -> Self {
        Self(self.0 & 0xF0)
    }

    pub(super) fn spell(self, number: f64) -> String {
        let digits = match usize::from(self.0 & 0xF) {
            0 => number::shortest(number),
            decimals => format!("{number:.decimals$}"),
        };
        "0".repeat(usize::from(self.0 >> 4)) + &digits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_spelt_as_they_were_written() {
        for code in
            ["0", "000", "042", "042.10", "250.0", "250.00", "250.1", "0.50", "100", "00501"]
        {
            assert_eq!(Padding::of(code).spell(code.parse().unwrap()), code);
        }
    }
}
